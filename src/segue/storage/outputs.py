"""The playlists that Segue has lately handed out. Nothing says for whom they were."""

import json
from collections.abc import Sequence

from segue.storage.database import Database

REMEMBERED = 2_000
OPENING = 200
"""So many tracks are enough to know a playlist by."""


class Outputs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, track_ids: Sequence[str]) -> None:
        with self._database.transaction(durable=False) as db:
            added = db.execute("REPLACE INTO outputs VALUES (?)", [json.dumps(track_ids[:OPENING])])
            db.execute("DELETE FROM outputs WHERE rowid <= ? - ?", [added.lastrowid, REMEMBERED])

    def all(self) -> list[list[str]]:
        return [json.loads(ids) for (ids,) in self._database.query("SELECT tracks FROM outputs")]
