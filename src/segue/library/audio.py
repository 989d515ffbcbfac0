"""Where each track's sound is: in a file, on a synced server, or in a preview."""

import os
import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from segue.core.errors import NotFoundError
from segue.storage.store import Store

if TYPE_CHECKING:
    from httpx import Response

RECHECK_SECONDS = 5


class Audio:
    """Only a service that has been synced is ever called, and logins stay here."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._previews, self._previews_until = False, 0.0

    def prepare(self) -> None:
        """Read the library's newest tables now, so that no request has to."""
        self._store.snapshot()
        self.kind("")

    def kind(self, track_id: str) -> str | None:
        return "file" if track_id in self._store.last_seen.audio_files else self._remote(track_id)

    def open(self, track_id: str, headers: dict[str, str], opened: ExitStack) -> "Path | Response":
        """The track's file; or else a service's reply, unread, which `opened` will close."""
        from segue.connectors.deezer.previews import preview
        from segue.connectors.subsonic.sync import stream

        (track_id,) = self._store.resolve([track_id])
        self._previews_until = 0  # Nothing goes out on a choice that has since been changed.
        file = self._store.last_seen.audio_files.get(track_id)
        if file and Path(file).is_file() and os.access(file, os.R_OK):
            return Path(file)
        if kind := self._remote(track_id):
            reply = (stream if kind == "subsonic" else preview)(
                self._store, track_id, headers, opened
            )
            opened.callback(reply.close)
            return reply
        raise NotFoundError(
            "the track's file is gone or unreadable" if file else "the track has no audio"
        )

    def _remote(self, track_id: str) -> str | None:
        if track_id in self._store.last_seen.ids_on("subsonic").ids:
            return "subsonic"
        # Turning previews on or off changes no track, so it brings no new state of the library.
        if time.monotonic() >= self._previews_until:
            from segue.connectors.deezer.previews import address

            self._previews = address(self._store) is not None
            self._previews_until = time.monotonic() + RECHECK_SECONDS
        return "preview" if self._previews else None
