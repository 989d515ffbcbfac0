"""The smoothed law of a step.

Each layer gives an enabled value `(s + 1/|A|)` over the sum of that for all enabled values, where
`|A|` is the layer's number of values. A track's probability is the product over the layers.

With `as_printed`, the sum is the paper's own, over only the enabled values that have an edge. The
results then add up to more than 1. At a dead end that sum is 0, so there the usual one stands.
"""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from segue.core.arrays import Floats, Indices, Offsets
from segue.core.jit import kernel
from segue.core.threads import in_threads
from segue.models.walks.layers import Layer

BATCHES = 16


def probabilities(layers: Sequence[Layer], track: int, as_printed: bool) -> Floats:
    """Of every track, after `track`."""
    above = np.ones(1)
    for layer in layers:
        below = np.empty(len(layer.values))
        share_out(layer, track, above, np.zeros(layer.graph.size), below, as_printed)
        above = below
    return above


def log_probabilities(
    layers: Sequence[Layer], sources: Indices, targets: Indices, as_printed: bool
) -> Floats:
    """Of each of `targets` after the track at the same place of `sources`."""
    logs, nodes = np.zeros(len(sources)), targets
    for layer in reversed(layers):
        values = layer.codes[sources]
        add_logs = partial(_add_logs_of_batch, layer, values, nodes, logs, as_printed)
        in_threads(add_logs, batches_by(values))
        nodes = layer.parents[nodes]
    return logs


def batches_by(sources: Indices) -> list[Offsets]:
    """The places of `sources`, with equal ones together so that they share the work on a row."""
    # Sorting packed pairs is several times faster than `argsort`.
    order = np.sort(sources.astype(np.int64) << 32 | np.arange(len(sources))) & 0xFFFFFFFF
    return np.array_split(order, min(BATCHES, 1 + len(order) // 1000))


@kernel(allocates=False)
def smoothed(weight: float, total: float, enabled: int, size: int) -> float:
    """The one formula, so that tracks which tie in one kernel tie in all."""
    return (weight + 1 / size) / (total + enabled / size)


@kernel(allocates=False)
def share_out(
    layer: Layer, track: int, above: Floats, row: Floats, below: Floats, as_printed: bool
) -> None:
    """Divide each parent's probability among its nodes. `row` is zeros, and is left so."""
    offsets, targets, weights = layer.graph
    values, children, source = layer.values, layer.children, layer.codes[track]
    for edge in range(offsets[source], offsets[source + 1]):
        row[np.uint32(targets[edge])] = weights[edge]
    for parent in range(len(children) - 1):
        first, stop = children[parent], children[parent + 1]
        total, linked = 0.0, 0
        for node in range(np.uint64(first), np.uint64(stop)):
            below[node] = row[np.uint32(values[node])]
            total += below[node]
            linked += below[node] > 0
        chance, summed = above[parent], linked if as_printed and linked else stop - first
        for node in range(np.uint64(first), np.uint64(stop)):
            below[node] = chance * smoothed(below[node], total, summed, len(offsets) - 1)
    for edge in range(offsets[source], offsets[source + 1]):
        row[np.uint32(targets[edge])] = 0


def _add_logs_of_batch(
    layer: Layer, sources: Indices, nodes: Indices, logs: Floats, as_printed: bool, batch: Offsets
) -> None:
    totals, owners = np.empty(len(layer.children)), np.full(len(layer.children), -1, np.int32)
    _add_logs(layer, batch, sources, nodes, totals, np.zeros_like(owners), owners, logs, as_printed)


@kernel(allocates=False)
def _add_logs(
    layer: Layer,
    batch: Offsets,
    sources: Indices,
    nodes: Indices,
    totals: Floats,
    linked: Indices,
    owners: Indices,
    logs: Floats,
    as_printed: bool,
) -> None:
    """Parent `p` enables `linked[p]` edges from the source `owners[p]`, of weight `totals[p]`."""
    offsets, targets, weights = layer.graph
    home_offsets, homes, parents = layer.home_offsets, layer.homes, layer.parents
    source = -1
    for place in batch:
        if sources[place] != source:
            source = sources[place]
            for edge in range(np.uint64(offsets[source]), np.uint64(offsets[source + 1])):
                value = np.uint32(targets[edge])
                for home in range(
                    np.uint64(home_offsets[value]), np.uint64(home_offsets[value + 1])
                ):
                    parent = np.uint32(parents[np.uint32(homes[home])])
                    if owners[parent] != source:
                        totals[parent], linked[parent], owners[parent] = 0.0, 0, source
                    totals[parent] += weights[edge]
                    linked[parent] += 1
        parent, value = parents[nodes[place]], layer.values[nodes[place]]
        edge = first_from(targets, offsets[source], offsets[source + 1], value)
        weight = weights[edge] if edge < offsets[source + 1] and targets[edge] == value else 0.0
        total = totals[parent] if owners[parent] == source else 0.0
        enabled = layer.children[parent + 1] - layer.children[parent]
        if as_printed and owners[parent] == source:
            enabled = linked[parent]
        logs[place] += math.log(smoothed(weight, total, enabled, len(offsets) - 1))


@kernel(allocates=False)
def first_from(ascending: Indices, low: int, high: int, key: int) -> int:
    """The first place from `low` that holds `key` or more, or else `high`."""
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if ascending[middle] < key else (low, middle)
    return low
