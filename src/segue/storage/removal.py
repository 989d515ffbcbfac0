"""Take playlists, histories or whole sources out of what was imported."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from segue.catalog.identity import name_key
from segue.catalog.tables import column
from segue.core.errors import InputError, NotFoundError
from segue.core.wording import counted
from segue.importing.contents import Contents
from segue.importing.paths import inside
from segue.importing.privacy import owner


class Removed(NamedTuple):
    playlists: int
    tracks: int
    """Those that were listed outside any playlist, such as audio files."""
    events: int
    pairs: int = 0
    """Of related artists."""

    def __str__(self) -> str:
        counts = zip(self, ("playlist", "listed track", "event", "related pair"), strict=True)
        return " and ".join(counted(n, noun) for n, noun in counts if n) or "nothing"


class Removal(NamedTuple):
    kept: Contents
    playlists: int
    tracks: int
    histories: dict[str, list[str]]
    """The sources whose events go, by listener."""
    related: pl.DataFrame
    """The pairs that are kept."""


def without(
    contents: Contents,
    histories: pl.DataFrame,
    related: pl.DataFrame,
    names: Iterable[str],
    source: str | None,
) -> Removal:
    """Each name is a source, or else a playlist's name, or else a folder of sources."""
    playlists = holdings = sources = pl.lit(False)
    listings = (contents.sources, histories, related)
    for name in names:
        is_source = source is None and any(name in table["source"] for table in listings)
        if not is_source and (named := _playlist(contents, name, source)) is not None:
            playlists |= named
            continue
        held = _within("source", name) | _within("file", name)
        found = [table.filter(_within("source", name)) for table in listings]
        found.append(contents.holdings.filter(held))
        if source is not None or not any(rows.height for rows in found):
            raise NotFoundError(
                f"no playlist or source is named {name!r}; see `segue playlists list --sources`"
            )
        sources, holdings = sources | _within("source", name), holdings | held
    kept = replace(
        contents,
        imported=contents.imported.filter(~(playlists | sources).fill_null(False)),
        holdings=contents.holdings.filter(~holdings.fill_null(False)),
    )
    return Removal(
        kept.settled(),
        contents.imported.height - kept.imported.height,
        contents.holdings.height - kept.holdings.height,
        _by_listener(histories.filter(sources)),
        related.filter(~sources),
    )


def without_private(contents: Contents, listener: str) -> Contents:
    others = contents.imported.filter(owner(contents.imported).ne_missing(listener))
    return replace(contents, imported=others).settled()


def _by_listener(histories: pl.DataFrame) -> dict[str, list[str]]:
    for clash in histories.filter(pl.col("source").is_duplicated()).iter_rows(named=True):
        raise InputError(
            f"several listeners have a history from {clash['source']}; "
            f"choose one, as in --listener {clash['listener']}"
        )
    return dict(histories.group_by("listener").agg("source").rows())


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
