"""The similarity graph of few values, such as genres, summed in one pass over the plays."""

import numpy as np

from segue.core.arrays import Array, Floats, Indices, Offsets, Weights, offsets_of
from segue.core.jit import kernel
from segue.graph.accumulator import FAINTEST, Accumulator
from segue.graph.graph import Graph
from segue.graph.rows import Rows

MOST_VALUES = 512
"""The sums for all their pairs still fit in a processor's cache."""
PLAYS_FOR_A_CELL = 64


def is_dense(size: int, plays: int) -> bool:
    return size <= MOST_VALUES and size * size * PLAYS_FOR_A_CELL <= plays


class DensePairs(Rows):
    """The same graph as forward `Pairs`, to the last bit, without sorting the plays by value."""

    def __init__(
        self,
        offsets: Offsets,
        plays: Indices,
        weights: Weights,
        codes: Indices,
        size: int,
        gaps: Floats,
    ) -> None:
        # Adding even a weight of zero clears the sign, which so marks the pairs that never occur.
        sums = np.full((size, size), -0.0)
        _sum_cells(offsets, codes.astype(np.uint16)[plays], weights, gaps, sums)
        met = ~np.signbit(sums)
        self.width, self.work = size, offsets_of(met.sum(axis=1))
        targets, heavy = met.nonzero()[1], np.maximum(sums[met], FAINTEST)
        self._graph = Graph(self.work, targets.astype(np.int32), heavy.astype(np.float32))

    def block(self, first: int, stop: int, row: Accumulator | None = None) -> Graph:
        offsets, targets, weights = self._graph.block(first, stop)
        return Graph(offsets, targets.copy(), weights.copy())  # A block is its taker's to change.


@kernel(allocates=False)
def _sum_cells(
    offsets: Offsets, values: Array, weights: Weights, gaps: Floats, sums: Floats
) -> None:
    for playlist in range(len(weights)):
        share, stop = float(weights[playlist]), offsets[playlist + 1]
        for play in range(offsets[playlist], stop if share > 0 else 0):
            row, later = sums[values[play]], values[play + 1 : stop]
            for gap in range(min(len(gaps), len(later))):
                row[later[gap]] += share * gaps[gap]
