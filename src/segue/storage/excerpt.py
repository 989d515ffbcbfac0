"""The part of a large library that a change of a few playlists can affect.

It is a small library in its own right, so the code that works out a whole one works out this one
too. What comes out differently is then stored as patches.
"""

import numpy as np
import polars as pl

from segue.catalog.linking import LINKS
from segue.catalog.tables import as_indices, number_rows
from segue.core.arrays import Array, Indices
from segue.importing.contents import Contents, count_plays
from segue.importing.privacy import owners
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


def excerpt_of(whole: Snapshot, gone: Indices, added: Contents) -> "Excerpt | None":
    """For playlists that are `added`, and rows of `imported` that are `gone`; None if too many."""
    if len(gone) > MOST_PLAYS:
        return None
    leaving = whole.rows("imported", gone)
    # A private playlist must leave no trace, and a patch would only hide it.
    if leaving["entries"].list.len().sum() > MOST_PLAYS or not owners(leaving).is_empty():
        return None
    # One of the same name may be a copy.
    names = pl.concat([leaving["playlist"], added.imported["playlist"]]).implode()
    alike = whole.columns("imported", "playlist")["playlist"].is_in(names).arg_true()
    namesakes = whole.rows("imported", np.setdiff1d(alike, gone))
    played = stacked(leaving, namesakes)["entries"].explode().drop_nulls()
    reach = Reach(whole, as_indices(played), added.entries)
    if len(reach.entries) > MOST_ENTRIES * whole.height("entries"):
        return None
    return Excerpt(whole, reach, gone, leaving, namesakes)


