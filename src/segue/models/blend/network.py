"""A small neural network that corrects the mixture's log-probability of each track in a list."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segue.core.arrays import Weights
from segue.models.blend.primitives import entry, step

BLOCK = 128
"""The entries that go through the network together."""


class Network(NamedTuple):
    """Two hidden layers of rectifiers. The matrices have a row for each input."""

    entry: Weights
    context: Weights
    first_bias: Weights
    hidden: Weights
    second_bias: Weights
    exit: Weights


@entry
def forward(
    network: Network, features: Weights, context: Weights, spare: Weights, logits: Weights
) -> None:
    """Each row of `features` is a block, with feature `f` of its entry `i` at `f * BLOCK + i`."""
    bias, first, second = spare[0, : len(network.first_bias)], spare[1], spare[2]
    for unit in range(len(bias)):
        bias[unit] = network.first_bias[unit]
    for k in range(len(context)):
        for unit in range(len(bias)):
            bias[unit] += context[k] * network.context[k, unit]
    for block in range(len(features)):
        _layer(features[block], network.entry, bias, first)
        _layer(first, network.hidden, network.second_bias, second)
        out = logits[block * BLOCK :]
        for i in range(BLOCK):
            out[i] = features[block, i]
        for unit in range(len(network.exit)):
            weight, values = network.exit[unit], second[unit * BLOCK :]
            for i in range(BLOCK):
                out[i] += weight * values[i]


@step
def _layer(inputs: Weights, matrix: Weights, bias: Weights, outputs: Weights) -> None:
    """Eight inputs at a time keep the multipliers busy, so their number is a multiple of eight."""
    for unit in range(len(bias)):
        out, start = outputs[unit * BLOCK :], bias[unit]
        for i in range(BLOCK):
            out[i] = start
        for k in range(0, len(matrix), 8):
            a, b, c, d = (
                matrix[k, unit],
                matrix[k + 1, unit],
                matrix[k + 2, unit],
                matrix[k + 3, unit],
            )
            e, f, g, h = (
                matrix[k + 4, unit],
                matrix[k + 5, unit],
                matrix[k + 6, unit],
                matrix[k + 7, unit],
            )
            x, floor = inputs[k * BLOCK :], np.float32(0 if k + 8 == len(matrix) else -1e30)
            for i in range(BLOCK):
                low = a * x[i] + b * x[i + BLOCK] + c * x[i + 2 * BLOCK] + d * x[i + 3 * BLOCK]
                high = (
                    e * x[i + 4 * BLOCK]
                    + f * x[i + 5 * BLOCK]
                    + g * x[i + 6 * BLOCK]
                    + h * x[i + 7 * BLOCK]
                )
                out[i] = max(out[i] + low + high, floor)


def silent(inputs: int, context: int, widths: Sequence[int]) -> Network:
    """A network that corrects nothing."""
    first, second = widths
    shapes = (inputs, first), (context, first), (first,), (first, second), (second,), (second,)
    return Network(*(np.zeros(shape, np.float32) for shape in shapes))
