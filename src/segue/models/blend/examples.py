"""Cases as lists for the networks to learn from.

A list is a sample of the tracks that competed. Each entry carries the log of how many it stands
for, the one that came next no differently from the others, so the softmax learns true odds.
"""

import numpy as np

from segue.core.arrays import Array, Weights
from segue.models.blend.features import CONTEXT, FEATURES, MIXTURE, OUTLINE, SHORTLIST
from segue.models.blend.folds import Fold
from segue.models.blend.network import BLOCK, Lists
from segue.models.blend.scorer import Scorer
from segue.models.blend.signals import TRACK

STRATA = ((10, 10), (30, 10), (SHORTLIST - 40, 11))
"""The sample of a shortlist: all of the mixture's best 10, 10 of the next 30, 11 of the others."""
TAIL_DRAWS = 48
TAIL_SHARE = 0.5
"""At most this share of the cases also give a list for the tail."""


def examples(fold: Fold, mixture: Weights, rng: np.random.Generator) -> tuple[Lists, Lists]:
    """Lists for the ranker, and lists for the tail from cases that the shortlist missed."""
    evidence, cases = fold
    scorer = Scorer(evidence)
    size = len(scorer.tracks)
    features = np.empty((len(cases), FEATURES, BLOCK), np.float32)
    context = np.empty((len(cases), CONTEXT), np.float32)
    targets = np.full(len(cases), size)

    room = 1 + int(TAIL_SHARE * len(cases))
    tail_features = np.empty((room, TAIL_DRAWS, OUTLINE), np.float32)
    tail_weights, missed = np.empty((room, TAIL_DRAWS), np.float32), list[int]()
    popularity = np.cumsum(evidence.facts[:, TRACK], dtype=np.float64)
    for i, (history, target) in enumerate(cases):
        scorer.survey(history, mixture)
        features[i], context[i] = scorer.features.reshape(FEATURES, BLOCK), scorer.context
        if len(found := (scorer.tracks == target).nonzero()[0]):
            targets[i] = found[0]
        elif len(missed) < room:
            tracks, tail_weights[len(missed)] = _sample_tail(scorer, target, popularity, rng)
            outlines = scorer.outline(tracks, mixture).reshape(OUTLINE, BLOCK)
            tail_features[len(missed)] = outlines[:, :TAIL_DRAWS].T
            missed.append(i)

    entries, log_weights = _sample_shortlists(features[:, MIXTURE, :size], targets, rng)
    if size == len(evidence.hits):
        log_weights[entries == size] = -np.inf
    return (
        Lists(features[np.arange(len(cases))[:, None], :, entries], context, log_weights),
        Lists(tail_features[: len(missed)], context[missed], tail_weights[: len(missed)]),
    )


def _sample_shortlists(scores: Weights, targets: Array, rng: np.random.Generator) -> list[Array]:
    """Places in each shortlist, the target's first and the rest's included, and their weights."""
    count, size = scores.shape
    order = np.argsort(-scores, axis=1, kind="stable")
    entries, log_weights = [np.full((count, 1), size)], [np.zeros((count, 1))]
    for width, drawn in STRATA:
        stratum, order = order[:, :width], order[:, width:]
        keys = np.where(stratum == targets[:, None], -1, rng.random(stratum.shape))
        taken = np.take_along_axis(stratum, np.argsort(keys, axis=1)[:, :drawn], axis=1)
        weights = np.full(taken.shape, np.log(max(stratum.shape[1] / drawn, 1)))
        padding = (0, 0), (0, drawn - taken.shape[1])
        entries.append(np.pad(taken, padding, constant_values=-1))
        log_weights.append(np.pad(weights, padding, constant_values=-np.inf))
    sample = np.hstack(entries), np.hstack(log_weights, dtype=np.float32)
    target_first = np.argsort(sample[0] != targets[:, None], axis=1, kind="stable")
    return [np.take_along_axis(part, target_first, axis=1) for part in sample]


def _sample_tail(
    scorer: Scorer, target: int, popularity: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The target, and draws that are half by popularity and half from the tracks with a slot."""
    tally, draws, half = scorer.tally, rng.random(TAIL_DRAWS), TAIL_DRAWS // 2
    seated = tally.occupants[TRACK, 1 : tally.filled[TRACK]]
    popular = popularity.searchsorted(draws[:half] * popularity[-1])
    tracks = np.concatenate([popular, seated[(draws[half:] * len(seated)).astype(np.int64)]])
    tracks[0] = target
    chances = scorer.evidence.facts[tracks, TRACK] + (tally.slots[TRACK, tracks] > 0) / len(seated)
    return tracks, np.where((tracks[:, None] == scorer.tracks).any(1), -np.inf, -np.log(chances))
