"""The part of a large library that a change of a few playlists can affect.

It is a small library in its own right, so the code that works out a whole one works out this one
too. What comes out differently is then stored as patches.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from segue.catalog.linking import LINKS
from segue.catalog.tables import as_indices, number_rows
from segue.core.arrays import Array, Indices
from segue.importing.contents import Contents, count_plays
from segue.importing.privacy import owners
from segue.importing.tables import Tables
from segue.storage.patches import Patch, renumbered, stacked
from segue.storage.reach import Reach
from segue.storage.snapshot import Changes, Snapshot

LEAST_BYTES = 1_000_000
"""Of stored tables. A smaller library is as quickly written whole."""
MOST_PLAYS = 100_000
MOST_PATCHED = 0.1
"""Once patches are this share of the stored bytes, the next change writes the tables whole."""
MOST_ENTRIES = 0.5
"""The share of the entries beyond which an excerpt saves nothing."""

_OTHERS = "\0others"
"""The source of the playlists that stand for all those outside the excerpt."""
_NONE = np.empty(0, np.int32)


def is_worth_patching(whole: Snapshot) -> bool:
    stored = sum(map(whole.size, whole.files))
    is_large = "uses" in whole.files and stored >= LEAST_BYTES
    return is_large and sum(map(whole.size, whole.patches)) < MOST_PATCHED * stored


class _Change(NamedTuple):
    gone: Indices
    """Rows of `imported`."""
    leaving: pl.DataFrame
    """What those hold."""
    added: Contents
    namesakes: pl.DataFrame
    """Other playlists with the name of one that leaves or is added. They may be copies of it."""


class _Placed(NamedTuple):
    """What the new rows of one of the excerpt's tables come to in the library."""

    patch: Patch
    found: Array
    """The excerpt's row that each was, or -1."""
    own: Array
    """The number that each gets."""
    earlier: Indices
    """The number that each of the library's rows gets, or -1."""


def excerpt_of(whole: Snapshot, gone: Indices, added: Contents) -> "Excerpt | None":
    """For playlists that are `added`, and rows of `imported` that are `gone`; None if too many."""
    if len(gone) > MOST_PLAYS:
        return None
    leaving = whole.rows("imported", gone)
    # A private playlist must leave no trace, and a patch would only hide it.
    if leaving["entries"].list.len().sum() > MOST_PLAYS or not owners(leaving).is_empty():
        return None
    names = pl.concat([leaving["playlist"], added.imported["playlist"]]).implode()
    alike = whole.columns("imported", "playlist")["playlist"].is_in(names).arg_true()
    namesakes = whole.rows("imported", np.setdiff1d(alike, gone))
    played = stacked(leaving, namesakes)["entries"].explode().drop_nulls()
    reach = Reach(whole, as_indices(played), added.entries)
    if len(reach.rows["entries"]) > MOST_ENTRIES * whole.height("entries"):
        return None
    return Excerpt(whole, reach.rows, _Change(gone, leaving, added, namesakes))


