"""Graphs that are made a block of rows at a time, so that only the result needs room."""

import sys
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from segue.core import progress
from segue.core.arrays import Offsets, offsets_of
from segue.core.jit import kernel
from segue.core.memory import machine_memory
from segue.core.threads import thread_count
from segue.graph.accumulator import Accumulator, accumulator, add, drain
from segue.graph.graph import EDGE_BYTES, Graph

BLOCK_WORK = 1 << 20
"""Additions to a block: enough to hide the cost of a call, few enough to reuse warm memory."""
SAMPLED_ROWS = 64


class Rows(ABC):
    """A graph that can compute any range of its rows."""

    width: int
    """Targets are below this."""
    work: Offsets
    """The number of additions that the rows before each row take."""

    @abstractmethod
    def block(self, first: int, stop: int, row: Accumulator | None = None) -> Graph:
        """These rows alone, numbered from 0. `row` saves making an accumulator."""

    def most_edges(self, first: int = 0, stop: int | None = None) -> int:
        """An upper bound."""
        return self._capped_work(first, stop, self.width)

    def likely_edges(self) -> int:
        """An estimate, from a few rows that are spread evenly over the work."""
        if self.work[-1] == 0:
            return 0
        marks = np.linspace(0, self.work[-1], SAMPLED_ROWS, endpoint=False)
        rows, times = np.unique(np.searchsorted(self.work, marks, "right") - 1, return_counts=True)
        row, works = accumulator(self.width), np.diff(self.work)[rows]
        edges = [
            # A row with far more work than room is slow to sum and adds little: take it as full.
            self.most_edges(source, source + 1)
            if work > 16 * self.width
            else len(self.block(source, source + 1, row).targets)
            for source, work in zip(rows.tolist(), works, strict=True)
        ]
        return int(np.average(edges / works, weights=times) * self.work[-1])

    def blocks(self, most_threads: int = sys.maxsize) -> Iterator[Graph]:
        """All rows in order, computed on all cores and only a little ahead of their use."""
        ranges = row_ranges(self.work, BLOCK_WORK)
        local = threading.local()

        def equip() -> None:
            local.row = accumulator(self.width)

        threads = min(thread_count(), most_threads)
        pending: deque[Future[Graph]] = deque()
        with (
            progress.task("Summing rows", len(ranges)) as advance,
            ThreadPoolExecutor(threads, initializer=equip) as pool,
        ):
            for number, rows in enumerate(ranges, 1):
                pending.append(pool.submit(lambda rows: self.block(*rows, local.row), rows))
                while len(pending) > (2 * threads if number < len(ranges) else 0):
                    yield pending.popleft().result()
                    advance(1)

    def graph(self) -> Graph:
        if self.work[-1] <= BLOCK_WORK:
            return self.block(0, len(self.work) - 1)
        return stack(self.blocks(), min(self.most_edges(), machine_memory() // EDGE_BYTES))

    def _capped_work(self, first: int, stop: int | None, cap: int) -> int:
        work = self.work[first : None if stop is None else stop + 1]
        return int(np.minimum(np.diff(work), cap).sum())


class Sum(Rows):
    """The sum of graphs that have the same rows."""

    def __init__(self, graphs: Sequence[Graph], width: int) -> None:
        self.graphs = graphs
        self.width = width
        self.work = np.zeros_like(graphs[0].offsets)
        for graph in graphs:
            self.work += graph.offsets

    def block(self, first: int, stop: int, row: Accumulator | None = None) -> Graph:
        blocks = (graph.block(first, stop) for graph in self.graphs)
        terms = stack(blocks, self.work[stop] - self.work[first])
        block = Graph.blank(stop - first, self.most_edges(first, stop))
        _sum_rows(terms, row or accumulator(self.width), block)
        return block.trimmed()


def row_ranges(work: Offsets, share: int) -> list[tuple[int, int]]:
    """Consecutive ranges of rows that each take about `share` of the cumulative `work`."""
    cuts = np.searchsorted(work, np.arange(share, work[-1], share))
    return list(pairwise(np.unique(np.r_[0, cuts, len(work) - 1]).tolist()))


def stack(blocks: Iterable[Graph], most_edges: int) -> Graph:
    """The rows of all the blocks, one after another."""
    targets, weights = np.empty(most_edges, np.int32), np.empty(most_edges, np.float32)
    degrees, edges = [np.empty(0, np.int64)], 0
    for block in blocks:
        stop = edges + len(block.targets)
        targets[edges:stop], weights[edges:stop] = block.targets, block.weights
        degrees.append(np.diff(block.offsets))
        edges = stop
    # Pages that were never written cost nothing, and shrinking in place copies nothing.
    targets.resize(edges, refcheck=False)
    weights.resize(edges, refcheck=False)
    return Graph(offsets_of(np.concatenate(degrees)), targets, weights)


@kernel(allocates=False)
def _sum_rows(terms: Graph, row: Accumulator, block: Graph) -> None:
    """`terms` is several blocks of the same rows, stacked."""
    offsets, targets, weights = terms
    size = len(block.offsets) - 1
    for source in range(size):
        for term in range(source, len(offsets) - 1, size):
            for edge in range(offsets[term], offsets[term + 1]):
                add(row, targets[edge], float(weights[edge]))
        block.offsets[source + 1] = drain(row, block.targets, block.weights, block.offsets[source])
