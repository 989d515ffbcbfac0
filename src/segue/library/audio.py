"""Where each track's sound is: in a file, on a synced server, or in a preview."""

import re
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from segue.core.errors import NotFoundError
from segue.storage.store import Store

if TYPE_CHECKING:
    from httpx import Response

RECHECK_SECONDS = 5

_HEAD_BYTES = 65_536
_AUDIO_HEAD = re.compile(
    rb"ID3[\2-\4]|fLaC|OggS|(?:RIFF|RF64)....WAVE|FORM....AIF|....ftyp|MAC |wvpk|MPCK|MP\+|TTA1"
    rb"|DSD |FRM8|caff|ADIF|\x1a\x45\xdf\xa3|\x30\x26\xb2\x75"
    # MP3 and AAC may begin with a bare frame.
    rb"|\0*\xff[\xe2-\xe5\xf0-\xf5\xf8-\xfd]",
    re.DOTALL,
)


class Audio:
    """Only a service that has been synced is ever called, and logins stay here."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._previews: dict[str, str] = {}
        self._previews_until = 0.0

    def prepare(self) -> None:
        """Read the library's newest tables now, so that no request has to."""
        self._store.snapshot()
        self.kind("", "")

    def kind(self, track_id: str, who: str) -> str | None:
        if track_id in self._store.last_seen.audio_files:
            return "file"
        return self._remote(track_id, who)

    def open(
        self, track: dict[str, Any], who: str, headers: dict[str, str], opened: ExitStack
    ) -> "Path | Response":
        """The track's file; or else a service's reply, unread, which `opened` will close."""
        from segue.connectors.deezer.previews import preview
        from segue.connectors.subsonic.sync import stream

        (track_id,) = self._store.resolve([track["track_id"]])
        self._previews_until = 0  # Nothing goes out on a choice that has since been changed.
        file = self._store.last_seen.audio_files.get(track_id)
        if file and (playable := self._playable(track_id, Path(file))):
            return playable
        kind = self._remote(track_id, who)
        if kind == "subsonic":
            reply = stream(self._store, track_id, headers, opened)
        elif kind == "preview":
            deezer_id = self._store.last_seen.ids_on("deezer").ids.get(track_id)
            names = track["artist"], track["title"]
            reply = preview(self._previews[who], deezer_id, *names, headers, opened)
        else:
            lack = "the track's file is gone, unreadable or no audio"
            raise NotFoundError(lack if file else "the track has no audio")
        opened.callback(reply.close)
        return reply

    def _playable(self, track_id: str, file: Path) -> Path | None:
        """The file; or while that is out of reach, another copy of the recording."""
        if _can_be_played(file):
            return file
        copies = self._store.last_seen["audio"].filter(track_id=track_id)["location"]
        return next(filter(_can_be_played, map(Path, copies)), None)

    def _remote(self, track_id: str, who: str) -> str | None:
        if track_id in self._store.last_seen.ids_on("subsonic").ids:
            return "subsonic"
        # Turning previews on or off changes no track, so it brings no new state of the library.
        if time.monotonic() >= self._previews_until:
            from segue.connectors.deezer.previews import addresses

            self._previews = addresses(self._store)
            self._previews_until = time.monotonic() + RECHECK_SECONDS
        return "preview" if who in self._previews else None


def _can_be_played(path: Path) -> bool:
    """A link may lead to any file that the server can read, so what it leads to must be audio."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                is_link = path.is_symlink() or path.stat().st_nlink > 1
                return not is_link or _AUDIO_HEAD.match(file.read(_HEAD_BYTES)) is not None
    return False
