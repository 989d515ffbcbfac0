"""What a connector remembers between runs. It is part of a listener's data, and goes with them."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from segue.storage.database import Database

_OURS = "coalesce(listener, '') = ? AND service = ?"


class SyncState:
    """JSON values by key, for one service and one listener or none."""

    def __init__(self, database: Database, service: str, listener: str | None = None) -> None:
        self._database, self._service, self._listener = database, service, listener
        self._owner = (listener or "", service)

    def get(self, key: str, default: Any = None) -> Any:
        sql = f"SELECT value FROM sync_state WHERE {_OURS} AND key = ?"
        rows = self._database.query(sql, [*self._owner, key])
        return json.loads(rows[0][0]) if rows else default

    def under(self, prefix: str) -> dict[str, Any]:
        """The values whose keys begin with `prefix`, in the order of their keys."""
        sql = f"SELECT key, value FROM sync_state WHERE {_OURS} AND instr(key, ?) = 1 ORDER BY key"
        rows = self._database.query(sql, [*self._owner, prefix])
        return {key: json.loads(value) for key, value in rows}

    def update(self, values: Mapping[str, Any]) -> None:
        rows = [(self._listener, self._service, k, json.dumps(v)) for k, v in values.items()]
        # A power cut that undoes this only makes the next run fetch something again.
        with self._database.transaction(durable=False) as db:
            db.executemany("REPLACE INTO sync_state VALUES (?, ?, ?, ?)", rows)

    def remove(self, keys: Iterable[str]) -> None:
        with self._database.transaction() as db:
            sql = f"DELETE FROM sync_state WHERE {_OURS} AND key = ?"
            db.executemany(sql, [(*self._owner, key) for key in keys])

    def clear(self, prefix: str = "") -> None:
        with self._database.transaction() as db:
            sql = f"DELETE FROM sync_state WHERE {_OURS} AND instr(key, ?) = 1"
            db.execute(sql, [*self._owner, prefix])


def everyones(database: Database, key: str) -> list[tuple[str, str | None, Any]]:
    """The service, listener and value wherever `key` is set, least recently set first."""
    sql = "SELECT service, listener, value FROM sync_state WHERE key = ? ORDER BY rowid"
    return [(s, listener, json.loads(value)) for s, listener, value in database.query(sql, [key])]
