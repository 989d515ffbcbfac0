"""Single steps of the coupled walk, drawn straight from the graphs with nothing prepared."""

from collections.abc import Sequence

import numpy as np

from segue.core.arrays import Floats, Indices, Offsets, Weights
from segue.core.jit import kernel
from segue.models.walks.layers import Layer, edges_to_nodes


def draw_steps(
    layers: Sequence[Layer], track: int | None, count: int, rng: np.random.Generator
) -> tuple[Indices, Floats]:
    """`count` independent successors of `track`, or openers, and the chance that each had."""
    nodes, chances = np.zeros(count, np.int32), np.ones(count)
    for layer in layers:
        targets, weights = layer.graph.targets[:0], layer.graph.weights[:0]
        if track is not None:
            source = int(layer.codes[track])
            _, targets, weights = edges_to_nodes(layer, source, source + 1, layer is layers[-1])
        # Sorted, so that each parent's slice is read once for all its draws.
        dice = rng.random(count)
        order = np.lexsort((dice, nodes))
        parents = nodes[order]
        bounds = layer.children[parents[:, None] + np.arange(2)]
        slices = targets.searchsorted(bounds.astype(np.int32))
        drawn, shares = np.empty(count, np.int32), np.empty(count)
        _draw(targets, weights, slices, layer.plays, bounds, dice[order], drawn, shares)
        nodes[order] = drawn
        chances[order] *= shares
    return nodes, chances


@kernel(allocates=False)
def _draw(
    targets: Indices,
    weights: Weights,
    slices: Offsets,
    plays: Weights,
    bounds: Offsets,
    dice: Floats,
    drawn: Indices,
    shares: Floats,
) -> None:
    """Draw `i` is among the edges in `slices[i]`, or by plays among the nodes in `bounds[i]`."""
    i = 0
    while i < len(dice):
        first_node, first_edge, stop_edge = bounds[i, 0], slices[i, 0], slices[i, 1]
        dead_end = first_edge == stop_edge
        options = plays[first_node : bounds[i, 1]] if dead_end else weights[first_edge:stop_edge]
        total = 0.0
        for option in range(len(options)):
            total += options[option]
        option, passed = 0, 0.0 + options[0]
        while i < len(dice) and bounds[i, 0] == first_node:
            while passed <= dice[i] * total and option < len(options) - 1:
                option += 1
                passed += options[option]
            drawn[i] = first_node + option if dead_end else targets[first_edge + option]
            shares[i] = options[option] / total
            i += 1
