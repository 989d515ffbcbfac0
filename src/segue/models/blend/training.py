"""Learning the mixture and the networks from playlists that are held out of the counts in turn."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from segue.core import progress
from segue.core.arrays import Array, Floats, Weights
from segue.core.threads import in_threads
from segue.corpus.corpus import Corpus
from segue.graph.counting.playlists import Playlists
from segue.models.blend.descent import Lists, train
from segue.models.blend.examples import examples
from segue.models.blend.features import CONTEXT, FEATURES, OUTLINE
from segue.models.blend.folds import CASES, Fold, folds_of
from segue.models.blend.network import Network, silent
from segue.models.blend.scorer import Scorer
from segue.models.blend.signals import POPULARITY, PRIOR, TRACK, VOTERS

SAMPLED_PLAYS = 16_000_000
MIXTURE_CASES = 1500
PRIOR_CASES = 1
"""The prior weights count as much as this many cases."""
RAREST_REPLAY = 0.02
JOB = 1000
"""The cases that a thread takes at a time."""
MISSES = 50_000
"""Of the cases that the shortlist misses, at most so many are learned from."""
RANKER_WIDTHS, TAIL_WIDTHS = (48, 24), (16, 8)


class Learned(NamedTuple):
    mixture: Weights
    ranker: Network
    """Shares probability among the shortlist and the rest."""
    tail: Network
    """Shares the rest's among its tracks."""


UNTAUGHT = Learned(
    np.array([*PRIOR[:POPULARITY], 1e-3, RAREST_REPLAY], np.float32),
    silent(FEATURES, CONTEXT, RANKER_WIDTHS),
    silent(OUTLINE, CONTEXT, TAIL_WIDTHS),
)
"""For a history of which no playlist has a track or an artist, so that they can teach nothing
about it. It keeps to the history's own artists, albums and genres."""


def learn(playlists: Playlists) -> Learned:
    rng = np.random.default_rng(0)
    corpus = playlists.sample(SAMPLED_PLAYS, rng)
    folds = folds_of(corpus, rng)
    early = list(_until(MIXTURE_CASES, folds))
    mixture = np.append(_fit_mixture(early), _replay_factor(corpus)).astype(np.float32)
    if not early:
        return UNTAUGHT._replace(mixture=mixture)

    folds = chain(iter(early), folds)
    del early  # A fold is large, and each is let go when it has been used.
    made = _examples(folds, mixture, min(CASES, len(corpus.plays)), rng)
    lessons = zip(made, (RANKER_WIDTHS, TAIL_WIDTHS), rng.spawn(2), strict=True)
    return Learned(mixture, *in_threads(lambda job: train(*job), lessons))


def _examples(
    folds: Iterable[Fold], mixture: Weights, most: int, rng: np.random.Generator
) -> list[Lists]:
    """For the ranker and the tail, from at most so many cases."""
    stride = -(-most // MISSES)
    piles = _Pile(most), _Pile(most)
    with progress.task("Trying held-out playlists") as advance:
        for fold in folds:
            parts = fold.parts(JOB)
            jobs = zip(parts, rng.spawn(len(parts)), strict=True)
            for made in in_threads(lambda job: examples(job[0], mixture, stride, job[1]), jobs):
                for pile, lists in zip(piles, made, strict=True):
                    pile.add(lists)
            advance(len(fold.cases))
    return [pile.lists for pile in piles]


class _Pile:
    """Lists, added where they are to stay. Room that is never filled takes no memory."""

    def __init__(self, room: int) -> None:
        self._room, self._filled, self._arrays = room, 0, list[Array]()

    def add(self, lists: Lists) -> None:
        if not self._arrays:
            self._arrays = [np.empty((self._room, *part.shape[1:]), part.dtype) for part in lists]
        for whole, part in zip(self._arrays, lists, strict=True):
            whole[self._filled :][: len(part)] = part
        self._filled += len(lists.features)

    @property
    def lists(self) -> Lists:
        return Lists(*(whole[: self._filled] for whole in self._arrays))


def _until(cases: int, folds: Iterator[Fold]) -> Iterator[Fold]:
    while cases > 0 and (fold := next(folds, None)):
        cases -= len(fold.cases)
        yield fold


def _fit_mixture(folds: list[Fold]) -> Floats:
    """Expectation-maximisation, from the prior and drawn towards it."""
    (layers, signals), rows = VOTERS.T, []
    for evidence, cases, _ in folds:
        scorer = Scorer(evidence)
        for history, target in cases[:: max(1, len(cases) // MIXTURE_CASES)]:
            scorer.survey(history, UNTAUGHT.mixture)
            slots = scorer.tally.slots[layers, evidence.codes[target, layers]]
            votes = scorer.tally.votes[layers, signals, slots] / scorer.tally.totals
            shares = np.where(layers == TRACK, 1, evidence.facts[target, layers])
            rows.append(np.append(votes * shares, evidence.facts[target, TRACK]))
    chances, weights = np.array(rows, np.float64).reshape(-1, len(PRIOR)), PRIOR
    for _ in range(30):
        credit = weights * (chances / (chances @ weights)[:, None]).sum(0)
        weights = (credit + PRIOR_CASES * PRIOR) / (len(chances) + PRIOR_CASES)
    return weights


def _replay_factor(corpus: Corpus) -> float:
    """What the mixture multiplies a track by once it has played: little, if repeats are rare."""
    sample = [corpus.playlist(p) for p in range(0, len(corpus), len(corpus) // 1000 + 1)]
    repeats = sum(len(playlist) - len(np.unique(playlist)) for playlist in sample)
    return float(np.clip(5 * repeats / max(sum(map(len, sample)), 1), RAREST_REPLAY, 1))
