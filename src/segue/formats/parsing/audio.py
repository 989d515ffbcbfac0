"""One audio file's tags and length, whatever its container.

TinyTag reads most. APE, WavPack, Musepack and DSF files, which it does not know, keep their tags
in a block that is simple to find, and `ffprobe` measures them where it is installed.
"""

import io
import json
import shutil
import struct
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import BinaryIO

from tinytag import TinyTag, TinyTagException

_PROBE_SECONDS = 30
# A file must not pass for a playlist, which would make ffprobe open whatever that names.
_PROBE = (
    *("-v", "error", "-protocol_whitelist", "file"),
    *("-format_whitelist", "aac,ape,dsf,iff,matroska,mpc,mpc8,wv"),
    *("-of", "json", "-show_entries", "format=duration:format_tags"),
)
_LARGEST_TAG = 64 << 20
_APE_FOOTER = struct.Struct("<8sIII12x")
_APE_ITEM = struct.Struct("<II")
_APE_NOT_TEXT = 0b110
_ID3V1_SIZE = 128
_TINYTAG_FIELDS = (
    "artist",
    "albumartist",
    "title",
    "album",
    "genre",
    "composer",
    "year",
    "track",
    "disc",
)
_WAVE_TAGS = {b"INAM": "title", b"IART": "artist", b"IPRD": "album", b"IGNR": "genre"}


@dataclass
class Audio:
    tags: dict[str, list[str]] = field(default_factory=dict)
    """Each tag's values in order, by its name in lower case with no spaces or underscores."""
    duration: float | None = None

    def add(self, pairs: Iterable[tuple[str, object]]) -> None:
        for name, text in pairs:
            if not text:
                continue
            values = self.tags.setdefault(name.lower().replace(" ", "").replace("_", ""), [])
            # A zero byte parts values. In UTF-16 each of them has a byte order mark of its own.
            for part in str(text).split("\0"):
                if (value := part.strip().lstrip("\ufeff")) and value not in values:
                    values.append(value)

    def every(self, *names: str) -> list[str]:
        """The values of the first of these tags that has any."""
        for name in names:
            if values := self.tags.get(name):
                return values
        return []

    def first(self, *names: str) -> str | None:
        for name in names:
            if values := self.tags.get(name):
                return values[0]
        return None


def needs_ffprobe(path: str) -> bool:
    return not _is_supported(path.rpartition(".")[2])


@lru_cache(maxsize=64)
def _is_supported(suffix: str) -> bool:
    return TinyTag.is_supported(f"name.{suffix}")


def has_ffprobe() -> bool:
    return shutil.which("ffprobe") is not None


def read_audio(path: str, encoding: str | None = None) -> Audio | None:
    """None if it cannot be read. `encoding` is that of ID3 and WAV tags that are not Unicode."""
    if encoding and b"a".decode(encoding, "replace") != "a":
        encoding = None  # UTF-16 is meant for another file of the import.
    audio = Audio()
    try:
        path.encode()  # A name that is not text cannot be stored.
        with open(path, "rb") as file:  # noqa: PTH123
            if needs_ffprobe(path):
                audio.add(_ape_tags(file) or _dsf_tags(file, encoding))
                _probe(path, audio)
                return audio
            tag = TinyTag.get(path, file, encoding=encoding)
            audio.add(_tinytag_tags(tag, file))
            if encoding:
                _mend_wave_tags(audio, file, encoding)
    except (TinyTagException, OSError, UnicodeError):
        return None
    audio.duration = tag.duration
    return audio if tag.title or tag.duration else None


def _tinytag_tags(tag: TinyTag, file: BinaryIO) -> list[tuple[str, object]]:
    pairs: list[tuple[str, object]] = [(name, getattr(tag, name)) for name in _TINYTAG_FIELDS]
    pairs += [(name, value) for name, values in tag.other.items() for value in values]
    return [*pairs, ("popm", _popularimeter(file))]