class Excerpt:
    """Gives its tables by name, already without the playlists that are gone."""

    def __init__(
        self,
        whole: Snapshot,
        reach: Reach,
        gone: Indices,
        leaving: pl.DataFrame,
        namesakes: pl.DataFrame,
    ) -> None:
        self._whole, self._reach, self._gone = whole, reach, gone
        self._leaving, self._namesakes = leaving, namesakes
        numbers = np.full(whole.height("entries"), -1, np.int32)
        numbers[reach.entries] = np.arange(len(reach.entries))

        self._uses = whole.rows("uses", reach.entries)
        left = count_plays(renumbered(leaving, "entries", numbers), len(reach.entries))
        self._staying = self._uses.select(left.columns) - left
        holdings = renumbered(whole["holdings"], "entry", numbers).drop_nulls("entry")
        others = pl.DataFrame({"source": [_OTHERS]})
        self._tables = {
            "sources": stacked(whole["sources"], others),
            "imported": stacked(renumbered(namesakes, "entries", numbers), self._stand_ins()),
            "holdings": holdings,
            **{name: whole.rows(name, rows) for name, rows in reach.rows.items()},
        }

    def __getitem__(self, name: str) -> pl.DataFrame:
        return self._tables[name] if name in self._tables else self._whole[name]

    def changes(self, tables: dict[str, pl.DataFrame], sources: pl.Series) -> Changes | None:
        """What the library needs to have these `tables` here. `sources` are those that were added.

        None if other playlists are affected, as when two tracks turn out to be one.
        """
        ours = pl.col("source").is_in(sources.implode())
        entries, entry_numbers, found = self._placed("entries", tables["entries"])
        tracks, track_numbers, _ = self._placed("tracks", tables["tracks"], "track_id")

        uses = renumbered(tables["uses"], "track", track_numbers)
        old_uses = renumbered(self._uses, "track", tracks.numbers(self._whole.height("tracks")))
        # No track is one thing, and a track that is gone another.
        was = (
            old_uses["track"]
            .fill_null(-1)
            .zip_with(self._uses["track"].is_not_null(), self._uses["track"])
        )
        if not uses["track"].filter(found >= 0).equals(was.gather(found[found >= 0])):
            return None
        if (playlists := self._playlists(tables, sources, tracks, track_numbers)) is None:
            return None

        imported = tables["imported"].filter(ours)
        staying = self._staying.select(pl.all().gather(pl.Series(found).replace(-1, None)))
        uses = uses.with_columns(staying.fill_null(0) + count_plays(imported, len(found)))
        imported = renumbered(imported, "entries", entry_numbers)
        leaving = renumbered(
            self._leaving, "entries", entries.numbers(self._whole.height("entries"))
        )
        listing = self._listing(tables, sources)
        return {
            "sources": self._present(listing, imported),
            "entries": entries,
            "imported": self._replaced("imported", listing, self._gone, leaving, imported),
            "uses": self._patch("uses", self._reach.entries, old_uses, uses, found),
            "tracks": tracks,
            "playlists": playlists,
            "owners": stacked(self["owners"], owners(imported)).unique().sort("owner"),
            "aliases": self._placed("aliases", tables["aliases"], "alias")[0],
            "external": self._placed("external", tables["external"], "external_id")[0],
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

    def _placed(
        self, name: str, new: pl.DataFrame, key: str | None = None
    ) -> tuple[Patch, Array, Array]:
        """The patch for a table's `new` rows, their numbers, and the excerpt's row that each was.

        Rows are told apart by a `key`, or else by all that they say.
        """
        old, height = self[name], self._whole.height(name)
        rows = self._reach.rows[name]
        both = stacked(old, new)
        found = number_rows(both.select(key) if key else both.drop(LINKS, strict=False))[0]
        found = np.where(found < old.height, found, -1)[old.height :]
        patch = self._patch(name, rows, old, new, found)
        numbers = np.append(patch.numbers(height)[rows], -1)[found]
        numbers[found < 0] = patch.now[patch.was < 0]
        return patch, numbers, found

    def _patch(
        self, name: str, rows: Indices, old: pl.DataFrame, new: pl.DataFrame, found: Array
    ) -> Patch:
        """The table's `rows` were `old`. Each `new` row is `found` among them, or else added."""
        same = number_rows(stacked(old, new))[0]
        differs = (found < 0) | (same[old.height :] != same[found])
        new, was = new.filter(differs), np.append(rows, -1)[found[differs]]
        places = np.where(was < 0, self._whole.height(name), was)
        if name == "aliases":  # They are kept sorted.
            aliases = self._whole.columns(name, "alias")["alias"]
            places = as_indices(aliases.search_sorted(new["alias"], "left"))
        return Patch.of(new, places, was, np.delete(rows, found[found >= 0]))

    def _playlists(
        self, tables: dict[str, pl.DataFrame], sources: pl.Series, tracks: Patch, numbers: Array
    ) -> Patch | None:
        """None if a playlist of another source has become a copy, or has ceased to be one."""
        keys = ["source", "playlist"]
        listed = self._whole.columns("playlists", *keys).with_row_index("row")
        names = stacked(self._leaving, self._namesakes)["playlist"].implode()
        listed = listed.filter(pl.col("playlist").is_in(names) | pl.col("source").is_null())
        new = renumbered(tables["playlists"], "tracks", numbers)
        was, now = (
            rows.join(self._namesakes, on=keys, how="semi", maintain_order="left").select(keys)
            for rows in (listed, new)
        )
        if not was.equals(now):
            return None
        gone = as_indices(listed.join(was, on=keys, how="anti", maintain_order="left")["row"])
        old = self._whole.rows("playlists", gone)
        old = renumbered(old, "tracks", tracks.numbers(self._whole.height("tracks")))
        new = new.filter(pl.col("source").is_in(sources.implode()) | pl.col("source").is_null())
        return self._replaced("playlists", self._listing(tables, sources), gone, old, new)

    def _replaced(
        self, name: str, listing: pl.DataFrame, rows: Indices, old: pl.DataFrame, new: pl.DataFrame
    ) -> Patch:
        """Playlists stand in the order of their sources, and albums, which have none, last."""
        both = stacked(old, new)
        if both.head(old.height).equals(both.slice(old.height)):
            return Patch.of(new.clear(), _NONE, _NONE, _NONE)

        def turns(sources: pl.Series) -> Array:
            order, last = listing["source"], listing.height
            return sources.replace_strict(order, range(last), default=last).to_numpy()

        runs = self._whole.columns(name, "source")["source"].rle().struct.unnest()
        starts = np.append(0, runs["len"].cast(pl.Int64).cum_sum())
        places = starts[turns(runs["value"]).searchsorted(turns(new["source"]))]
        return Patch.of(new, places, np.full(new.height, -1), rows)

    def _listing(self, tables: dict[str, pl.DataFrame], sources: pl.Series) -> pl.DataFrame:
        """The library's sources, and then those that are new."""
        added = tables["sources"].filter(pl.col("source").is_in(sources.implode()))
        return stacked(self._whole["sources"], added).group_by("source", maintain_order=True).last()

    def _present(self, listing: pl.DataFrame, added: pl.DataFrame) -> pl.DataFrame:
        """The sources that still give anything."""
        earlier = self._whole.columns("imported", "source")["source"].clone()
        giving = (
            earlier.scatter(self._gone, None),
            added["source"],
            self._whole["holdings"]["source"],
        )
        present = pl.concat(sources.rle().struct.field("value") for sources in giving)
        return listing.filter(pl.col("source").is_in(present.implode()))
