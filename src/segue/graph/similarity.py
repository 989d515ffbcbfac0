"""The similarity graph: `s(i, j)` sums a weight for each time `j` comes after `i` in a playlist."""

from typing import Literal, TypeAlias

import numpy as np

from segue.core.arrays import Floats, Indices, Offsets, Weights
from segue.core.jit import kernel, prefetch
from segue.graph.accumulator import Accumulator, accumulator, add, drain
from segue.graph.decay import DEFAULT_DECAY, DEFAULT_HORIZON, Decay, gap_weights
from segue.graph.graph import Graph
from segue.graph.rows import Rows

Direction: TypeAlias = Literal["forward", "backward", "both"]
"""`s`, its transpose, or the sum of the two."""

BREAK = -1
LOOKAHEAD = 8
"""How many steps of a loop it takes for a prefetch to arrive."""
CACHE_LINE = 16


def similarity(
    offsets: Offsets,
    values: Indices,
    size: int,
    *,
    decay: Decay = DEFAULT_DECAY,
    horizon: int | None = DEFAULT_HORIZON,
    weights: Weights | None = None,
    direction: Direction = "forward",
) -> Graph:
    """The graph of the playlists `values[offsets[p] : offsets[p + 1]]`, each value below `size`.

    `weights` says how much each playlist counts.
    """
    gaps = gap_weights(decay, horizon, int(np.diff(offsets).max(initial=0)))
    codes = np.arange(size, dtype=np.int32)
    return Pairs(offsets, values, weights, codes, size, gaps, direction).graph()


class Pairs(Rows):
    """Playlists, translated by `codes`, with the places of each value at hand."""

    def __init__(
        self,
        offsets: Offsets,
        plays: Indices,
        weights: Weights | None,
        codes: Indices,
        size: int,
        gaps: Floats,
        direction: Direction,
    ) -> None:
        self.width = size
        self.ahead = gaps[: 0 if direction == "backward" else None]
        self.behind = gaps[: 0 if direction == "forward" else None]
        if weights is None or (weights == 1).all():
            weights = np.empty(0, np.float32)
        offsets = np.require(offsets, np.int64, ["C", "W"])
        plays = np.require(plays, np.int32, ["C", "W"])
        codes = np.require(codes, np.int32, ["C", "W"])
        weights = np.require(weights, np.float32, ["C", "W"])

        self.stream = np.empty(len(plays) + len(offsets), np.int32)
        tallies = np.zeros((size + 1, 2), np.int64)
        _translate(offsets, plays, codes, len(self.ahead), len(self.behind), self.stream, tallies)
        self.starts, self.work = np.cumsum(tallies[:, 0]), np.cumsum(tallies[:, 1])
        self.places = np.empty(self.starts[-1], np.uint32)
        self.shares = np.empty(len(self.places) if len(weights) else 0, np.float32)
        _group(self.stream, weights, self.starts.copy(), self.places, self.shares)

    def block(self, first: int, stop: int, row: Accumulator | None = None) -> Graph:
        block = Graph.blank(stop - first, self.most_edges(first, stop))
        starts, row = self.starts[first:], row or accumulator(self.width)
        _sum_pairs(
            self.stream, starts, self.places, self.shares, self.ahead, self.behind, row, block
        )
        return block.trimmed()


@kernel(allocates=False)
def _translate(
    offsets: Offsets,
    plays: Indices,
    codes: Indices,
    ahead: int,
    behind: int,
    stream: Indices,
    tallies: Offsets,
) -> None:
    """Write the values with a `BREAK` around each playlist; count each one's places and pairs."""
    stream[0] = BREAK
    for playlist in range(len(offsets) - 1):
        start, stop = offsets[playlist], offsets[playlist + 1]
        for play in range(start, stop):
            value = codes[np.uint32(plays[play])]
            stream[play + playlist + 1] = value
            pairs = min(ahead, stop - play - 1) + min(behind, play - start)
            tallies[np.uint32(value + 1), 0] += 1
            tallies[np.uint32(value + 1), 1] += pairs
        stream[stop + playlist + 1] = BREAK


@kernel(allocates=False)
def _group(
    stream: Indices, weights: Weights, free: Offsets, places: Indices, shares: Weights
) -> None:
    """A counting sort of places by value. `shares` gets the weight of each one's playlist."""
    playlist = -1
    for place in range(len(stream)):
        value = stream[place]
        if value == BREAK:
            playlist += 1
            continue
        places[free[value]] = place
        if len(shares):
            shares[free[value]] = weights[playlist]
        free[value] += 1


@kernel(allocates=False)
def _sum_pairs(
    stream: Indices,
    starts: Offsets,
    places: Indices,
    shares: Weights,
    ahead: Floats,
    behind: Floats,
    row: Accumulator,
    block: Graph,
) -> None:
    for source in range(len(block.offsets) - 1):
        for i in range(starts[source], starts[source + 1]):
            coming = places[min(i + LOOKAHEAD, len(places) - 1)]
            prefetch(stream, coming - min(len(behind), CACHE_LINE))
            prefetch(stream, coming + min(len(ahead), CACHE_LINE))
            place = places[i]
            share = float(shares[i]) if len(shares) else 1.0
            if share <= 0:
                continue
            for gap in range(len(ahead)):
                target = stream[np.uint64(place + gap + 1)]
                if target == BREAK:
                    break
                add(row, target, share * ahead[gap])
            for gap in range(len(behind)):
                target = stream[np.uint64(place - gap - 1)]
                if target == BREAK:
                    break
                add(row, target, share * behind[gap])
        block.offsets[source + 1] = drain(row, block.targets, block.weights, block.offsets[source])
