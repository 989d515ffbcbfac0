"""The few rows in which a table differs from an earlier one."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl

from segue.catalog.tables import as_indices
from segue.core.arrays import Array, Indices

_WAS, _NOW = "#was", "#now"
_MOST_SLICES = 100


@dataclass(frozen=True)
class Patch:
    """The earlier table's other rows keep their order, in the places that these leave free."""

    rows: pl.DataFrame
    was: Indices
    """The earlier row that each takes the place of; -1 for a new one."""
    now: Indices
    """Each one's number in the later table; -1 where the earlier row is just gone."""

    @classmethod
    def of(cls, rows: pl.DataFrame, places: Array, was: Array, gone: Array) -> Self:
        """Each of the `rows` goes before the earlier row at its place, or replaces what it `was`.

        Rows for one place keep their order.
        """
        hidden = np.sort(np.concatenate([was[was >= 0], gone]))
        turns = np.argsort(np.argsort(places, kind="stable"))
        now = places - hidden.searchsorted(places) + turns
        return cls(
            pl.concat([rows, rows.clear(len(gone))]) if len(gone) else rows,
            np.concatenate([was, gone]).astype(np.int32),
            np.concatenate([now, np.full(len(gone), -1)]).astype(np.int32),
        )

    @classmethod
    def from_frame(cls, frame: pl.DataFrame) -> Self:
        return cls(frame.drop(_WAS, _NOW), as_indices(frame[_WAS]), as_indices(frame[_NOW]))

    def to_frame(self) -> pl.DataFrame:
        return pl.DataFrame({_WAS: self.was, _NOW: self.now}).hstack(self.rows)

    def __len__(self) -> int:
        return len(self.was)

    @property
    def growth(self) -> int:
        return int((self.now >= 0).sum() - (self.was >= 0).sum())

    def only(self, columns: list[str]) -> "Patch":
        wanted = pl.selectors.by_name(columns, require_all=False)
        return replace(self, rows=self.rows.with_row_index("#").select("#", wanted))

    def origins(self, height: int) -> Indices:
        """For each later row, its number among the `height` earlier rows followed by `rows`."""
        kept = np.ones(height, bool)
        kept[self.was[self.was >= 0]] = False
        own = np.flatnonzero(self.now >= 0)
        origins = np.full(np.count_nonzero(kept) + len(own), -1, np.int32)
        origins[self.now[own]] = height + own
        origins[origins < 0] = np.flatnonzero(kept)
        return origins

    def numbers(self, height: int) -> Indices:
        """The later number of each earlier row, or -1."""
        origins = self.origins(height)
        numbers = np.empty(height + len(self), np.int32)
        numbers[origins] = np.arange(len(origins), dtype=np.int32)
        numbers[self.was[self.was >= 0]] = self.now[self.was >= 0]
        return numbers[:height]

    def applied_to(self, earlier: pl.DataFrame) -> pl.DataFrame:
        both, origins = stacked(earlier, self.rows), self.origins(earlier.height)
        starts = np.flatnonzero(np.diff(origins, prepend=-2) != 1).tolist()
        if not 0 < len(starts) <= _MOST_SLICES:
            return both[origins]
        # Slices copy nothing, which counts in a column of millions of plays.
        runs = pairwise([*starts, len(origins)])
        return pl.concat(both.slice(int(origins[start]), stop - start) for start, stop in runs)

    def then(self, later: "Patch", height: int) -> "Patch":
        """One patch for what this one and the `later` do to a table of this `height`."""
        origins = self.origins(height)
        # The index -1, which stands for no row, meets the -1 that is appended.
        firsts = np.append(np.concatenate([np.arange(height), self.was])[origins], -1)
        numbers = np.append(later.numbers(len(origins)), -1)
        was = np.concatenate([self.was, firsts[later.was]]).astype(np.int32)
        now = np.concatenate([numbers[self.now], later.now]).astype(np.int32)
        outdated = (self.now >= 0) & np.isin(self.now, later.was)
        kept = np.append(~outdated, np.ones(len(later), bool)) & ((was >= 0) | (now >= 0))
        return Patch(stacked(self.rows, later.rows).filter(kept), was[kept], now[kept])


def stacked(*frames: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(frames, how="diagonal_relaxed", rechunk=False)


def renumbered(frame: pl.DataFrame, name: str, numbers: Array) -> pl.DataFrame:
    """With new `numbers` for those in a column, or in its lists. Below 0 stands for null."""
    if name not in frame or np.array_equal(numbers, np.arange(len(numbers))):
        return frame
    new = pl.Series(numbers, dtype=pl.Int32).replace(-1, None)
    if frame.schema[name] != pl.List:
        return frame.with_columns(new.gather(frame[name]).alias(name))
    each = pl.element().map_batches(new.gather, pl.Int32, is_elementwise=True)
    return frame.with_columns(pl.col(name).list.eval(each))
