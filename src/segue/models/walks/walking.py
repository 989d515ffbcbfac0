"""Many coupled walks at once.

A walk spends its time waiting for memory. So walks advance in gangs, one stage at a time, and the
loads of a whole gang are under way together.
"""

import numpy as np

from segue.core.arrays import Indices, Offsets
from segue.core.jit import kernel, prefetch
from segue.core.threads import in_threads
from segue.models.walks.alias import ALIAS, BAR, CELL, DIE, NODE, Table
from segue.models.walks.rng import Streams, bits, streams

GANG = 64
STEPS_PER_TASK = 1 << 16


def walk(tables: tuple[Table, ...], count: int, length: int, rng: np.random.Generator) -> Indices:
    """Tracks in the shape (count, length). The first of each walk is drawn by plays."""
    walks, states = np.empty((count, length), np.int32), streams(rng, count)
    share = GANG * max(1, STEPS_PER_TASK // (GANG * max(length, 1)))

    def walk_from(first: int) -> None:
        own = slice(first, first + share)
        _walk(tables, states[own].copy(), walks[own], np.zeros((7, GANG), np.int64))

    in_threads(walk_from, range(0, count, share))
    return walks


@kernel(allocates=False)
def _walk(tables: tuple[Table, ...], states: Streams, walks: Indices, scratch: Offsets) -> None:
    tracks, nodes, low, high = scratch[0], scratch[1], scratch[2], scratch[3]
    dice, keys, spans = scratch[4], scratch[5], scratch[6]
    for first in range(0, len(walks), GANG):
        gang = min(GANG, len(walks) - first)
        for step in range(walks.shape[1]):
            for w in range(gang):
                nodes[w] = 0
            for depth in range(len(tables)):
                cells, bounds, stride, codes, children = tables[depth]
                by_plays = bounds[len(bounds) - 1 - stride]
                for w in range(gang):
                    bound = np.uint64(
                        codes[np.uint64(tracks[w])] * stride + min(nodes[w], stride - 1)
                    )
                    low[w], high[w] = bounds[bound], bounds[bound + np.uint64(1)]
                if stride < len(children) - 1:
                    for w in range(gang):
                        keys[w], spans[w] = children[nodes[w]], high[w] - low[w]
                    _advance(cells, gang, low, spans, keys)
                    for w in range(gang):
                        stop = children[nodes[w] + 1]
                        spans[w] = min(high[w] - low[w], stop - keys[w])
                        keys[w], high[w] = stop, low[w]
                    _advance(cells, gang, high, spans, keys)
                for w in range(gang):
                    start, width = low[w], high[w] - low[w]
                    if width == 0 or step == 0:
                        start = by_plays + children[nodes[w]]
                        width = children[nodes[w] + 1] - children[nodes[w]]
                    word = bits(states, first + w)
                    column = np.int64((word >> np.uint64(31)) * np.uint64(width) >> np.uint64(33))
                    low[w], dice[w] = CELL * (start + column), np.int64(word) & (DIE - 1)
                    prefetch(cells, low[w])
                    prefetch(cells, low[w] + CELL - 1)
                for w in range(gang):
                    side = NODE if dice[w] < cells[np.uint64(low[w] + BAR)] else ALIAS
                    nodes[w] = cells[np.uint64(low[w] + side)]
            for w in range(gang):
                walks[first + w, step] = tracks[w] = nodes[w]


@kernel(allocates=False)
def _advance(cells: Indices, gang: int, places: Offsets, spans: Offsets, keys: Offsets) -> None:
    """Bisect in step: move each place, by up to its span, to the first node not below its key."""
    left = 1
    while left:
        left = 0
        for w in range(gang):
            half = spans[w] >> 1
            below = (cells[np.uint64(CELL * (places[w] + half) + NODE)] < keys[w]) & (spans[w] > 0)
            places[w] += below * (spans[w] - half)
            spans[w] = half
            prefetch(cells, CELL * (places[w] + (half >> 1)))
            left |= half
