"""Learning the mixture and the networks from playlists that are held out of the counts in turn."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from segue.core import progress
from segue.core.arrays import Floats, Weights
from segue.core.threads import in_threads
from segue.corpus.corpus import Corpus
from segue.graph.counting.playlists import Playlists
from segue.models.blend.examples import examples
from segue.models.blend.features import CONTEXT, FEATURES, OUTLINE
from segue.models.blend.folds import Fold, folds_of
from segue.models.blend.network import Lists, Network, silent, train
from segue.models.blend.scorer import Scorer
from segue.models.blend.signals import POPULARITY, PRIOR, TRACK, VOTERS

SAMPLED_PLAYS = 16_000_000
MIXTURE_CASES = 1500
PRIOR_CASES = 1
"""The prior weights count as much as this many cases."""
RAREST_REPLAY = 0.02
PART = 1000
RANKER_WIDTHS, TAIL_WIDTHS = (48, 24), (16, 8)
EPOCHS = 6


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

    made: list[tuple[Lists, Lists]] = []
    with progress.task("Trying held-out playlists") as advance:
        for evidence, cases in chain(early, folds):
            parts = [Fold(evidence, cases[at : at + PART]) for at in range(0, len(cases), PART)]
            seeded = zip(parts, rng.spawn(len(parts)), strict=True)
            made += in_threads(lambda job: examples(job[0], mixture, job[1]), seeded)
            advance(len(cases))
    ranked, tails = map(_joined, zip(*made, strict=True))
    made.clear()
    lessons = zip((ranked, tails), (RANKER_WIDTHS, TAIL_WIDTHS), rng.spawn(2), strict=True)
    return Learned(mixture, *in_threads(lambda job: train(job[0], job[1], EPOCHS, job[2]), lessons))


def _until(cases: int, folds: Iterator[Fold]) -> Iterator[Fold]:
    while cases > 0 and (fold := next(folds, None)):
        cases -= len(fold.cases)
        yield fold


def _fit_mixture(folds: list[Fold]) -> Floats:
    """Expectation-maximisation, from the prior and drawn towards it."""
    (layers, signals), rows = VOTERS.T, []
    for evidence, cases in folds:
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


def _joined(parts: Iterable[Lists]) -> Lists:
    return Lists(*map(np.concatenate, zip(*parts, strict=True)))
