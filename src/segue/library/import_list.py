"""The library's sources, gathered as a person added them: a folder, an upload or a sync."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

import polars as pl

from segue.core.errors import NotFoundError
from segue.formats.reading import MUSIC_FOLDER
from segue.library.uploads import UPLOADS
from segue.storage.removal import Removed
from segue.storage.store import Store

_COUNTS = ("playlists", "tracks", "events", "pairs")
_WHOLE = re.compile(rf"{UPLOADS}/(?:\d+/)?[^/]+|\w+:playlist(?=/)")


@dataclass(frozen=True)
class Imported:
    source: str
    """The file, folder or service. All that lies under it belongs to it."""
    music_folder: bool
    playlists: int
    tracks: int
    """Those that it lists outside any playlist, such as audio files."""
    events: int
    pairs: int
    """Of related artists."""


def list_imports(store: Store, listener: str) -> list[Imported]:
    sources = store.sources().filter(pl.col("listener").fill_null(listener) == listener)
    folders = set(sources.filter(format=MUSIC_FOLDER)["source"])
    wholes = _wholes(sources["source"].to_list(), folders)
    totals = (
        sources.select(
            pl.Series("source", wholes, pl.String),
            **{name: pl.col(name) if name in sources else pl.lit(0) for name in _COUNTS},
        )
        .group_by("source", maintain_order=True)
        .sum()
    )
    rows = totals.filter(pl.sum_horizontal(_COUNTS) > 0).iter_rows(named=True)
    return [Imported(**row, music_folder=row["source"] in folders) for row in rows]


def undo_import(store: Store, source: str, listener: str) -> Removed:
    if all(source != imported.source for imported in list_imports(store, listener)):
        raise NotFoundError(f"nothing is imported from {source!r}")
    # With a slash it cannot be taken for the name of a playlist.
    is_file = source in store.sources()["source"]
    return store.remove(source if is_file else f"{source}/", listener=listener)


def _wholes(sources: list[str], music_folders: set[str]) -> list[str]:
    """For each source, what it came as a part of."""

    def whole(source: str) -> str | None:
        if named := _WHOLE.match(source):
            return named[0]
        around = [place for place in (source, *_above(source)) if place in music_folders]
        return around[-1] if around else None

    known = [whole(source) for source in sources]
    # Other files go by their folder, if removing that would take nothing else with it.
    beside = Counter(next(_above(source), None) for source in sources)
    below = Counter(folder for source in sources for folder in _above(source))
    mixed = {folder for name in music_folders for folder in _above(name)}

    def folder_or_itself(source: str) -> str:
        folder = next(_above(source), None)
        is_plain = folder and folder not in mixed and 1 < beside[folder] == below[folder]
        return str(folder) if is_plain else source

    return [name or folder_or_itself(source) for name, source in zip(known, sources, strict=True)]


def _above(source: str) -> Iterator[str]:
    """The folders that hold a file, the nearest first."""
    path = PurePath(source)
    return map(str, path.parents if path.is_absolute() else ())
