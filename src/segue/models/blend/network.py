"""A small neural network that corrects the mixture's log-probability of each track in a list."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segue.core import progress
from segue.core.arrays import Weights
from segue.models.blend.primitives import entry, step

BLOCK = 128
"""The entries that go through the network together."""
BATCH = 64
FEWEST_BATCHES = 4
RATE = 0.01
DECAY = 0.03


class Lists(NamedTuple):
    """Training examples. In each list, the first entry is the one that came next."""

    features: Weights
    """By list, entry and feature. The first feature is the logit to be corrected."""
    context: Weights
    """By list and feature."""
    log_weights: Weights
    """By list and entry: the log of how many entries each stands for in a sampled list."""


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


def train(lists: Lists, widths: Sequence[int], epochs: int, rng: np.random.Generator) -> Network:
    """Minimise the softmax loss with AdamW. This overwrites `lists`.

    The correction starts at zero and with few lists takes few and short steps, so it stays small.
    """
    features, context, log_weights = lists
    count, blank = len(features), silent(features.shape[2], context.shape[1], widths)
    # The optimiser sees all the weights as one flat array.
    ends = np.cumsum([part.size for part in blank])
    values, slopes, mean, square = np.zeros((4, ends[-1]), np.float32)
    network, gradient = (
        Network(
            *(v.reshape(part.shape) for part, v in zip(blank, np.split(flat, ends), strict=False))
        )
        for flat in (values, slopes)
    )
    if count == 0:
        return network
    for matrix in network.entry, network.context, network.hidden:
        matrix[:] = rng.normal(0, len(matrix) ** -0.5, matrix.shape)
    network.context[:] *= 0.3

    log_weights += features[..., 0]
    centre, spread = _standardise(features)
    context_centre, context_spread = _standardise(context)
    batches = [
        batch
        for _ in range(epochs)
        for batch in np.array_split(
            rng.permutation(count), max(-(-count // BATCH), min(count, FEWEST_BATCHES))
        )
    ]
    with progress.task("Learning to rank", len(batches)) as advance:
        for done, batch in enumerate(batches, 1):
            _differentiate(network, Lists(*(array[batch] for array in lists)), gradient)
            mean += 0.1 * (slopes - mean)
            square += 0.01 * (slopes * slopes - square)
            rate = (
                RATE * min(1, count / BATCH) * min(1, done / 20) * (1 - (done - 1) / len(batches))
            )
            values *= 1 - rate * DECAY
            values -= rate / (1 - 0.9**done) * mean / (np.sqrt(square / (1 - 0.99**done)) + 1e-6)
            advance(1)

    # Fold the standardisation into the weights, so that the network takes features as they come.
    network.entry[:] /= spread[:, None]
    network.context[:] /= context_spread[:, None]
    network.first_bias[:] -= centre @ network.entry + context_centre @ network.context
    return network


def _standardise(features: Weights) -> tuple[Weights, Weights]:
    sample = features[:: len(features) // 4000 + 1].reshape(-1, features.shape[-1])
    centre = sample.mean(0, np.float64).astype(np.float32)
    spread = sample.std(0, np.float64).astype(np.float32) + 0.2
    features -= centre
    features /= spread
    return centre, spread


def _differentiate(network: Network, batch: Lists, gradient: Network) -> None:
    count, entries, _ = batch.features.shape
    features = batch.features.reshape(count * entries, -1)
    first = features @ network.entry
    by_list = first.reshape(count, entries, -1)
    by_list += (batch.context @ network.context + network.first_bias)[:, None]
    second = np.maximum(first, 0, out=first) @ network.hidden
    second += network.second_bias
    logits = (np.maximum(second, 0, out=second) @ network.exit).reshape(count, entries)
    logits += batch.log_weights

    error = np.exp(logits - logits.max(1, keepdims=True))
    error /= error.sum(1, keepdims=True)
    error[:, 0] -= 1
    # Vanishing errors would become subnormal numbers, which are slow.
    error = np.where(abs(error) > 1e-9, error / count, 0).ravel()
    gradient.exit[:] = error @ second
    second_error = (second > 0) * error[:, None]
    gradient.second_bias[:] = second_error.sum(0) * network.exit
    gradient.hidden[:] = first.T @ second_error * network.exit
    first_error = second_error @ (network.hidden * network.exit).T
    first_error *= first > 0
    list_error = np.ones(entries, np.float32) @ first_error.reshape(count, entries, -1)
    gradient.entry[:] = features.T @ first_error
    gradient.context[:] = batch.context.T @ list_error
    gradient.first_bias[:] = list_error.sum(0)
