"""Which stations each listener has."""

import sqlite3

from segue.core.errors import NotFoundError, NotReadyError
from segue.live.records import StationInfo, Stored
from segue.radio.plan import Plan
from segue.storage.database import Database

MOST_STATIONS = 1_000
"""For each listener."""


class Directory:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, who: str, station_id: str) -> Stored:
        rows = self._database.query(
            "SELECT key, plan, picks, opened, version, revision FROM stations "
            "JOIN listeners ON name = listener WHERE listener = ? AND id = ?",
            (who, station_id),
        )
        if not rows:
            raise NotFoundError(f"there is no station {station_id!r}")
        return Stored._make(rows[0])

    def summaries(self, who: str, station_id: str | None = None) -> list[StationInfo]:
        """Newest first."""
        rows = self._database.query(
            "SELECT id, plan, created, picks FROM stations "
            "WHERE listener = ? AND id = coalesce(?, id) ORDER BY key DESC",
            (who, station_id),
        )
        return [StationInfo(name, Plan.from_json(plan), *rest) for name, plan, *rest in rows]

    def holding(self, who: str, track_id: str) -> str | None:
        """The station that last reserved this track and has had no word of it."""
        rows = self._database.query(
            "SELECT id FROM slots CROSS JOIN stations ON key = station "
            "WHERE track_id = ? AND state = 'reserved' AND listener = ? "
            "ORDER BY reserved DESC LIMIT 1",
            (track_id, who),
        )
        return str(rows[0][0]) if rows else None

    def save(self, who: str, station_id: str, plan: Plan, reopen: bool, now: float) -> None:
        with self._database.transaction() as db:
            db.execute(
                "INSERT INTO stations (listener, id, plan, created) VALUES (?1, ?2, ?3, ?4) "
                "ON CONFLICT DO UPDATE SET plan = ?3, version = version + 1, "
                "opened = iif(?5, picks, opened)",
                (who, station_id, plan.to_json(), now, reopen),
            )
            (count,) = db.execute(
                "SELECT count(*) FROM stations WHERE listener = ?", [who]
            ).fetchone()
            if count > MOST_STATIONS:
                raise NotReadyError(f"a listener may have {MOST_STATIONS:,} stations; delete one")

    def delete(self, key: int) -> None:
        with self._database.transaction() as db:
            db.execute(
                "DELETE FROM schedules "
                "WHERE (listener, id) IN (SELECT listener, id FROM stations WHERE key = ?)",
                [key],
            )
            db.execute("DELETE FROM stations WHERE key = ?", [key])


def advance(db: sqlite3.Connection, stored: Stored, picks: int = 0) -> bool:
    """Mark a change to a station, unless another process has changed it since `stored` was read."""
    changed = db.execute(
        "UPDATE stations SET picks = picks + ?, version = version + 1 "
        "WHERE key = ? AND version = ?",
        (picks, stored.key, stored.version),
    )
    return changed.rowcount > 0
