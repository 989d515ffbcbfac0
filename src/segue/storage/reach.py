"""Which of a library's entries, tracks and aliases a change of playlists can have any effect on."""

import numpy as np
import polars as pl

from segue.catalog.identity import title_key
from segue.catalog.linking import LINKS
from segue.catalog.recognising import lead_names
from segue.catalog.tables import as_indices, column
from segue.core.arrays import Indices, Mask
from segue.importing.contents import Contents
from segue.importing.lasting_ids import BY_NAME
from segue.importing.tables import NO_TABLES
from segue.storage.snapshot import Snapshot

_KEYS = {
    "entries": (*LINKS, "external_id"),
    "tracks": ("track_id",),
    "aliases": ("alias", "track_id"),
    "external": ("external_id", "track_id"),
}
"""Rows of these tables are related when they have a value of these columns in common."""


class Reach:
    """All that is related, through any chain, to the entries that were `played` or are `added`."""

    def __init__(self, whole: Snapshot, played: Indices, added: pl.DataFrame) -> None:
        self._whole = whole
        self._keys = {name: whole.columns(name, *keys) for name, keys in _KEYS.items()}
        self._met = {name: np.zeros(whole.height(name), bool) for name in _KEYS}
        self._sought = pl.Series(dtype=pl.String)
        self._tracks = as_indices(whole.columns("uses", "track")["track"])

        held = as_indices(whole["holdings"]["entry"])
        audible = self._audible()
        self._met["entries"][played] = True
        self._meet_music(held, audible)
        given = added.select(column(added, name) for name in ("track_id", *_KEYS["entries"]))
        self._spread([*given, self._leads(held[audible])])
        if len(held) and not audible.any():
            self._meet_titles(held, added)
        self.rows = {name: np.flatnonzero(met).astype(np.int32) for name, met in self._met.items()}
        """Their numbers, by table."""

    def _spread(self, keys: list[pl.Series]) -> None:
        met = self._met
        while True:
            tracks = self._tracks[met["entries"]]
            met["tracks"][tracks[tracks >= 0]] = True
            met["entries"] |= np.append(met["tracks"], False)[self._tracks]
            for name, frame in self._keys.items():
                keys += frame.filter(met[name]).get_columns()
            new = pl.concat(keys).drop_nulls().str.strip_prefix(BY_NAME).unique()
            if (new := new.filter(~new.is_in(self._sought.implode()))).is_empty():
                return
            self._sought, keys = pl.concat([self._sought, new]), []
            for name, frame in self._keys.items():
                for values in frame:
                    met[name] |= values.is_in(new.implode()).fill_null(False).to_numpy()

    def _audible(self) -> Mask:
        none, whole = NO_TABLES, self._whole
        ids = whole.columns("entries", "by_name", "external_id")
        return (
            Contents(none["sources"], ids, none["imported"], whole["holdings"]).audible().to_numpy()
        )

    def _meet_music(self, held: Indices, audible: Mask) -> None:
        """Paths, album order and rival catalogs are each worked out over all that they concern."""
        holdings, met = self._whole["holdings"], self._met["entries"]
        if holdings.is_empty():
            return
        marks = self._whole.columns("entries", "location", "track_number")
        numbered = marks.select(column(marks, "track_number").is_not_null()).to_series().to_numpy()
        rivals = holdings["source"].filter(~audible).n_unique() > 1
        met[held[audible | holdings["owned"].to_numpy() | numbered[held] | rivals]] = True
        if holdings["file"].is_not_null().any():
            met |= marks["location"].is_not_null().to_numpy()

    def _leads(self, audible: Indices) -> pl.Series:
        """Audio also goes by the first of its artists, which may be another track's name."""
        if not len(audible):
            return pl.Series(dtype=pl.String)
        return lead_names(self._whole.rows("entries", np.unique(audible)).select("artist", "title"))

    def _meet_titles(self, held: Indices, added: pl.DataFrame) -> None:
        """An entry with no id may mean a catalog's row of its title, with more or fewer artists."""
        met, names = self._met["entries"], ("track_id", "title")
        near = self._whole.rows("entries", np.flatnonzero(met)).select(names)
        if not (near := pl.concat([near, added.select(names)]))["track_id"].has_nulls():
            return
        key = title_key(pl.col("title"))
        alike = key.is_in(near.select(key).to_series().implode()).fill_null(False)
        titles = self._whole.columns("entries", "title")[held]
        met[held[titles.select(alike).to_series().to_numpy()]] = True
        self._spread([])