def _popularimeter(file: BinaryIO) -> int | None:
    """The rating, up to 255, in the frame of an ID3v2.3 or 2.4 tag that TinyTag passes over."""
    file.seek(0)
    header = file.read(10)
    if len(header) < 10 or header[:4] not in (b"ID3\3", b"ID3\4"):
        return None
    place, end = 10, 10 + _seven_bits_each(header[6:])
    while place < end and len(frame := file.read(10)) == 10 and frame[:4].isalnum():
        size = _seven_bits_each(frame[4:8]) if header[3] == 4 else int.from_bytes(frame[4:8])
        if frame[:4] == b"POPM" and any(
            rating := file.read(min(size, end)).partition(b"\0")[2][:1]
        ):
            return rating[0]
        place = file.seek(place + 10 + size)
    return None


def _seven_bits_each(data: bytes) -> int:
    return data[0] << 21 | data[1] << 14 | data[2] << 7 | data[3]


def _mend_wave_tags(audio: Audio, file: BinaryIO, encoding: str) -> None:
    """TinyTag takes a WAV file's own tags for UTF-8, whatever it is told."""
    for name, data in _wave_tags(file):
        if "\ufffd" in (audio.first(name) or ""):
            audio.tags[name] = [data.rstrip(b"\0").decode(encoding, "replace")]


def _wave_tags(file: BinaryIO) -> Iterator[tuple[str, bytes]]:
    file.seek(0)
    if not file.read(12).startswith(b"RIFF"):
        return
    while len(header := file.read(8)) == 8:
        size = int.from_bytes(header[4:], "little")
        size += size % 2
        if header[:4] in _WAVE_TAGS:
            yield _WAVE_TAGS[header[:4]], file.read(min(size, _LARGEST_TAG))
        else:
            # A list is entered, past its name.
            file.seek(4 if header[:4] == b"LIST" else size, io.SEEK_CUR)


def _ape_tags(file: BinaryIO) -> list[tuple[str, object]]:
    """The text in an APE tag, which ends the file or comes before an ID3v1 tag."""
    length = file.seek(0, io.SEEK_END)
    for end in (length, length - _ID3V1_SIZE):
        if end < _APE_FOOTER.size:
            break
        file.seek(end - _APE_FOOTER.size)
        mark, _, size, count = _APE_FOOTER.unpack(file.read(_APE_FOOTER.size))
        if mark == b"APETAGEX" and size <= min(end, _LARGEST_TAG):
            file.seek(end - size)
            return list(_ape_items(file.read(size), count))
    return []


def _ape_items(block: bytes, count: int) -> Iterator[tuple[str, object]]:
    place = 0
    for _ in range(count):
        start = block.find(b"\0", place + _APE_ITEM.size) + 1
        if not start:
            return
        size, flags = _APE_ITEM.unpack_from(block, place)
        if not flags & _APE_NOT_TEXT:
            name = block[place + _APE_ITEM.size : start - 1].decode(errors="replace")
            yield name, block[start : start + size].decode(errors="replace")
        place = start + size


def _dsf_tags(file: BinaryIO, encoding: str | None) -> list[tuple[str, object]]:
    """A DSF file's header gives the place of an ID3 tag."""
    length = file.seek(0, io.SEEK_END)
    file.seek(0)
    header = file.read(28)
    place = int.from_bytes(header[20:], "little")
    if not header.startswith(b"DSD ") or not 0 < place < length:
        return []
    file.seek(place)
    block = io.BytesIO(file.read(_LARGEST_TAG))
    tag = TinyTag.get("tag.mp3", block, duration=False, encoding=encoding)
    return _tinytag_tags(tag, block)


def _probe(path: str, audio: Audio) -> None:
    """Add the length, and the tags if none were found."""
    with suppress(OSError, subprocess.SubprocessError, ValueError, KeyError):
        command = ["ffprobe", *_PROBE, f"file:{path}"]
        done = subprocess.run(command, capture_output=True, check=True, timeout=_PROBE_SECONDS)
        found = json.loads(done.stdout.decode(errors="replace"))["format"]
        if not audio.tags:
            audio.add(found.get("tags", {}).items())
        audio.duration = float(found["duration"])
