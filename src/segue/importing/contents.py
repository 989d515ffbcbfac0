"""What has been imported, source by source, before anything is merged.

Keeping this lets the catalog be worked out afresh after each change. So the order of imports does
not matter, and removing a source undoes all that it brought.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from segue.catalog.identity import artist_key, main_credit, title_key
from segue.catalog.linking import LINKS, links_of
from segue.catalog.tables import flattened, nested, number_rows
from segue.core.arrays import Indices
from segue.importing.tables import TABLES, Tables


@dataclass(frozen=True)
class Contents:
    sources: pl.DataFrame
    """In the order of their first import."""
    entries: pl.DataFrame
    """Each different description of a track, oldest first, with its links."""
    imported: pl.DataFrame
    """A row per playlist, with the numbers of its `entries`."""
    holdings: pl.DataFrame
    """A row per track that a source lists outside any playlist. Only audio has a `file`."""

    @classmethod
    def of(cls, tables: Tables) -> Self:
        return cls(*(tables[name] for name in cls.__dataclass_fields__))

    @classmethod
    def empty(cls) -> Self:
        return cls(*(pl.DataFrame(schema=TABLES[name]) for name in cls.__dataclass_fields__))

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
        holdings = self.holdings.with_columns(entry=numbers[held]).filter(
            pl.col("file").is_null() | pl.col("file").is_last_distinct()
        )
        return type(self)(
            sources,
            _trimmed(_linked(self.entries[first[used]]), "entries"),
            _trimmed(imported.sort(place, maintain_order=True), "imported"),
            holdings.sort(place, "file", maintain_order=True),
        )

    def clashes(self) -> pl.DataFrame:
        """Entries whose given id an older entry gives to what is plainly another track.

        Returns their `source`, `track_id`, `title` and the `earlier` title.
        """
        artist, title = artist_key(main_credit(pl.col("artist"))), title_key(pl.col("title"))
        clashing = (
            self.entries.with_row_index("entry")
            .drop_nulls(["track_id", "title"])
            .select(pl.col("entry").cast(pl.Int32), "track_id", "artist", "title", "by_name")
            .filter(pl.col("by_name").n_unique().over("track_id") > 1)
            .with_columns(who=artist, what=title, earlier=pl.col("title").first().over("track_id"))
            .filter(pl.col(key) != pl.col(key).first().over("track_id") for key in ("who", "what"))
        )
        if clashing.is_empty():
            return clashing.with_columns(source=pl.lit(None, pl.String))
        played = self.imported.select("source", entry="entries").explode("entry")
        users = pl.concat([played, self.holdings.select("source", "entry")])
        return clashing.join(users, on="entry", maintain_order="left").unique(
            "source", keep="first"
        )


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
