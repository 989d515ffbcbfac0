"""The files and services that listeners' events came from, and the undoing of their import."""

import json
from collections.abc import Sequence

import numpy as np
import polars as pl

from segue.formats.reading import Reading
from segue.storage.database import Database
from segue.storage.listeners.store import REVISE, REWRITTEN, Listeners
from segue.storage.snapshot import Snapshot

_SOURCES = pl.Schema(
    {"source": pl.String(), "format": pl.String(), "listener": pl.String(), "events": pl.Int64()}
)
_CHOSEN = "source IN (SELECT value FROM json_each(?2))"
_ELSEWHERE = f"FROM repeats WHERE listener = ?1 AND event = events.id AND NOT {_CHOSEN}"
_THEIRS_ALONE = (
    f"FROM events WHERE listener = ?1 AND {_CHOSEN} AND NOT EXISTS (SELECT 1 {_ELSEWHERE})"
)


class HistorySources:
    def __init__(self, database: Database, listeners: Listeners) -> None:
        self._database, self._listeners = database, listeners

    def table(self) -> pl.DataFrame:
        """Each `source` and `listener`, with the `format` and the number of `events` it has."""
        if not self._database.path.exists():
            return _SOURCES.to_frame()
        rows = self._database.query(
            "SELECT source, min(origin), listener, count(*) FROM ("
            "SELECT source, origin, listener FROM events WHERE source IS NOT NULL UNION ALL "
            "SELECT r.source, NULL, r.listener FROM repeats AS r "
            "JOIN events AS e ON e.listener = r.listener AND e.id = r.event"
            ") GROUP BY listener, source"
        )
        return pl.DataFrame(rows, _SOURCES, orient="row")

    def add(
        self, listener: str, readings: list[Reading], snapshot: Snapshot
    ) -> tuple[list[int], list[int]]:
        """Store what is new. Returns how many events of each reading were usable, and new."""
        from segue.storage.listeners.histories import as_events, batches, unrecorded

        events = as_events(readings, snapshot)
        added = np.zeros(len(readings), np.int64)
        with self._database.transaction() as db:
            for batch in batches(events):
                new, repeats = unrecorded(batch, self._database, listener, snapshot)
                self._listeners.insert(listener, new)
                rows = ((listener, *row) for row in repeats.select("event", "source").iter_rows())
                db.executemany("INSERT OR IGNORE INTO repeats VALUES (?, ?, ?)", rows)
                added += np.bincount(new["reading"], minlength=len(readings))
        return np.bincount(events["reading"], minlength=len(readings)).tolist(), added.tolist()

    def count(self, listener: str, sources: Sequence[str]) -> int:
        """The events that no other source has."""
        sql = f"SELECT count(*) {_THEIRS_ALONE}"
        return int(self._database.query(sql, [listener, json.dumps(sources)])[0][0])

    def remove(self, listener: str, sources: Sequence[str]) -> None:
        """An event that another source has too passes to that one."""
        steps = (
            f"DELETE {_THEIRS_ALONE}",
            f"UPDATE events SET source = (SELECT min(source) {_ELSEWHERE}) "
            f"WHERE listener = ?1 AND {_CHOSEN}",
            f"DELETE FROM repeats WHERE listener = ?1 AND ({_CHOSEN} OR source = "
            "(SELECT source FROM events WHERE listener = ?1 AND id = repeats.event))",
        )
        with self._database.transaction() as db:
            for sql in steps:
                db.execute(sql, [listener, json.dumps(sources)])
            db.execute(REVISE, [REWRITTEN, listener])
