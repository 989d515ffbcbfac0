"""The entries that Segue has put in MPD's queue, remembered over restarts of either program."""

from typing import NamedTuple

from segue.connectors.mpd import commands
from segue.connectors.mpd.client import Connection, Song
from segue.storage.sync_state import SyncState

_KEY = "added"


class _Entry(NamedTuple):
    place: int
    id: str
    file: str

    @classmethod
    def of(cls, song: Song) -> "_Entry":
        return cls(int(song["pos"]), song["id"], song["file"])


class Added:
    """MPD's queue has a greatest length, so those that have played must leave it again."""

    def __init__(self, state: SyncState) -> None:
        self._state = state
        self._entries = [_Entry(*stored) for stored in state.get(_KEY, [])]

    def recognise(self, connection: Connection) -> None:
        """Find them on a new connection. An MPD that restarted kept their places, but not ids."""
        self._keep(
            [
                commands.with_id(connection, entry.id, entry.file)
                or commands.at_place(connection, entry.place, entry.file)
                for entry in self._entries
            ]
        )

    def append(self, connection: Connection, file: str) -> str | None:
        """As `commands.append`."""
        if id := commands.append(connection, file):
            self._keep([*self._songs(connection), commands.with_id(connection, id, file)])
        return id

    def trim(self, connection: Connection, before: int, kept: int) -> bool:
        """Remove all but the last `kept` of those before a place. Says whether any went."""
        self._keep(self._songs(connection))
        played = [entry for entry in self._entries if entry.place < before]
        surplus = played[: max(len(played) - kept, 0)]
        for entry in surplus:
            commands.remove(connection, entry.id, entry.file)
        if surplus:
            self._keep(self._songs(connection))
        return bool(surplus)

    def _songs(self, connection: Connection) -> list[Song | None]:
        return [commands.with_id(connection, entry.id, entry.file) for entry in self._entries]

    def _keep(self, songs: list[Song | None]) -> None:
        entries = sorted({_Entry.of(song) for song in songs if song})
        if entries != self._entries:
            self._entries = entries
            self._state.update({_KEY: entries})
