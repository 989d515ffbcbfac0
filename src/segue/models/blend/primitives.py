"""Small loops that the blend's kernels share, written so that they compile to vector code.

Kernels here and in the rest of the blend index with unsigned numbers where it counts, which
spares them numba's test for a negative index.
"""

from typing import Any, TypeAlias

import numpy as np

from segue.core.arrays import Array, Weights
from segue.core.jit import kernel

entry = kernel(allocates=False, fastmath=True)
step = kernel(allocates=False, fastmath=True, inner=True)

Whole: TypeAlias = int | np.integer[Any]
"""Callers cast constants and narrow numbers to `np.int64`, or each would be compiled apart."""

MANTISSA = 23
"""The bits of a positive float, read as an integer, rise by `1 << MANTISSA` at each doubling."""


@step
def strongest(weights: Weights, n: Whole, chosen: Array) -> int:
    """Put the places of up to `n` large positive weights in `chosen`, ascending; say how many.

    None that is left out is more than 2% above one that is kept. `chosen` has room for `n + 1`.
    """
    bits = weights.view(np.int32)
    # Bisect until at most `n` weights are above `bar`, and more are above `bar - gap`.
    bar, gap, above = 1 << 31, 1 << 31, 0
    while gap > 1 << MANTISSA - 6 and above < n:
        gap >>= 1
        trial, count = np.int32(bar - gap), np.int32(0)
        for i in range(len(bits)):
            count = np.int32(count + (bits[i] > trial))
        if count <= n:
            bar, above = int(trial), int(count)
    room, found = n - above, 0
    floor = bar - gap if room else bar
    for i in range(len(bits)):
        if bits[i] > floor:
            borderline = bits[i] <= bar
            chosen[np.uint32(found)] = i
            room -= borderline
            found += room >= 0 or not borderline
    return found


@step
def sort_by(weights: Weights, places: Array, spare: Weights) -> None:
    """Order a few places by falling weight, by counting for each how many go before it."""
    count = len(places)
    keys, before = spare[:count], spare[count : 2 * count].view(np.uint32)
    for i in range(count):
        keys[i], before[i] = weights[places[i]], places[i]
    for i in range(count):
        key, place, rank = keys[i], before[i], np.int32(0)
        for j in range(count):
            rank = np.int32(rank + ((keys[j] > key) | (keys[j] == key) & (before[j] < place)))
        places[np.uint32(rank)] = place


@step
def take_logs(values: Weights, logs: Weights) -> None:
    """Natural logarithms of positive values, to within 0.005."""
    bits = values.view(np.int32)
    for i in range(len(bits)):
        scale, one = np.float32(2.0**-MANTISSA), np.float32(1)
        fraction = np.float32(np.int32(bits[i] & (1 << MANTISSA) - 1)) * scale
        bulge = np.float32(0.3466) * fraction * (one - fraction)
        logs[i] = (np.float32(bits[i]) * scale - np.float32(127) + bulge) * np.float32(np.log(2))
