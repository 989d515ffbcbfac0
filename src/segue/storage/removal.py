"""Take playlists, histories or whole sources out of what was imported."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from segue.catalog.identity import name_key
from segue.catalog.tables import as_indices, column
from segue.core.arrays import Indices
from segue.core.errors import InputError, NotFoundError
from segue.core.wording import counted
from segue.importing.assembly import Assembly
from segue.importing.contents import Contents
from segue.importing.paths import inside
from segue.importing.privacy import owner
from segue.storage.excerpt import excerpt_of, is_worth_patching
from segue.storage.snapshot import Changes, Snapshot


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
    playlists: Indices
    """The rows of `imported` that go."""
    tracks: Indices
    """Those of `holdings`."""
    histories: dict[str, list[str]]
    """The sources whose events go, by listener."""
    related: pl.DataFrame
    """The pairs that are kept."""


def named(
    before: Snapshot, histories: pl.DataFrame, names: Iterable[str], source: str | None
) -> Removal:
    """Each name is a source, or else a playlist's name, or else a folder of sources."""
    imported = before.columns("imported", "source", "playlist", "playlist_name")
    playlists = holdings = sources = pl.lit(False)
    listings = (before["sources"], histories, before["related"])
    for name in names:
        is_source = source is None and any(name in table["source"] for table in listings)
        if not is_source and (chosen := _playlist(imported, name, source)) is not None:
            playlists |= chosen
            continue
        held = _within("source", name) | _within("file", name)
        found = [table.filter(_within("source", name)) for table in listings]
        found.append(before["holdings"].filter(held))
        if source is not None or not any(rows.height for rows in found):
            raise NotFoundError(
                f"no playlist or source is named {name!r}; see `segue playlists list --sources`"
            )
        sources, holdings = sources | _within("source", name), holdings | held
    whole = pl.col("source").is_in(before["sources"].filter(sources)["source"].implode())
    return Removal(
        _rows(imported, playlists | whole),
        _rows(before["holdings"], holdings),
        _by_listener(histories.filter(sources)),
        before["related"].filter(~sources),
    )


def without(before: Snapshot, playlists: Indices, tracks: Indices) -> Changes:
    """What the tables need to be without these rows of `imported` and of `holdings`."""
    if not len(tracks):
        if not len(playlists):
            return {}
        if is_worth_patching(before) and (part := excerpt_of(before, playlists, Contents.empty())):
            tables = Assembly(Contents.of(part).settled(), part).tables()
            if (changes := part.changes(tables)) is not None:
                return changes
    kept = replace(
        Contents.of(before),
        imported=before["imported"].filter(~_among(playlists)),
        holdings=before["holdings"].filter(~_among(tracks)),
    )
    return {**Assembly(kept.settled(), before).tables()}


def without_private(before: Snapshot, listener: str) -> Changes:
    imported = before["imported"]
    return without(before, _rows(imported, owner(imported) == listener), np.empty(0, np.int32))


def _rows(table: pl.DataFrame, test: pl.Expr) -> Indices:
    return as_indices(table.with_row_index("#").filter(test)["#"])


def _among(rows: Indices) -> pl.Expr:
    return pl.int_range(pl.len(), dtype=pl.Int32).is_in(pl.Series(rows).implode())


def _by_listener(histories: pl.DataFrame) -> dict[str, list[str]]:
    for clash in histories.filter(pl.col("source").is_duplicated()).iter_rows(named=True):
        raise InputError(
            f"several listeners have a history from {clash['source']}; "
            f"choose one, as in --listener {clash['listener']}"
        )
    return dict(histories.group_by("listener").agg("source").rows())


def _playlist(imported: pl.DataFrame, name: str, source: str | None) -> pl.Expr | None:
    """The test for the playlist of this name, or else of this name in another letter case."""
    shown = pl.coalesce(column(imported, "playlist_name"), "playlist")
    allowed = pl.lit(True) if source is None else _within("source", source)
    loosely = name_key(shown) == pl.select(name_key(pl.lit(name))).to_series()
    for test in (allowed & (shown == name), allowed & loosely):
        sources = imported.filter(test)["source"].unique(maintain_order=True)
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
