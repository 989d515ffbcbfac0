"""The layers of a coupled walk, and the tree that says which values each choice enables.

A node of a layer is one of its values together with a value of every layer above, such that some
track has them all: (rock), then (rock, The Kinks), then a track. Tracks are sorted by their values,
so the children of a node are consecutive, and those are the enabled values. The nodes of the last
layer are the tracks. The first layer hangs from a single root.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segue.core.arrays import Array, Arrays, Floats, Indices, Offsets, Weights, offsets_of
from segue.core.jit import kernel
from segue.graph.accumulator import Accumulator, accumulator, add, drain
from segue.graph.graph import Graph


class Layer(NamedTuple):
    graph: Graph
    """Similarity between the layer's values."""
    codes: Indices
    """Each track's value."""
    values: Indices
    """Each node's value."""
    plays: Weights
    """The plays of each node's tracks."""
    parents: Indices
    """Each node's node in the layer above."""
    children: Offsets
    """Parent `p` has the nodes from `children[p]` up to `children[p + 1]`."""
    home_offsets: Offsets
    homes: Indices
    """The nodes of each value, as a ragged array."""

    def to_arrays(self) -> dict[str, Array]:
        return self.graph.to_arrays() | dict(zip(self._fields[1:], self[1:], strict=True))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Layer":
        return cls(Graph.from_arrays(arrays), *(arrays[name] for name in cls._fields[1:]))


def stack_layers(
    graphs: Sequence[Graph], codes: Sequence[Indices], plays: Floats
) -> tuple[Layer, ...]:
    """From each layer's graph and codes, coarse to fine, over tracks sorted by those codes."""
    layers = []
    opens_node = np.arange(len(plays)) == 0
    above = np.zeros(len(plays), np.int32)
    for graph, track_codes in zip(graphs, codes, strict=True):
        opens_node[1:] |= track_codes[1:] != track_codes[:-1]
        firsts = np.flatnonzero(opens_node)
        values, parents = track_codes[firsts], above[firsts]
        layer = Layer(
            graph=graph,
            codes=np.require(track_codes, np.int32, ["C", "W"]),
            values=values.astype(np.int32, copy=False),
            plays=np.add.reduceat(plays, firsts).astype(np.float32),
            parents=parents,
            children=offsets_of(np.bincount(parents)),
            home_offsets=offsets_of(np.bincount(values, minlength=graph.size)),
            homes=np.argsort(values, kind="stable").astype(np.int32),
        )
        layers.append(layer)
        above = np.cumsum(opens_node, dtype=np.int32) - 1
    return tuple(layers)


def edges_to_nodes(layer: Layer, first: int, stop: int, last: bool) -> Graph:
    """These values' rows, with each edge repeated to every node of its target.

    What a choice above enables is then one slice of a row. The `last` layer is so already.
    """
    block = layer.graph.block(first, stop)
    if last:
        return block
    room = (layer.home_offsets[block.targets + 1] - layer.home_offsets[block.targets]).sum()
    spread = Graph.blank(block.size, room)
    _spread_edges(block, layer.home_offsets, layer.homes, accumulator(len(layer.values)), spread)
    return spread


@kernel(allocates=False)
def _spread_edges(
    block: Graph, home_offsets: Offsets, homes: Indices, row: Accumulator, spread: Graph
) -> None:
    offsets, targets, weights = block
    for source in range(len(offsets) - 1):
        for edge in range(offsets[source], offsets[source + 1]):
            for home in range(home_offsets[targets[edge]], home_offsets[targets[edge] + 1]):
                add(row, homes[home], float(weights[edge]))
        start = spread.offsets[source]
        spread.offsets[source + 1] = drain(row, spread.targets, spread.weights, start)
