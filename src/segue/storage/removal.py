"""Take playlists or whole sources out of what was imported."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from segue.catalog.identity import name_key
from segue.catalog.tables import column
from segue.core.errors import InputError, NotFoundError
from segue.importing.contents import Contents
from segue.importing.staging import inside


class Removed(NamedTuple):
    playlists: int
    tracks: int
    """Those that were listed outside any playlist, such as audio files."""


def without(
    contents: Contents, names: Iterable[str], source: str | None
) -> tuple[Contents, Removed]:
    """Each name is a source, or else a playlist's name, or else a folder of sources."""
    playlists, holdings = pl.lit(False), pl.lit(False)
    for name in names:
        is_source = source is None and name in contents.sources["source"]
        if not is_source and (named := _playlist(contents, name, source)) is not None:
            playlists |= named
            continue
        held = _within("source", name) | _within("file", name)
        found = contents.sources.filter(_within("source", name)), contents.holdings.filter(held)
        if source is not None or not any(rows.height for rows in found):
            raise NotFoundError(
                f"no playlist or source is named {name!r}; see `segue playlists list`"
            )
        playlists, holdings = playlists | _within("source", name), holdings | held
    kept = replace(
        contents,
        imported=contents.imported.filter(~playlists.fill_null(False)),
        holdings=contents.holdings.filter(~holdings.fill_null(False)),
    )
    removed = Removed(
        contents.imported.height - kept.imported.height,
        contents.holdings.height - kept.holdings.height,
    )
    return kept.settled(), removed


def _playlist(contents: Contents, name: str, source: str | None) -> pl.Expr | None:
    """The test for the playlist of this name, or else of this name in another letter case."""
    shown = pl.coalesce(column(contents.imported, "playlist_name"), "playlist")
    allowed = pl.lit(True) if source is None else _within("source", source)
    loosely = name_key(shown) == pl.select(name_key(pl.lit(name))).to_series()
    for test in (allowed & (shown == name), allowed & loosely):
        sources = contents.imported.filter(test)["source"].unique(maintain_order=True)
        if len(sources) > 1:
            raise InputError(
                f"{len(sources):,} sources have a playlist named {name!r}; "
                f"choose one, as in --source {sources[0]}"
            )
        if len(sources):
            return test
    return None


def _within(paths: str, place: str) -> pl.Expr:
    """Whether a column's path lies in a place, given as it is stored or as a relative path."""
    if not place.strip() or "\0" in place:
        raise InputError(f"{place!r} names no playlist or source")
    forms = {place, str(Path(place).absolute()), str(Path(place).resolve())}
    return pl.any_horizontal(inside(pl.col(paths), form) for form in forms)
