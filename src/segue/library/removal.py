"""Take playlists or whole sources out of what was imported."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from segue.catalog.identity import name_key
from segue.catalog.tables import column
from segue.core.errors import InputError, NotFoundError
from segue.library.contents import Contents
from segue.library.intake import inside


class Removed(NamedTuple):
    playlists: int
    tracks: int
    """Those that were listed outside any playlist, such as audio files."""


def without(contents: Contents, names: Iterable[str]) -> tuple[Contents, Removed]:
    """Each name is a source, or else a playlist's name, or else a folder of sources."""
    playlists, holdings = pl.lit(False), pl.lit(False)
    for name in names:
        of_playlists, of_holdings = _meaning(contents, name)
        playlists, holdings = playlists | of_playlists, holdings | of_holdings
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


def _meaning(contents: Contents, name: str) -> tuple[pl.Expr, pl.Expr]:
    """The tests for the playlists and the holdings that a name stands for."""
    source = pl.col("source")
    shown = pl.coalesce(column(contents.imported, "playlist_name"), "playlist")
    if name not in contents.sources["source"]:
        loosely = name_key(shown) == pl.select(name_key(pl.lit(name))).to_series()
        for test in (shown == name, loosely):
            found = contents.imported.filter(test)["source"]
            if len(found) > 1:
                raise InputError(
                    f"{len(found)} playlists are named {name!r}; name a source, such as {found[0]}"
                )
            if len(found):
                return test, pl.lit(False)
    for place in (name, str(Path(name).absolute()), str(Path(name).resolve())) if name else ():
        held = inside(source, place) | inside(pl.col("file"), place)
        if (
            contents.sources.filter(inside(source, place)).height
            or contents.holdings.filter(held).height
        ):
            return inside(source, place), held
    raise NotFoundError(f"no playlist or source is named {name!r}; see `segue playlists list`")
