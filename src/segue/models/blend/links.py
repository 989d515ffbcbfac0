"""The blend's graphs: the similarity graphs, cut down to each row's strongest edges."""

from collections.abc import Iterator

import numpy as np

from segue.core.arrays import Array, Floats, Indices, Offsets, Weights, offsets_of
from segue.graph.graph import Graph
from segue.graph.rows import stack
from segue.graph.similarity import Direction, Pairs
from segue.models.blend.selection import BINS, entry, strongest
from segue.models.blend.signals import ALBUM, GENRE, LAYERS, TRACK

AFTER, AROUND, MEMBERS = range(3)
"""Row `kind * nodes + node` of the graph is what follows the node, surrounds it, or is in it."""

ROW_WIDTH = 64
HORIZON = 12
DOUBT = 2.0
"""Added to each row's total, so that a row made of few plays has less to give."""


def link(
    offsets: Offsets, plays: Indices, weights: Weights, nodes: Array, bases: Offsets, counts: Array
) -> Graph:
    """All the rows. Layer `l` has nodes `bases[l] : bases[l + 1]`; the last node is "unknown"."""
    size = len(counts)

    def rows(layer: int, gaps: Floats, direction: Direction) -> Iterator[Graph]:
        base, width = int(bases[layer]), int(bases[layer + 1] - bases[layer])
        if layer == ALBUM or width == 0 or (layer == GENRE and direction == "both"):
            yield _empty(width)
            return
        codes = np.minimum(nodes[:, layer] - base, width).astype(np.int32)
        first = 0
        for block in Pairs(offsets, plays, weights, codes, width + 1, gaps, direction).blocks():
            yield _pruned(block.block(0, min(block.size, width - first)), base, width)
            first += block.size

    def blocks() -> Iterator[Graph]:
        for gaps, direction in (np.ones(1), "forward"), (1 / np.arange(1, HORIZON + 1), "both"):
            for layer in range(LAYERS):
                yield from rows(layer, gaps, direction)
            yield _empty(1)
        yield _members(nodes, counts)

    most = min(2 * size * ROW_WIDTH, len(plays) * LAYERS * (2 * HORIZON + 1)) + nodes.size
    return stack(blocks(), most)


def _empty(rows: int) -> Graph:
    return Graph(np.zeros(rows + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.float32))


def _members(nodes: Array, counts: Array) -> Graph:
    """The tracks of each artist, album and genre, most played first."""
    tracks = np.argsort(-counts[: len(nodes)], kind="stable")
    tracks = tracks[counts[tracks] > 0]
    groups = nodes[tracks, TRACK + 1 :].T.ravel()
    known = np.flatnonzero(groups < len(counts) - 1)
    members = tracks[known[np.argsort(groups[known], kind="stable")] % len(tracks)]
    sizes = np.bincount(groups[known], minlength=len(counts))
    return Graph(offsets_of(sizes), members.astype(np.int32), counts[members])


def _pruned(block: Graph, base: int, unknown: int) -> Graph:
    offsets, targets, weights = block
    kept = np.zeros_like(offsets)
    scratch = np.empty(BINS, np.uint32), np.empty(ROW_WIDTH + 1, np.uint32)
    _prune(offsets, targets, weights, unknown, ROW_WIDTH, *scratch, kept)
    return Graph(kept, targets[: kept[-1]] + np.int32(base), weights[: kept[-1]])


@entry
def _prune(
    offsets: Offsets,
    targets: Indices,
    weights: Weights,
    unknown: int,
    width: int,
    bins: Array,
    chosen: Array,
    kept: Offsets,
) -> None:
    """Move the strongest edges to the front, as shares of their whole rows."""
    edge = 0
    for source in range(len(offsets) - 1):
        start, stop = offsets[source], offsets[source + 1]
        total = DOUBT
        for at in range(start, stop):
            total += weights[at]
        if stop > start and targets[stop - 1] == unknown:
            stop -= 1
        count = stop - start
        crowded = count > width
        if crowded:
            count = strongest(weights[start:stop], width, bins, chosen)
        for i in range(count):
            at = start + (chosen[i] if crowded else i)
            targets[edge], weights[edge] = targets[at], weights[at] / total
            edge += 1
        kept[source + 1] = edge
