"""Playlists that listeners keep for themselves. They are no part of the corpus."""

import json
import secrets
import time
from collections.abc import Sequence
from typing import NamedTuple

from segue.catalog.describing import Names
from segue.core.errors import NotFoundError, NotReadyError
from segue.storage.database import Database

MOST_PLAYLISTS = 1_000
"""For each listener."""
_HEADING = "id, name, created, json_array_length(tracks)"


class Heading(NamedTuple):
    id: str
    name: str
    created: float
    length: int


class SavedPlaylist(NamedTuple):
    heading: Heading
    tracks: Sequence[Names]


class SavedPlaylists:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, who: str, name: str, tracks: Sequence[Names]) -> SavedPlaylist:
        heading = Heading(secrets.token_hex(8), name, time.time(), len(tracks))
        row = (who, *heading[:3], json.dumps([track._asdict() for track in tracks]))
        with self._database.transaction() as db:
            count = "SELECT count(*) FROM saved_playlists WHERE listener = ?"
            if db.execute(count, [who]).fetchone()[0] >= MOST_PLAYLISTS:
                raise NotReadyError(f"a listener may keep {MOST_PLAYLISTS:,} playlists; delete one")
            db.execute("INSERT INTO saved_playlists VALUES (?, ?, ?, ?, ?)", row)
        return SavedPlaylist(heading, tracks)

    def headings(self, who: str) -> list[Heading]:
        sql = f"SELECT {_HEADING} FROM saved_playlists WHERE listener = ? ORDER BY rowid DESC"
        return list(map(Heading._make, self._database.query(sql, [who])))

    def find(self, who: str, playlist_id: str) -> SavedPlaylist:
        sql = f"SELECT tracks, {_HEADING} FROM saved_playlists WHERE listener = ? AND id = ?"
        for tracks, *heading in self._database.query(sql, [who, playlist_id]):
            return SavedPlaylist(Heading(*heading), [Names(**t) for t in json.loads(tracks)])
        raise NotFoundError(f"there is no playlist {playlist_id!r}")

    def delete(self, who: str, playlist_id: str) -> None:
        with self._database.transaction() as db:
            self.find(who, playlist_id)
            sql = "DELETE FROM saved_playlists WHERE listener = ? AND id = ?"
            db.execute(sql, [who, playlist_id])
