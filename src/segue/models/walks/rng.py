"""Random draws inside kernels: SplitMix64 (Steele, Lea and Flood, 2014).

Give each walk or job a stream of its own, so that results do not depend on the threads.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from segue.core.jit import kernel

Streams: TypeAlias = NDArray[np.uint64]
"""The state of each of several independent streams. A draw advances one in place."""


def streams(rng: np.random.Generator, count: int) -> Streams:
    return rng.integers(2**64, size=count, dtype=np.uint64)


@kernel(allocates=False)
def bits(states: Streams, stream: int) -> np.uint64:
    """64 random bits."""
    state = states[stream] + np.uint64(0x9E3779B97F4A7C15)
    states[stream] = state
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.uint64(state ^ (state >> np.uint64(31)))
