"""Moving the weights from the prior as far as held-out plays bear out."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import log_softmax, softmax

from segue.core.arrays import Array, Floats, Indices, Mask, Weights
from segue.models.blend.folds import Case
from segue.models.blend.likeness.law import SEQUENCE, Likeness

TermWeights: TypeAlias = Mapping[str, tuple[float, float]]

DRAWS = 200
LEAST_SPREAD = 0.02
PRIOR_CASES = 150
"""The prior counts for as much as this many cases."""


class Lesson(NamedTuple):
    """For each case, the track that came and then a sample of the tracks that it competed with."""

    names: list[str]
    tracks: Indices
    terms: Weights
    """By case, track and term."""
    log_weights: Weights
    """By case and track: the log of how many tracks each stands for."""
    trust: Floats


def lesson(
    law: Likeness,
    sequence: Callable[[Indices], Floats],
    cases: Sequence[Case],
    offered: Mask,
    rng: np.random.Generator,
) -> Lesson:
    names = list(law.weights)
    terms = np.zeros((len(cases), DRAWS + 1, len(names)), np.float32)
    log_weights = np.zeros(terms.shape[:2], np.float32)
    drawn = np.zeros(terms.shape[:2], np.int32)
    present = dict.fromkeys(names, 1.0)
    for case, (history, target) in enumerate(cases):
        found, weights = dict(law.terms(history, sequence, present)), law.weights_after(history)
        logits = sum(weights.get(name, 0) * found[name] for name in names if name in found)
        # Draws go by the law, by the playlists alone and by chance, so that any weights are tried.
        chances = (softmax(logits) + np.exp(found[SEQUENCE]) + 1 / len(offered)) * offered
        totals = np.cumsum(chances, dtype=np.float64)
        tracks = np.append(target, totals.searchsorted(rng.random(DRAWS) * totals[-1]))
        drawn[case], log_weights[case] = tracks, -np.log(chances[tracks])
        for name, term in found.items():
            terms[case, :, names.index(name)] = term[tracks]
    trust = np.array([law.trust_after(history) for history, _ in cases])
    return Lesson(names, drawn, terms - terms.mean(1, keepdims=True), log_weights, trust)


def misfit(taught: Lesson, weights: TermWeights) -> float:
    """The mean negative log-likelihood, less a constant."""
    return -float(_log_chances(taught, _matrix(taught, weights))[:, 0].mean())


def refined(
    taught: Lesson,
    prior: TermWeights,
    prior_cases: float = PRIOR_CASES,
    floors: TermWeights | None = None,
) -> dict[str, tuple[float, float]]:
    """The likeliest weights. Where playlists say nothing, the chance from them stays out."""
    start, gates = _matrix(taught, prior), np.stack([1 - taught.trust, taught.trust], 1)
    # A term's spread sets its scale, so the pull of the prior is the same for all.
    chances = np.exp(_log_chances(taught, start))[..., None]
    spread = (chances * (taught.terms - (chances * taught.terms).sum(1, keepdims=True)) ** 2).sum(1)
    scales = np.sqrt(spread.mean(0) + LEAST_SPREAD)[:, None] * np.ones(2)
    free = np.ones_like(start)
    free[taught.names.index(SEQUENCE), 0] = 0

    def cost(flat: Floats) -> tuple[float, Floats]:
        moves = flat.reshape(start.shape)
        logs = _log_chances(taught, start + free * moves / scales)
        expected = np.einsum("ct,ctn->cn", np.exp(logs), taught.terms)
        slopes = (expected - taught.terms[:, 0]).T @ gates * free / scales
        pull = prior_cases / 4
        total = pull * (flat @ flat) - logs[:, 0].sum(dtype=np.float64)
        return total / len(logs), (slopes + 2 * pull * moves).ravel() / len(logs)

    lowest = -np.inf if floors is None else ((_matrix(taught, floors) - start) * scales).ravel()
    moves = minimize(
        cost,
        np.zeros(start.size),
        bounds=Bounds(lowest),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": 60},
    ).x
    weights = (start + free * moves.reshape(start.shape) / scales).round(3).tolist()
    return {name: (cold, warm) for name, (cold, warm) in zip(taught.names, weights, strict=True)}


def _matrix(taught: Lesson, weights: TermWeights) -> Floats:
    return np.array([weights[name] for name in taught.names], np.float64)


def _log_chances(taught: Lesson, matrix: Floats) -> Array:
    cold, warm = matrix.T
    weights = (cold + taught.trust[:, None] * (warm - cold)).astype(np.float32)
    logits = np.einsum("ctn,cn->ct", taught.terms, weights) + taught.log_weights
    return np.asarray(log_softmax(logits, 1))
