"""The folders of this machine, for choosing the one that has the music."""

import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_music_path

from segue.core.errors import InputError, NotFoundError
from segue.formats.parsing.locations import AUDIO_SUFFIXES
from segue.library.audio import is_in_reach

MOST_LISTED = 1_000
_USUAL_PLACES = ("/music", "/mnt", "/media", "/run/media", "/srv", "/Volumes")


@dataclass(frozen=True)
class Place:
    name: str
    path: str


@dataclass(frozen=True)
class Folder:
    path: str
    parent: str | None
    folders: list[Place]
    unlisted: int
    """How many more folders it has."""
    audio_files: int
    """Those directly in it."""
    places: list[Place]
    """Where music is often kept."""


def existing(text: str) -> Path:
    """A typed path. It cannot be relative, as nobody at a page knows to what."""
    try:
        path = Path(os.path.normpath(Path(text).expanduser()))
        if path.is_absolute():
            path.stat()
            return path
    except (OSError, RuntimeError, ValueError) as error:
        raise _closed(text, error) from None
    raise InputError(f"give the whole path of the folder, such as {Path.home() / 'Music'}")


def list_folder(text: str | None) -> Folder:
    """With no path, the likeliest place for music."""
    usual = (user_music_path(), Path.home(), *map(Path, _USUAL_PLACES))
    places = [place for place in usual if is_in_reach(place)]
    path = existing(text) if text else next(iter(places), Path(Path.cwd().anchor))
    try:
        with os.scandir(path) as listing:
            # A name that is not text can be neither shown nor stored.
            entries = [e for e in listing if e.name.isprintable() and not e.name.startswith(".")]
    except OSError as error:
        raise _closed(str(path), error) from None
    names = sorted((e.name for e in entries if os.path.isdir(e)), key=str.casefold)  # noqa: PTH112
    return Folder(
        path=str(path),
        parent=None if path.parent == path else str(path.parent),
        folders=[Place(name, str(path / name)) for name in names[:MOST_LISTED]],
        unlisted=len(names[MOST_LISTED:]),
        audio_files=sum(entry.name.lower().endswith(AUDIO_SUFFIXES) for entry in entries),
        places=[Place("Home" if p == Path.home() else p.name, str(p)) for p in places],
    )


def _closed(path: str, error: Exception) -> NotFoundError:
    cause = getattr(error, "strerror", None) or "it is no path"
    return NotFoundError(f"the server cannot open {path}: {cause.lower()}")
