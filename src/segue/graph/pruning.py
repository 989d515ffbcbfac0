"""Keep only the heaviest edges of each row."""

import numpy as np

from segue.core.arrays import Indices
from segue.core.jit import kernel
from segue.graph.accumulator import Accumulator
from segue.graph.graph import Graph
from segue.graph.rows import Rows


class Pruned(Rows):
    """Each row's `keep` heaviest edges. Ties go to the lower target."""

    def __init__(self, rows: Rows, keep: int) -> None:
        self.rows, self.keep = rows, keep
        self.width, self.work = rows.width, rows.work

    def most_edges(self, first: int = 0, stop: int | None = None) -> int:
        return self._capped_work(first, stop, min(self.width, self.keep))

    def block(self, first: int, stop: int, row: Accumulator | None = None) -> Graph:
        block = self.rows.block(first, stop, row)
        _prune(block, block.weights.view(np.int32), self.keep)
        return block.trimmed()


@kernel(allocates=False)
def _prune(graph: Graph, keys: Indices, keep: int) -> None:
    """In place. `keys` are the bits of the weights, which order as positive floats do."""
    offsets, targets, weights = graph
    start = kept = 0
    for source in range(len(offsets) - 1):
        stop = offsets[source + 1]
        bar, ties = 0, keep
        if stop - start > keep:
            for bit in range(30, -1, -1):
                if _count_from(keys[start:stop], bar | 1 << bit) >= keep:
                    bar |= 1 << bit
            ties -= _count_from(keys[start:stop], bar + 1)
        for edge in range(start, stop):
            if keys[edge] > bar or (keys[edge] == bar and ties > 0):
                ties -= keys[edge] == bar
                targets[kept], weights[kept] = targets[edge], weights[edge]
                kept += 1
        offsets[source + 1], start = kept, stop


@kernel(allocates=False, inner=True)
def _count_from(keys: Indices, bar: int) -> int:
    count = 0
    for place in range(len(keys)):
        count += keys[place] >= np.int32(bar)
    return count
