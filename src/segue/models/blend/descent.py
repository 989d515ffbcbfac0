"""Training a network on lists of tracks, by gradient descent on the softmax loss."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from segue.core import progress
from segue.core.arrays import Array, Weights
from segue.models.blend.network import Network, silent
from segue.models.blend.optimiser import Adam, Soap

GRAIN = np.float32(1 / 7)
"""Lists hold their features as multiples of this, in a byte each."""
FEWEST_BATCHES = 4
WARM_UP = 20


class Schedule(NamedTuple):
    epochs: int
    batch: int
    rate: float
    optimiser: type[Adam]


GENTLE, BRISK = Schedule(6, 64, 0.01, Adam), Schedule(2, 128, 0.02, Soap)
PLENTY = 13
"""Lists for each weight. With fewer, the brisk schedule would learn their accidents."""


class Lists(NamedTuple):
    """Training examples. In each list, the first entry is the one that came next."""

    features: Array
    """By list, entry and feature, in `GRAIN`s."""
    context: Weights
    """By list and feature."""
    logits: Weights
    """By list and entry: the logit to correct, plus the log of how many entries it stands for."""

    @classmethod
    def of(cls, features: Weights, context: Weights, log_weights: Weights) -> Self:
        """The first feature is the logit to be corrected."""
        grains = np.rint(features / GRAIN).clip(-128, 127).astype(np.int8, order="C")
        return cls(grains, context, features[..., 0] + log_weights)

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def train(lists: Lists, widths: Sequence[int], rng: np.random.Generator) -> Network:
    """The correction starts at zero, and with few lists takes few and short steps from there."""
    count = len(lists.features)
    network = silent(lists.features.shape[2], lists.context.shape[1], widths)
    if count == 0:
        return network
    for matrix in network.entry, network.context, network.hidden:
        matrix[:] = rng.normal(0, len(matrix) ** -0.5, matrix.shape)
    network.context[:] *= 0.3

    schedule = BRISK if count >= PLENTY * sum(part.size for part in network) else GENTLE
    optimiser = schedule.optimiser(network)
    network = Network(*optimiser.weights)
    centre, spread = _moments(lists.features, GRAIN)
    context_centre, context_spread = _moments(lists.context, np.float32(1))
    # A whole list's worth of each lets NumPy standardise a batch in long runs.
    scale, shift = (np.tile(a / spread, (lists.features.shape[1], 1)) for a in (GRAIN, centre))

    sections = max(-(-count // schedule.batch), min(count, FEWEST_BATCHES))
    orders = (rng.permutation(count) for _ in range(schedule.epochs))
    batches = [batch for order in orders for batch in np.array_split(order, sections)]
    peak = schedule.rate * min(1, count / schedule.batch)
    with progress.task("Learning to rank", len(batches)) as advance:
        for done, batch in enumerate(batches):
            features = lists.features[batch].astype(np.float32)
            features *= scale
            features -= shift
            context = (lists.context[batch] - context_centre) / context_spread
            gradient = _gradient(network, features, context, lists.logits[batch])
            rate = peak * min(1, (done + 1) / WARM_UP) * (1 - done / len(batches))
            optimiser.step(gradient, rate)
            advance(1)

    # Fold the standardisation into the weights, so that the network takes features as they come.
    network.entry[:] /= spread[:, None]
    network.context[:] /= context_spread[:, None]
    network.first_bias[:] -= centre @ network.entry + context_centre @ network.context
    return network


def _moments(features: Array, unit: np.float32) -> tuple[Weights, Weights]:
    sample = unit * features[:: len(features) // 4000 + 1].reshape(-1, features.shape[-1])
    centre, spread = sample.mean(0, np.float64), sample.std(0, np.float64) + 0.2
    return centre.astype(np.float32), spread.astype(np.float32)


def _gradient(network: Network, features: Weights, context: Weights, logits: Weights) -> Network:
    """The layers hold a row for each unit, as NumPy is quick along long rows only."""
    count, entries = logits.shape
    features = features.reshape(count * entries, -1)
    first = network.entry.T @ features.T
    first += np.repeat((context @ network.context + network.first_bias).T, entries, axis=1)
    first_on = first > 0
    first *= first_on
    second = network.hidden.T @ first
    second += network.second_bias[:, None]
    second_on = second > 0
    second *= second_on
    logits = logits + (network.exit @ second).reshape(count, entries)

    error = np.exp(logits - logits.max(1, keepdims=True))
    error /= error.sum(1, keepdims=True)
    error[:, 0] -= 1
    # Vanishing errors would become subnormal numbers, which are slow.
    error = np.where(abs(error) > 1e-9, error / count, 0).ravel()
    second_error = second_on * error
    first_error = (network.hidden * network.exit) @ second_error
    first_error *= first_on
    list_error = (first_error.reshape(-1, entries) @ np.ones(entries, np.float32)).reshape(
        -1, count
    )
    return Network(
        entry=(first_error @ features).T,
        context=(list_error @ context).T,
        first_bias=list_error.sum(1),
        hidden=first @ second_error.T * network.exit,
        second_bias=second_error.sum(1) * network.exit,
        exit=second @ error,
    )
