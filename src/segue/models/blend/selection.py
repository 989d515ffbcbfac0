"""Picking the largest few of many weights, inside kernels."""

import numpy as np

from segue.core.arrays import Array, Weights
from segue.core.jit import kernel

entry = kernel(_nrt=False, fastmath=True)
"""The blend's kernels allocate nothing, so they can do without reference counts."""
step = kernel(_nrt=False, fastmath=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""For those that only other kernels call. Leaving out the wrappers halves the time to compile."""

BINS = 1024
BIN_SHIFT = 18
"""Dropping this many bits of a float leaves 32 bins to each doubling."""


@step
def strongest(weights: Weights, n: int, bins: Array, chosen: Array) -> int:
    """Put the places of up to `n` large positive weights in `chosen`, ascending; say how many.

    None that is left out is more than 3% above one that is kept. `chosen` has room for `n + 1`.
    """
    bits = weights.view(np.int32)
    top = np.int32(0)
    for i in range(len(bits)):
        top = max(top, bits[i])
    for i in range(BINS):
        bins[i] = 0
    for i in range(len(bits)):
        bins[np.uint32(min((top - bits[i]) >> BIN_SHIFT, BINS - 1))] += 1
    last, room = 0, n + 0
    while last < BINS - 1 and bins[last] < room:
        room -= bins[last]
        last += 1
    sure = top - (last << BIN_SHIFT)
    floor = max(sure - (1 << BIN_SHIFT), 0) if last < BINS - 1 else 0
    count = 0
    for i in range(len(bits)):
        chosen[np.uint32(count)] = i
        borderline = (bits[i] > floor) & (bits[i] <= sure) & (room > 0)
        room -= borderline
        count += borderline | (bits[i] > max(sure, 0))
    return count


@step
def sort_by(weights: Weights, places: Array) -> None:
    """Order a few places by falling weight."""
    for i in range(1, len(places)):
        place, j = places[i], i
        while j and weights[places[np.uint32(j - 1)]] < weights[place]:
            places[np.uint32(j)] = places[np.uint32(j - 1)]
            j -= 1
        places[np.uint32(j)] = place
