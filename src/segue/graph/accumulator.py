"""Sum one row of a graph at a time, and read it out in order without sorting.

Sums go in a dense array. Three tiers of bitmaps mark which are in use: a bit for each sum, a bit
for each word of those, and again. Reading a row out costs about as much as it has edges.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.core.arrays import Floats, Indices, Weights
from segue.core.jit import kernel, lowest_bit

FAINTEST = float(np.finfo(np.float32).tiny)
"""Weights are held at or above this, so that an edge never rounds to nothing."""


class Accumulator(NamedTuple):
    sums: Floats
    fine: NDArray[np.int64]
    middle: NDArray[np.int64]
    coarse: NDArray[np.int64]


def accumulator(width: int) -> Accumulator:
    """An empty one for targets below `width`. Each thread needs its own."""
    tiers = (np.zeros((width >> shift) + 1, np.int64) for shift in (6, 12, 18))
    return Accumulator(np.zeros(width), *tiers)


@kernel(allocates=False, inner=True)
def add(row: Accumulator, target: int, weight: float) -> None:
    # Unsigned indices spare numba's check for negative ones.
    row.sums[np.uint32(target)] += weight
    row.fine[np.uint32(target >> 6)] |= 1 << (target & 63)
    row.middle[np.uint32(target >> 12)] |= 1 << (target >> 6 & 63)
    row.coarse[np.uint32(target >> 18)] |= 1 << (target >> 12 & 63)


@kernel(allocates=False, inner=True)
def drain(row: Accumulator, targets: Indices, weights: Weights, edge: int) -> int:
    """Write the row from place `edge` on, empty it, and return the next free place."""
    sums, fine, middle, coarse = row
    first = edge
    for c in range(len(coarse)):
        coarse_word, coarse[c] = coarse[c], 0
        while coarse_word:
            m = np.uint32(c << 6 | lowest_bit(coarse_word))
            coarse_word &= coarse_word - 1
            middle_word, middle[m] = middle[m], 0
            while middle_word:
                f = np.uint32(m << 6 | lowest_bit(middle_word))
                middle_word &= middle_word - 1
                fine_word, fine[f] = fine[f], 0
                while fine_word:
                    targets[np.uint64(edge)] = f << 6 | lowest_bit(fine_word)
                    fine_word &= fine_word - 1
                    edge += 1
    for place in range(first, edge):
        target = np.uint32(targets[np.uint64(place)])
        weights[np.uint64(place)] = max(sums[target], FAINTEST)
        sums[target] = 0
    return edge
