"""What has been imported, source by source, before anything is merged.

Keeping this lets the catalog be worked out afresh after each change. So the order of imports does
not matter, and removing a source undoes all that it brought.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from segue.catalog.linking import LINKS, links_of
from segue.catalog.tables import column, flattened, nested, number_rows
from segue.core.arrays import Indices
from segue.importing.privacy import owner
from segue.importing.tables import NO_TABLES, TABLES, Tables

_TAGS = ("artist", "title", "album", "album_artist", "duration")


@dataclass(frozen=True)
class Contents:
    sources: pl.DataFrame
    """In the order of their first import."""
    entries: pl.DataFrame
    """Each different description of a track, oldest first, with its links."""
    imported: pl.DataFrame
    """A row per playlist, with the numbers of its `entries`."""
    holdings: pl.DataFrame
    """A row per track that a source lists outside any playlist. Only audio has a `file`.

    Catalogs come last, in the order of their latest import.
    """

    @classmethod
    def of(cls, tables: Tables) -> Self:
        return cls(*(tables[name] for name in cls.__dataclass_fields__))

    @classmethod
    def empty(cls) -> Self:
        return cls.of(NO_TABLES)

    def without(self, sources: pl.Series, keep_files: pl.Series | None = None) -> Self:
        """With no playlist or holding of these sources. The sources keep their places."""
        gone = pl.col("source").is_in(sources.implode())
        kept = pl.lit(False) if keep_files is None else pl.col("file").is_in(keep_files.implode())
        holdings = self.holdings.filter(~gone | kept.fill_null(False))
        return replace(self, imported=self.imported.filter(~gone), holdings=holdings)

    def plus(self, *others: Self) -> Self:
        parts = [self, *others]
        starts = np.cumsum([0, *(part.entries.height for part in parts[:-1])]).tolist()
        shifted = list(zip(parts, starts, strict=True))
        return type(self)(
            _stacked([part.sources for part in parts]),
            _stacked([part.entries for part in parts]),
            _stacked([p.imported.with_columns(pl.col("entries") + start) for p, start in shifted]),
            _stacked([p.holdings.with_columns(pl.col("entry") + start) for p, start in shifted]),
        )

    def settled(self) -> Self:
        """In the one form that these contents have, so that importing a file again changes no byte.

        Equal entries become one, unused ones go, and each has its links.
        """
        offsets, plays = flattened(self.imported["entries"])
        held = self.holdings["entry"].to_numpy()
        same, first = number_rows(self.entries.drop(LINKS, strict=False))
        used = np.zeros(len(first), bool)
        used[same[plays]] = used[same[held]] = True
        numbers: Indices = (np.cumsum(used, dtype=np.int32) - 1)[same]

        present = pl.concat([self.imported["source"], self.holdings["source"]]).unique().implode()
        sources = (
            self.sources.filter(pl.col("source").is_in(present))
            .group_by("source", maintain_order=True)
            .last()
        )
        place = pl.col("source").replace_strict(sources["source"], range(sources.height))
        imported = self.imported.with_columns(entries=nested(offsets, numbers[plays]))
        last = sources.height + pl.col("source").rle_id()
        holdings = (
            self.holdings.with_columns(
                entry=numbers[held], turn=pl.when(self.audible()).then(place).otherwise(last)
            )
            .filter(pl.col("file").is_null() | pl.col("file").is_last_distinct())
            .sort("turn", "file", maintain_order=True)
        )
        return type(self)(
            sources,
            _trimmed(_linked(self.entries[first[used]]), "entries"),
            _trimmed(imported.sort(place, maintain_order=True), "imported"),
            holdings.drop("turn"),
        )

    def equals(self, other: Self) -> bool:
        """Whatever the order of their columns."""
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return all(
            a.select(sorted(a.columns)).equals(b.select(sorted(b.columns))) for a, b in pairs
        )

    def files(self) -> pl.DataFrame:
        """The holdings that are audio files, with their tags."""
        files = self.holdings.select(*TABLES["holdings"]).drop_nulls("file")
        texts = (column(self.entries, name) for name in _TAGS)
        return files.hstack(self.entries.select(texts)[files["entry"]])

    def audible(self) -> pl.Series:
        """Whether each holding is a file or a server's track, and not a row of a catalog."""
        ids = self.entries.select(column(self.entries, "external_id"))[self.holdings["entry"]]
        service, source = (pl.col(c).str.extract("^([^:]+)") for c in ("external_id", "source"))
        audible = pl.col("file").is_not_null() | (service == source).fill_null(False)
        return self.holdings.hstack(ids).select(audible).to_series()

    def users(self, entries: pl.Series) -> pl.DataFrame:
        """Each `source` that has one of these entries, and that `entry`."""
        if entries.is_empty():
            return self.holdings.select("source", "entry").clear()
        offsets, plays = flattened(self.imported["entries"])
        places = np.flatnonzero(np.isin(plays, entries.to_numpy()))
        sources = self.imported["source"].gather(offsets.searchsorted(places, "right") - 1)
        held = self.holdings.filter(pl.col("entry").is_in(entries.implode()))
        played = pl.DataFrame({"source": sources, "entry": plays[places]})
        return pl.concat([held.select("source", "entry"), played]).unique(maintain_order=True)


def count_plays(imported: pl.DataFrame, size: int) -> pl.DataFrame:
    """Each entry's `plays` in these playlists, and those in `shared` ones."""

    def counts(playlists: pl.DataFrame) -> Indices:
        return np.bincount(flattened(playlists["entries"])[1], minlength=size).astype(np.int32)

    plays, private = counts(imported), counts(imported.filter(owner(imported).is_not_null()))
    return pl.DataFrame({"plays": plays, "shared": plays - private})


def _linked(entries: pl.DataFrame) -> pl.DataFrame:
    """Work out the links of the new entries, which come last."""
    linked = entries["by_name"].is_not_null().arg_true()
    done = linked[-1] + 1 if len(linked) else 0
    new = entries.slice(done).drop(LINKS, strict=False)
    return _stacked([entries.head(done), new.hstack(links_of(new))]) if new.height else entries


def _stacked(frames: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames, how="diagonal_relaxed", rechunk=True)


def _trimmed(frame: pl.DataFrame, table: str) -> pl.DataFrame:
    """The table's own columns, then the others that have any value, by name."""
    others = [c.name for c in frame if c.name not in TABLES[table] and c.null_count() < len(c)]
    return frame.select(*TABLES[table], *sorted(others))
