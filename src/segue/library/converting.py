"""Audio that browsers cannot play, as FLAC files. A whole file can be sought, and has a length."""

import os
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from tinytag import TinyTag, TinyTagException

from segue.core.errors import NotFoundError, NotReadyError, StorageError

KEPT_BYTES = 500_000_000
"""About twenty tracks. The one that was asked for last is kept whatever its size."""
_AT_ONCE = 4
_SECONDS = 300
_PLAYED_BY_BROWSERS = (".mp3", ".flac", ".aac", ".opus", ".ogg", ".oga", ".m4a", ".wav")
_ANY_CODEC = (".m4a", ".wav", ".ogg", ".oga")
_COMMON_CODEC = re.compile(r"mp4a\..*|vorbis|opus|flac|1|3|fffe", re.IGNORECASE)
"""A WAV file's codec is a number. These are plain samples."""
# A file must not pass for a playlist, which would make ffmpeg open whatever that names.
_READ = (
    *("-v", "error", "-nostdin", "-protocol_whitelist", "file", "-format_whitelist"),
    "aac,aiff,ape,asf,dsf,flac,iff,matroska,mov,mp3,mpc,mpc8,ogg,wav,wv",
)
_WRITE = (
    *("-map", "0:a:0", "-map_metadata", "-1", "-compression_level", "0", "-af"),
    "aformat=sample_fmts=s16:sample_rates=44100|48000:channel_layouts=mono|stereo",
)


def has_ffmpeg() -> bool:
    return shutil.which("ffmpeg") is not None


def foreign_format(file: Path) -> str | None:
    """The name of the file's format, if it is one that most browsers lack."""
    suffix = file.suffix.lower()
    name = suffix.lstrip(".").upper()
    if suffix not in _PLAYED_BY_BROWSERS:
        return name
    if suffix in _ANY_CODEC:
        with suppress(TinyTagException, OSError):
            codec = re.search('codecs="(.*)"', TinyTag.get(file, tags=False).mime_type or "")
            if codec and not _COMMON_CODEC.fullmatch(codec[1]):
                return "ALAC" if codec[1] == "alac" else f"this kind of {name}"
    return None


class Converter:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # A browser asks for several ranges of one track at once, and it is converted only once.
        self._locks = [threading.Lock() for _ in range(_AT_ONCE)]

    def of_file(self, file: Path) -> Path:
        status = file.stat()
        return self.converted(f"{file} {status.st_size} {status.st_mtime_ns}", lambda _: file)

    def kept(self, key: str) -> Path | None:
        path = self._path(key)
        try:
            # The time of change stays, as a browser checks it between ranges.
            os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))
        except OSError:
            return None
        return path

    def converted(self, key: str, original: Callable[[Path], Path]) -> Path:
        """`key` changes with the audio. `original` gives its file, and may use a scratch folder."""
        if not has_ffmpeg():
            raise NotReadyError("install ffmpeg on the server, to convert this track for browsers")
        path = self._path(key)
        with self._locks[hash(path) % _AT_ONCE]:
            if self.kept(key):
                return path
            try:
                self._folder.mkdir(mode=0o700, exist_ok=True)
                with TemporaryDirectory(dir=self._folder) as scratch:
                    draft = Path(scratch, "converted.flac")
                    _convert(original(Path(scratch)), draft)
                    self._make_room(draft.stat().st_size)
                    draft.replace(path)
            except OSError as error:
                raise StorageError(f"cannot write to {self._folder}: {error.strerror}") from error
        return path

    def _path(self, key: str) -> Path:
        return self._folder / f"{sha256(os.fsencode(key)).hexdigest()[:32]}.flac"

    def _make_room(self, needed: int) -> None:
        """Delete those that were asked for longest ago, and what a crash has left."""
        with suppress(OSError):  # Another thread may be doing the same.
            found = [(path.stat(), path) for path in self._folder.iterdir()]
            for status, path in sorted(found, key=lambda pair: -pair[0].st_atime):
                if path.is_dir():
                    if time.time() - status.st_mtime > 10 * _SECONDS:
                        shutil.rmtree(path)
                elif (needed := needed + status.st_size) > KEPT_BYTES:
                    path.unlink()


def _convert(original: Path, target: Path) -> None:
    command = ["ffmpeg", *_READ, "-i", f"file:{original}", *_WRITE, f"file:{target}"]
    try:
        subprocess.run(command, capture_output=True, check=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise NotReadyError("ffmpeg took too long to convert the track") from None
    except subprocess.CalledProcessError as error:
        if b"No space left" in error.stderr:
            raise StorageError("the library's disk is too full to convert the track") from None
        raise NotFoundError("the track's file is damaged, or protected against copying") from None
