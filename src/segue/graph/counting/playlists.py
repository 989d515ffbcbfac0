"""What a model counts its graphs from, whether the playlists are in memory, on disk or afar.

Every graph is a sum over playlists, so it is also a sum over parts of the corpus. A model says
what to count in one part, and a subclass of `Playlists` decides where the parts are summed.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.core.arrays import Floats, Indices, Offsets, Weights
from segue.core.errors import InputError
from segue.core.jit import kernel
from segue.core.memory import show_bytes, usable_memory
from segue.core.threads import in_threads
from segue.corpus.corpus import Corpus
from segue.graph.decay import DEFAULT_DECAY, DEFAULT_HORIZON, Decay, gap_weights
from segue.graph.dense import DensePairs, is_dense
from segue.graph.graph import EDGE_BYTES, Graph
from segue.graph.pruning import Pruned
from segue.graph.rows import Rows
from segue.graph.similarity import Direction, Pairs


class Part(NamedTuple):
    """Consecutive whole playlists."""

    offsets: Offsets
    plays: Indices
    weights: Weights
    first: int
    """The number of its first playlist in the whole corpus."""

    def add_play_counts(self, counts: Floats) -> None:
        _count_plays(self.offsets, self.plays, self.weights, counts)


Coding: TypeAlias = tuple[Indices, int]
"""Each track's value, and the number of values."""
Tally: TypeAlias = Callable[[Part], Graph]
RowsOf: TypeAlias = Callable[[Part], Rows]
Counting: TypeAlias = tuple[RowsOf, int, int | None]


class Playlists(ABC):
    catalog: Catalog
    """With genres voted from all the playlists."""
    offsets: Offsets
    play_counts: Floats
    """Of each track, with the playlists' weights applied."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def plays(self) -> int:
        return int(self.offsets[-1])

    def similarities(
        self,
        codings: Sequence[Coding],
        decay: Decay = DEFAULT_DECAY,
        horizon: int | None = DEFAULT_HORIZON,
        direction: Direction = "forward",
        keep: int | None = None,
    ) -> list[Graph]:
        """A graph for each coding, all refused before any is built if they cannot fit together.

        With `keep`, only so many of each row's edges.
        """
        lengths = np.diff(self.offsets)
        gaps = gap_weights(decay, horizon, int(lengths.max(initial=0)))
        pairings = [partial(_pairs, codes, size, gaps, direction) for codes, size in codings]
        reach = np.minimum(lengths, len(gaps)).astype(np.float64)
        pairs = reach * (lengths - (reach + 1) / 2) * (2 if direction == "both" else 1)
        most_edges = sum(min(pairs.sum(), size * min(size, keep or size)) for _, size in codings)
        if reason := self._lack_of_room(pairings, pairs, most_edges, keep):
            raise InputError(f"with horizon={horizon}, {reason}")
        jobs = [(of, size, keep) for of, (_, size) in zip(pairings, codings, strict=True)]
        return self._sum_each(jobs)

    @abstractmethod
    def total(self, tally: Tally, width: int) -> Graph:
        """The sum of `tally` over the parts, with targets below `width`."""

    @abstractmethod
    def column(self, name: str) -> pl.Series:
        """One of the playlists' columns; all null if they lack it."""

    @abstractmethod
    def sequences(self) -> tuple[Offsets, Indices]:
        """All the playlists as one ragged array, which may be a mapped file."""

    @abstractmethod
    def select(self, playlists: Offsets) -> Corpus:
        """The playlists with these ascending numbers, in memory."""

    def sample(self, max_plays: int, rng: np.random.Generator) -> Corpus:
        """Random whole playlists with at most `max_plays` in all, but at least one."""
        order = rng.permutation(len(self))
        count = np.searchsorted(np.cumsum(np.diff(self.offsets)[order]), max_plays, "right")
        return self.select(np.sort(order[: max(count, 1)]))

    def _sum_each(self, jobs: Sequence[Counting]) -> list[Graph]:
        return [self._sum(*job) for job in jobs]

    @abstractmethod
    def _sum(self, rows_of: RowsOf, width: int, keep: int | None) -> Graph: ...

    @abstractmethod
    def _lack_of_room(
        self, pairings: Sequence[RowsOf], pairs: Floats, most_edges: float, keep: int | None
    ) -> str | None:
        """Why these graphs cannot be built, if so. `pairs` counts those of each playlist."""


class InMemory(Playlists):
    """One part, whose graphs stay in memory."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self.catalog, self.offsets = corpus, corpus.catalog, corpus.offsets
        self.part = Part(
            np.require(corpus.offsets, np.int64, ["C", "W"]),
            np.require(corpus.plays, np.int32, ["C", "W"]),
            np.require(corpus.weights, np.float32, ["C", "W"]),
            first=0,
        )
        if (self.part.weights == 1).all():
            self.play_counts = corpus.play_counts.astype(np.float64)
        else:
            self.play_counts = np.zeros(len(self.catalog))
            self.part.add_play_counts(self.play_counts)

    def total(self, tally: Tally, width: int) -> Graph:
        return tally(self.part)

    def column(self, name: str) -> pl.Series:
        absent = pl.Series(name).extend_constant(None, len(self))
        return self.corpus.playlists.get_column(name, default=absent)

    def sequences(self) -> tuple[Offsets, Indices]:
        return self.part.offsets, self.part.plays

    def select(self, playlists: Offsets) -> Corpus:
        return self.corpus if len(playlists) == len(self) else self.corpus.select(playlists)

    def _sum_each(self, jobs: Sequence[Counting]) -> list[Graph]:
        # Side by side, so that no core idles while one graph's places are being sorted.
        return in_threads(lambda job: self._sum(*job), jobs)

    def _sum(self, rows_of: RowsOf, width: int, keep: int | None) -> Graph:
        return pruned(rows_of(self.part), keep).graph()

    def _lack_of_room(
        self, pairings: Sequence[RowsOf], pairs: Floats, most_edges: float, keep: int | None
    ) -> str | None:
        room = usable_memory()
        if most_edges * EDGE_BYTES <= room:
            return None
        need = EDGE_BYTES * sum(pruned(p(self.part), keep).likely_edges() for p in pairings)
        if need <= room:
            return None
        return (
            f"the graphs need about {show_bytes(need)} of memory and {show_bytes(room)} is usable; "
            "set a lower horizon, or build them on disk with `segue fit --memory`"
        )


def pruned(rows: Rows, keep: int | None) -> Rows:
    return rows if keep is None else Pruned(rows, keep)


def _pairs(codes: Indices, size: int, gaps: Floats, direction: Direction, part: Part) -> Rows:
    if direction == "forward" and is_dense(size, len(part.plays)):
        return DensePairs(part.offsets, part.plays, part.weights, codes, size, gaps)
    return Pairs(part.offsets, part.plays, part.weights, codes, size, gaps, direction)


@kernel(allocates=False)
def _count_plays(offsets: Offsets, plays: Indices, weights: Weights, counts: Floats) -> None:
    for playlist in range(len(weights)):
        for play in range(offsets[playlist], offsets[playlist + 1]):
            counts[plays[play]] += weights[playlist]
