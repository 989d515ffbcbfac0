"""An album's picture, from inside an audio file or from beside it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tinytag import TinyTag, TinyTagException

LARGEST = 16 << 20
_NAMES = ("cover", "folder", "front", "album", "albumart")
_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif")
_DISC = re.compile(r"(?i)(?:cd|dis[ck])[ _-]?\d")
_HEADS = {
    "image/jpeg": rb"\xff\xd8\xff",
    "image/png": rb"\x89PNG",
    "image/gif": rb"GIF8",
    "image/webp": rb"(?s)RIFF....WEBP",
}


class Cover(NamedTuple):
    content: bytes
    media_type: str


def as_cover(content: bytes) -> Cover | None:
    """Only its content says that it is a picture: a name or a tag may claim anything."""
    kinds = (kind for kind, head in _HEADS.items() if re.match(head, content))
    kind = next(kinds, None)
    return Cover(content, kind) if kind and len(content) <= LARGEST else None


def cover_of(file: Path) -> Cover | None:
    return next(filter(None, map(as_cover, _candidates(file))), None)


def _candidates(file: Path) -> Iterator[bytes]:
    with suppress(TinyTagException, OSError):
        if image := TinyTag.get(file, duration=False, image=True).images.any:
            yield image.data
    folder = file.parent
    for place in [folder, folder.parent] if _DISC.match(folder.name) else [folder]:
        with suppress(OSError):
            for picture in _pictures(place):
                with picture.open("rb") as opened:
                    yield opened.read(LARGEST + 1)


def _pictures(folder: Path) -> list[Path]:
    """Those named as covers, the most usual name first."""
    pictures = [path for path in folder.iterdir() if path.suffix.lower() in _SUFFIXES]
    named = [path for name in _NAMES for path in pictures if path.stem.lower() == name]
    named += sorted(path for path in pictures if re.search(r"(?i)\bfront\b", path.stem))
    return [path for path in named if path.is_file()]
