"""Exact ranks under the smoothed law, for many positions in one pass.

Most tracks have no edge from the source, and those that share a parent then share a probability.
So the catalog is ranked as a short list: one entry for each parent, and one for each edge.
"""

from typing import NamedTuple

import numpy as np

from segue.core.arrays import Floats, Indices, Offsets
from segue.core.jit import kernel
from segue.core.threads import in_threads
from segue.models.walks.layers import Layer
from segue.models.walks.likelihood import batches_by, share_out, smoothed


class _Law(NamedTuple):
    """The probabilities of all tracks after one source."""

    reach: Floats
    """Of each parent."""
    floors: Floats
    """Of each parent's tracks that have no edge."""
    crowds: Offsets
    """How many such tracks each parent has."""
    by_edge: Floats
    by_track: Floats
    """0 for a track that has no edge."""


def ranks(
    layers: tuple[Layer, ...], plays: Indices, starts: Offsets, positions: Offsets
) -> tuple[Floats, Indices, Indices]:
    """For the track at each position: its probability, its rank, and its rank among unheard ones.

    The history of position `i` is `plays[starts[i] : positions[i]]`, which is not empty.
    """
    rank, fresh_rank = np.zeros((2, len(positions)), np.int32)
    results = np.empty(len(positions)), rank, fresh_rank
    tracks, sizes = len(layers[-1].codes), np.diff(layers[-1].children)
    earlier = np.empty(len(plays), np.int64)
    _link_repeats(plays, np.full(tracks, -1), earlier)

    def rank_batch(batch: Offsets) -> None:
        (reach, floors), (by_edge, by_track) = np.empty((2, len(sizes))), np.zeros((2, tracks))
        law = _Law(reach, floors, sizes.copy(), by_edge, by_track)
        scratch = np.zeros((3, tracks))
        _rank(layers, law, scratch, plays, earlier, starts, positions, batch, *results)

    in_threads(rank_batch, batches_by(plays[positions - 1]))
    return results


@kernel(allocates=False)
def _link_repeats(plays: Indices, latest: Offsets, earlier: Offsets) -> None:
    for place in range(len(plays)):
        earlier[place], latest[plays[place]] = latest[plays[place]], place


@kernel(allocates=False)
def _rank(
    layers: tuple[Layer, ...],
    law: _Law,
    scratch: Floats,
    plays: Indices,
    earlier: Offsets,
    starts: Offsets,
    positions: Offsets,
    batch: Offsets,
    chances: Floats,
    rank: Indices,
    fresh_rank: Indices,
) -> None:
    last = layers[len(layers) - 1]
    parents, (_, floors, crowds, by_edge, by_track) = last.parents, law
    source, degree = -1, 0
    for query in batch:
        start, position = starts[query], positions[query]
        if plays[position - 1] != source:
            if source >= 0:
                _forget_edges(last, source, law)
            if source < 0 or parents[source] != parents[plays[position - 1]]:
                _reach_parents(layers, plays[position - 1], scratch, law)
            source = plays[position - 1]
            degree = _weigh_edges(last, source, law)
        target = plays[position]
        chance = max(by_track[target], floors[parents[target]])
        ahead = 0
        for edge in range(degree):
            ahead += by_edge[edge] >= chance
        for parent in range(len(floors)):
            ahead += crowds[parent] * (floors[parent] >= chance)
        chances[query], rank[query] = chance, ahead
        if earlier[position] < start:
            for place in range(np.uint64(start), np.uint64(position)):
                heard = np.uint32(plays[place])
                as_likely = max(by_track[heard], floors[np.uint32(parents[heard])]) >= chance
                ahead -= as_likely & (earlier[place] < start)
            fresh_rank[query] = ahead


@kernel(allocates=False)
def _reach_parents(layers: tuple[Layer, ...], source: int, scratch: Floats, law: _Law) -> None:
    row, above, below = scratch[0], scratch[1], scratch[2]
    above[0] = 1.0
    for depth in range(len(layers) - 1):
        share_out(layers[depth], source, above, row, below, False)
        above, below = below, above
    tracks = len(law.by_track)
    for parent in range(len(law.reach)):
        law.reach[parent] = above[parent]
        law.floors[parent] = above[parent] * smoothed(0.0, 0.0, law.crowds[parent], tracks)


@kernel(allocates=False)
def _weigh_edges(layer: Layer, source: int, law: _Law) -> int:
    offsets, targets, weights = layer.graph
    first, end, tracks = offsets[source], offsets[source + 1], len(law.by_track)
    start = first
    while start < end:
        parent = layer.parents[targets[start]]
        stop, total, limit = start, 0.0, layer.children[parent + 1]
        while stop < end and targets[stop] < limit:
            total += weights[stop]
            stop += 1
        reach, enabled = law.reach[parent], law.crowds[parent]
        for edge in range(np.uint64(start), np.uint64(stop)):
            chance = reach * smoothed(float(weights[edge]), total, enabled, tracks)
            law.by_edge[edge - np.uint64(first)] = law.by_track[np.uint32(targets[edge])] = chance
        law.floors[parent] = reach * smoothed(0.0, total, enabled, tracks)
        law.crowds[parent] -= stop - start
        start = stop
    return int(end - first)


@kernel(allocates=False)
def _forget_edges(layer: Layer, source: int, law: _Law) -> None:
    offsets, targets, _ = layer.graph
    for edge in range(offsets[source], offsets[source + 1]):
        parent = layer.parents[targets[edge]]
        enabled = layer.children[parent + 1] - layer.children[parent]
        law.by_track[targets[edge]] = 0
        law.floors[parent] = law.reach[parent] * smoothed(0.0, 0.0, enabled, len(law.by_track))
        law.crowds[parent] = enabled