class Excerpt:
    """Gives its tables by name, already without the playlists that are gone."""

    def __init__(self, whole: Snapshot, rows: dict[str, Indices], change: _Change) -> None:
        """`rows` has the library's numbers for the rows of those tables that are cut down."""
        self._whole, self._change = whole, change
        self._rows = rows | {"uses": rows["entries"]}
        self._tables = {name: whole.rows(name, numbers) for name, numbers in self._rows.items()}
        sources = stacked(whole["sources"], change.added.sources)
        self._sources = sources.group_by("source", maintain_order=True).last()

        own = np.full(whole.height("entries"), -1, np.int32)
        own[rows["entries"]] = np.arange(len(rows["entries"]))
        left = count_plays(renumbered(change.leaving, "entries", own), len(rows["entries"]))
        self._staying = self["uses"].select(left.columns) - left
        self._tables |= {
            "sources": stacked(whole["sources"], pl.DataFrame({"source": [_OTHERS]})),
            "imported": stacked(renumbered(change.namesakes, "entries", own), self._stand_ins()),
            "holdings": renumbered(whole["holdings"], "entry", own).drop_nulls("entry"),
        }

    def __getitem__(self, name: str) -> pl.DataFrame:
        return self._tables[name] if name in self._tables else self._whole[name]

    def changes(self, tables: Tables) -> Changes | None:
        """What the library needs to have these `tables` here.

        None if other playlists are affected, as when two tracks turn out to be one.
        """
        entries = self._placed("entries", tables["entries"])
        tracks = self._placed("tracks", tables["tracks"], "track_id")
        if not self._keeps_tracks(tables, entries.found):
            return None
        ours = pl.col("source").is_in(self._change.added.sources["source"].implode())
        if (playlists := self._playlists(tables["playlists"], ours, tracks)) is None:
            return None

        imported = tables["imported"].filter(ours)
        staying = self._staying.select(pl.all().gather(pl.Series(entries.found).replace(-1, None)))
        plays = staying.fill_null(0) + count_plays(imported, staying.height)
        uses = renumbered(tables["uses"].with_columns(plays), "track", tracks.own)
        old_uses = renumbered(self["uses"], "track", tracks.earlier)
        imported = renumbered(imported, "entries", entries.own)
        leaving = renumbered(self._change.leaving, "entries", entries.earlier)
        return {
            "sources": self._sources_in_use(),
            "entries": entries.patch,
            "imported": self._replaced("imported", self._change.gone, leaving, imported),
            "uses": self._patch("uses", old_uses, uses, entries.found),
            "tracks": tracks.patch,
            "playlists": playlists,
            "owners": stacked(self["owners"], owners(imported)).unique().sort("owner"),
            "aliases": self._placed("aliases", tables["aliases"], "alias").patch,
            "external": self._placed("external", tables["external"], "external_id").patch,
            "former": tables["former"],
        }

    def _stand_ins(self) -> pl.DataFrame:
        """A shared playlist and a private one, of the entries that others go on playing."""
        entry = pl.int_range(pl.len(), dtype=pl.Int32)
        lists = [
            self._staying.select(
                source=pl.lit(_OTHERS),
                playlist=pl.lit(_OTHERS + count),
                playlist_private=pl.lit(private, pl.String),
                entries=entry.filter(pl.col(count) > 0).implode(),
            )
            for count, private in (("shared", None), ("plays", "yes"))
        ]
        return pl.concat(lists).filter(pl.col("entries").list.len() > 0)

    def _placed(self, name: str, new: pl.DataFrame, key: str | None = None) -> _Placed:
        """Rows are told apart by a `key`, or else by all that they say."""
        old = self[name]
        both = stacked(old, new)
        found = number_rows(both.select(key) if key else both.drop(LINKS, strict=False))[0]
        found = np.where(found < old.height, found, -1)[old.height :]
        patch = self._patch(name, old, new, found)
        earlier = patch.numbers(self._whole.height(name))
        own = np.append(earlier[self._rows[name]], -1)[found]
        own[found < 0] = patch.now[patch.was < 0]
        return _Placed(patch, found, own, earlier)

    def _patch(self, name: str, old: pl.DataFrame, new: pl.DataFrame, found: Array) -> Patch:
        """Each `new` row is `found` among the `old` ones, or else is added."""
        rows, same = self._rows[name], number_rows(stacked(old, new))[0]
        differs = (found < 0) | (same[old.height :] != same[found])
        new, was = new.filter(differs), np.append(rows, -1)[found[differs]]
        places = np.where(was < 0, self._whole.height(name), was)
        if name == "aliases":  # They are kept sorted.
            aliases = self._whole.columns(name, "alias")["alias"]
            places = as_indices(aliases.search_sorted(new["alias"], "left"))
        return Patch.of(new, places, was, np.delete(rows, found[found >= 0]))

    def _keeps_tracks(self, tables: Tables, found: Array) -> bool:
        """Whether each entry that stays is still of the track that it was."""
        was = self._whole.columns("tracks", "track_id")["track_id"].gather(self["uses"]["track"])
        now = tables["tracks"]["track_id"].gather(tables["uses"]["track"])
        return now.filter(found >= 0).equals(was.gather(found[found >= 0]))

    def _playlists(self, new: pl.DataFrame, ours: pl.Expr, tracks: _Placed) -> Patch | None:
        """None if a playlist of another source has become a copy, or has ceased to be one."""
        keys, is_album = ["source", "playlist"], pl.col("source").is_null()
        names = stacked(self._change.leaving, self._change.namesakes)["playlist"].implode()
        listed = self._whole.columns("playlists", *keys).with_row_index("row")
        listed = listed.filter(pl.col("playlist").is_in(names) | is_album)
        was, now = (
            rows.select(keys).join(self._change.namesakes, keys, "semi", maintain_order="left")
            for rows in (listed, new)
        )
        if not was.equals(now):
            return None
        gone = as_indices(listed.join(was, keys, "anti", maintain_order="left")["row"])
        old = renumbered(self._whole.rows("playlists", gone), "tracks", tracks.earlier)
        new = renumbered(new.filter(ours | is_album), "tracks", tracks.own)
        return self._replaced("playlists", gone, old, new)

    def _replaced(self, name: str, rows: Indices, old: pl.DataFrame, new: pl.DataFrame) -> Patch:
        """Playlists stand in the order of their sources, and albums, which have none, last."""
        both = stacked(old, new)
        if both.head(old.height).equals(both.slice(old.height)):
            return Patch.of(new.clear(), _NONE, _NONE, _NONE)

        def turns(sources: pl.Series) -> Array:
            order, last = self._sources["source"], self._sources.height
            return sources.replace_strict(order, range(last), default=last).to_numpy()

        runs = self._whole.columns(name, "source")["source"].rle().struct.unnest()
        starts = np.append(0, runs["len"].cast(pl.Int64).cum_sum())
        places = starts[turns(runs["value"]).searchsorted(turns(new["source"]))]
        return Patch.of(new, places, np.full(new.height, -1), rows)

    def _sources_in_use(self) -> pl.DataFrame:
        earlier = self._whole.columns("imported", "source")["source"]
        users = (
            earlier.clone().scatter(self._change.gone, None),
            self._change.added.sources["source"],
            self._whole["holdings"]["source"],
        )
        used = pl.concat(sources.rle().struct.field("value") for sources in users)
        return self._sources.filter(pl.col("source").is_in(used.implode()))
