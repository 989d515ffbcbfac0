"""Where each track's sound is: in a file, on a synced server, or in a preview."""

import os
import re
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from segue.core.errors import NotFoundError, NotReadyError
from segue.library.converting import Converter, foreign_format, has_ffmpeg
from segue.library.covers import LARGEST, Cover, as_cover, cover_of
from segue.storage.store import Store

if TYPE_CHECKING:
    from httpx import Response

    from segue.radio.station import Station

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
        self._converter = Converter(store.path / "converted")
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

    def confine(self, who: str, station: "Station") -> None:
        """Keep off it what the server hides from their account, unless there is a file."""
        snapshot = self._store.last_seen
        if not (synced := snapshot.ids_on("subsonic").ids):
            return
        from segue.connectors.subsonic.accounts import Accounts

        shown = Accounts(self._store).ids(who).ids
        if hidden := [id for id in synced.keys() - shown.keys() if id not in snapshot.audio_files]:
            station.playable.keep_to(~station.catalog.tracks["track_id"].is_in(hidden).to_numpy())

    def open(
        self,
        track: dict[str, Any],
        who: str,
        headers: dict[str, str],
        opened: ExitStack,
        convert: bool | None = None,
    ) -> "Path | Response":
        """The track's file; or else a service's reply, unread, which `opened` will close.

        Unless `convert` says otherwise, a format that browsers lack is given as FLAC.
        """
        from segue.connectors.deezer.previews import preview

        (track_id,) = self._store.resolve([track["track_id"]])
        self._previews_until = 0  # Nothing goes out on a choice that has since been changed.
        if file := self._file(track_id):
            return self._from_file(file, convert)
        kind = self._remote(track_id, who)
        if kind == "subsonic":
            return self._from_server(track_id, who, track["duration"], headers, opened, convert)
        if kind is None:
            raise NotFoundError(self._lack(track_id))
        deezer_id = self._store.last_seen.ids_on("deezer").ids.get(track_id)
        names = track["artist"], track["title"]
        reply = preview(self._previews[who], deezer_id, *names, headers, opened)
        opened.callback(reply.close)
        return reply

    def cover(self, track_id: str) -> Cover:
        """From the track's file, its folder or the synced server."""
        from segue.connectors.subsonic.media import cover_art

        (track_id,) = self._store.resolve([track_id])
        file = self._file(track_id)
        cover = cover_of(file) if file else None
        if cover is None and self._song(track_id):
            cover = as_cover(cover_art(self._store, track_id, LARGEST))
        if cover is None:
            raise NotFoundError("the track has no cover")
        return cover

    def _file(self, track_id: str) -> Path | None:
        """Its file; or while that is out of reach, another copy of the recording."""
        file = self._store.last_seen.audio_files.get(track_id)
        if file is None:
            return None
        if _can_be_played(Path(file)):
            return Path(file)
        copies = self._store.last_seen["audio"].filter(track_id=track_id)["location"]
        return next(filter(_can_be_played, map(Path, copies)), None)

    @property
    def can_convert(self) -> bool:
        return has_ffmpeg()

    def _from_file(self, file: Path, convert: bool | None) -> Path:
        foreign = foreign_format(file) if convert is None else None
        if foreign and not has_ffmpeg():
            raise NotReadyError(f"this browser cannot play {foreign}; install ffmpeg on the server")
        return self._converter.of_file(file) if convert or foreign else file

    def _from_server(
        self,
        track_id: str,
        who: str,
        seconds: float | None,
        headers: dict[str, str],
        opened: ExitStack,
        convert: bool | None,
    ) -> "Path | Response":
        from segue.connectors.subsonic import accounts, media

        _, id = accounts.Accounts(self._store).holder(who, track_id)
        song, key = media.Song(who, track_id), f"subsonic {id} {track_id} {seconds}"
        if convert is not False and (kept := self._converter.kept(key)):
            return kept
        if not convert:
            reply = media.stream(self._store, song, headers, opened)
            # What a stream holds is only inferred, so without ffmpeg the browser gets to try it.
            if convert is False or not (media.seems_foreign(reply, seconds) and has_ffmpeg()):
                return reply
            reply.close()
        return self._converter.converted(key, partial(media.download, self._store, song))

    def _lack(self, track_id: str) -> str:
        """Why a track cannot be played."""
        snapshot = self._store.last_seen
        if (file := snapshot.audio_files.get(track_id)) is None:
            return "the track has no audio"
        folder = snapshot["holdings"].filter(file=file)["source"][0]
        if folder != file and not is_in_reach(Path(folder)):
            return f"the music folder {folder} is out of reach; is its disk connected?"
        try:
            Path(file).stat()
        except (FileNotFoundError, NotADirectoryError):
            return "the track's file is gone; scan the music folder again"
        except OSError as error:
            return f"the server cannot read the track's file: {error.strerror}"
        if not os.access(file, os.R_OK):
            return "the server is not permitted to read the track's file"
        return "the track's file is no longer audio"

    def _song(self, track_id: str) -> str | None:
        return self._store.last_seen.ids_on("subsonic").ids.get(track_id)

    def _remote(self, track_id: str, who: str) -> str | None:
        if self._song(track_id):
            return "subsonic"
        # Turning previews on or off changes no track, so it brings no new state of the library.
        if time.monotonic() >= self._previews_until:
            from segue.connectors.deezer.previews import addresses

            self._previews = addresses(self._store)
            self._previews_until = time.monotonic() + RECHECK_SECONDS
        return "preview" if who in self._previews else None


def is_in_reach(folder: Path) -> bool:
    """A disk that is not mounted leaves an empty folder, or none."""
    try:
        with os.scandir(folder) as entries:
            return any(entries)
    except OSError:
        return False


def _can_be_played(path: Path) -> bool:
    """A link may lead to any file that the server can read, so what it leads to must be audio."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                is_link = path.is_symlink() or path.stat().st_nlink > 1
                return not is_link or _AUDIO_HEAD.match(file.read(_HEAD_BYTES)) is not None
    return False
