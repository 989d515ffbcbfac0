"""Cases as lists for the networks to learn from.

A list is a sample of the tracks that competed. Each entry carries the log of how many it stands
for, the one that came next no differently from the others, so the softmax learns true odds.
"""

import numpy as np

from segue.core.arrays import Array, Weights
from segue.models.blend.descent import Lists
from segue.models.blend.features import CONTEXT, FEATURES, MIXTURE, OUTLINE, SHORTLIST
from segue.models.blend.folds import Fold
from segue.models.blend.network import BLOCK
from segue.models.blend.scorer import Scorer
from segue.models.blend.signals import TRACK

STRATA = ((10, 10), (30, 10), (SHORTLIST - 40, 11))
"""The sample of a shortlist: all of the mixture's best 10, 10 of the next 30, 11 of the others."""
TAIL_DRAWS = 48
PART = 200
"""The cases whose whole shortlists are held at once."""


def examples(
    fold: Fold, mixture: Weights, stride: int, rng: np.random.Generator
) -> tuple[Lists, Lists]:
    """Lists for the ranker, and lists for the tail from cases that the shortlist missed.

    Such cases teach little, so only one in every `stride` of them is used.
    """
    scorer = Scorer(fold.evidence)
    made = [_lists(part, scorer, mixture, stride, rng) for part in fold.parts(PART)]
    ranked, tail = map(Lists.joined, zip(*made, strict=True))
    return ranked, tail


def _lists(
    fold: Fold, scorer: Scorer, mixture: Weights, stride: int, rng: np.random.Generator
) -> tuple[Lists, Lists]:
    cases = fold.cases
    size = len(scorer.tracks)
    features = np.empty((len(cases), FEATURES * BLOCK), np.float32)
    context = np.empty((len(cases), CONTEXT), np.float32)
    shortlists = np.empty((len(cases), size), np.uint32)

    tail = _TailLists(fold, len(cases) // stride + 1, rng)
    for i, (history, target) in enumerate(cases):
        scorer.survey(history, mixture)
        features[i], context[i], shortlists[i] = scorer.features, scorer.context, scorer.tracks
        if i % stride == 0 and target not in scorer.tracks.tolist():
            tail.add(i, scorer, mixture)

    came = shortlists == np.array([case.target for case in cases])[:, None]
    used = np.flatnonzero(came.any(1) | (np.arange(len(cases)) % stride == 0))
    targets = np.where(came.any(1), came.argmax(1), size)[used]
    blocks = features.reshape(len(cases), FEATURES, BLOCK)
    entries, log_weights = _sample_shortlists(blocks[used, MIXTURE, :size], targets, rng)
    # Among the cases that are used, the rest comes `stride` times too seldom.
    log_weights[entries == size] = -np.inf if size == len(fold.evidence.hits) else -np.log(stride)
    sampled = blocks[used[:, None], :, entries]
    return Lists.of(sampled, context[used], log_weights), tail.lists(context, shortlists)


def _sample_shortlists(scores: Weights, targets: Array, rng: np.random.Generator) -> list[Array]:
    """Places in each shortlist, the target's first and the rest's included, and their weights."""
    count, size = scores.shape
    order = np.argsort(-scores, axis=1)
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


class _TailLists:
    """Each has the target, and draws: half by popularity and half from the seated tracks."""

    def __init__(self, fold: Fold, room: int, rng: np.random.Generator) -> None:
        self._fold, self._cases = fold, list[int]()
        self._draws = rng.random((room, TAIL_DRAWS))
        self._tracks = fold.popularity.searchsorted(self._draws * fold.popularity[-1])
        self._seated_chances = np.empty((room, TAIL_DRAWS), np.float32)
        self._features = np.empty((room, OUTLINE, TAIL_DRAWS), np.float32)

    def add(self, case: int, scorer: Scorer, mixture: Weights) -> None:
        """The `scorer` has just surveyed this case."""
        tally, row, half = scorer.tally, len(self._cases), TAIL_DRAWS // 2
        tracks, seated = self._tracks[row], tally.occupants[TRACK, 1 : tally.filled[TRACK]]
        tracks[0] = self._fold.cases[case].target
        tracks[half:] = seated[(self._draws[row, half:] * len(seated)).astype(np.int64)]
        self._seated_chances[row] = (tally.slots[TRACK][tracks] > 0) / len(seated)
        outlines = scorer.outline(tracks, mixture).reshape(OUTLINE, BLOCK)
        self._features[row] = outlines[:, :TAIL_DRAWS]
        self._cases.append(case)

    def lists(self, context: Weights, shortlists: Array) -> Lists:
        """Both arguments have a row for every case of the fold."""
        rows = slice(len(self._cases))
        tracks = self._tracks[rows].astype(np.uint32)
        chances = self._fold.evidence.facts[tracks, TRACK] + self._seated_chances[rows]
        listed = (tracks[:, :, None] == shortlists[self._cases, None]).any(2)
        log_weights = np.where(listed, -np.inf, -np.log(chances))
        return Lists.of(self._features[rows].transpose(0, 2, 1), context[self._cases], log_weights)
