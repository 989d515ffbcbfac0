"""Where each track's audio is, as of one state of the library."""

from pathlib import Path

from segue.library.library import Library
from segue.server.compat.audio import RemoteAudio


class Shelf:
    def __init__(self, library: Library) -> None:
        self.stamp = library.stamp()
        self.remote = RemoteAudio(library)
        # Only what a scan of a music folder found: a playlist can claim any path at all.
        self._files: dict[str, str] = dict(library.files().select("track_id", "location").rows())

    def file(self, track_id: str) -> Path | None:
        return Path(self._files[track_id]) if track_id in self._files else None

    def kind(self, track_id: str) -> str | None:
        return "file" if track_id in self._files else self.remote.kind(track_id)
