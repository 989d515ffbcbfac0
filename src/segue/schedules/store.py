"""What has been scheduled for each station, and what it has aired, in SQLite."""

import time
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from segue.live.airtime import airing_of
from segue.live.log import Log
from segue.live.records import KEPT
from segue.radio.plan import Plan
from segue.radio.rules import DAY
from segue.radio.station import Airing
from segue.storage.database import Database

KEPT_SECONDS = 400 * DAY
"""Before a schedule, or before today if that is earlier: a mistyped year must erase nothing."""
_WHOSE = "listener IS ? AND id = ?"


class Record(NamedTuple):
    """A station's plan, and its airings in order. There is no plan if there is no such station."""

    plan: Plan | None
    airings: list[Airing]


class ScheduleStore:
    """`who` is a listener's name, or None for the library's owner."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def aired(self, who: str | None, station_id: str, start: float, end: float) -> Record:
        """What the live station of this id has confirmed."""
        query = f"SELECT key, plan FROM stations WHERE {_WHOSE}"
        for key, plan in self._database.query(query, (who, station_id)):
            with self._database.connection() as db:
                slots = Log(db, key, inf).latest(2 * KEPT)
            airings = [airing_of(slot) for slot in slots if slot.confirmed is not None]
            return Record(Plan.from_json(plan), [a for a in airings if start <= a.time < end])
        return Record(None, [])

    def scheduled(
        self, who: str | None, station_id: str, start: float, end: float, last: int = -1
    ) -> Record:
        """All that begins in this time, or only the `last` so many."""
        query = f"SELECT key, plan FROM schedules WHERE {_WHOSE}"
        for key, plan in self._database.query(query, (who, station_id)):
            rows = self._database.query(
                "SELECT track_id, seconds, 0, artist, title, album, 0, time FROM scheduled "
                "WHERE schedule = ? AND time >= ? AND time < ? ORDER BY time DESC LIMIT ?",
                (key, start, end, last),
            )
            return Record(Plan.from_json(plan), [Airing._make(row) for row in reversed(rows)])
        return Record(None, [])

    def replace(
        self,
        who: str | None,
        station_id: str,
        plan: Plan,
        span: tuple[float, float],
        airings: Sequence[Airing],
    ) -> None:
        """Put these in place of whatever was scheduled to begin in the `span`."""
        with self._database.transaction() as db:
            ((key,),) = db.execute(
                "INSERT INTO schedules (listener, id, plan) VALUES (?1, ?2, ?3) "
                "ON CONFLICT DO UPDATE SET plan = ?3 RETURNING key",
                (who, station_id, plan.to_json()),
            ).fetchall()
            db.execute(
                "DELETE FROM scheduled WHERE schedule = ? AND (time >= ? AND time < ? OR time < ?)",
                (key, *span, min(span[0], time.time()) - KEPT_SECONDS),
            )
            db.executemany(
                "INSERT INTO scheduled VALUES (?, ?, ?, ?, ?, ?, ?)",
                [(key, a.time, a.track_id, a.artist, a.title, a.album, a.seconds) for a in airings],
            )
