"""Learning the mixture and the networks from playlists that are held out of the counts in turn."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from segue.core import progress
from segue.core.arrays import Array, Indices, Offsets, Weights, offsets_of, take_rows
from segue.core.threads import in_threads
from segue.corpus.corpus import Corpus
from segue.graph.playlists import Playlists
from segue.models.blend.evidence import PLAYS, Evidence, gather, pieces
from segue.models.blend.features import CONTEXT, FEATURES, OUTLINE, SHORTLIST
from segue.models.blend.network import Lists, Network, train
from segue.models.blend.scout import Scout
from segue.models.blend.signals import PRIOR, TRACK, VOTERS

SAMPLED_PLAYS = 16_000_000
FOLDS = 10
CASES = 80_000
MIXTURE_CASES = 2000
TAIL_CASES = 12_000
PRIOR_CASES = 40
"""The prior weights count as much as this many cases."""
PART = 2000

STRATA = ((10, 10), (30, 10), (SHORTLIST - 40, 11))
"""Training sees a sample of a shortlist: all of its best 10, 10 of the next 30, and so on."""
TAIL_DRAWS = 48
RANKER_WIDTHS, TAIL_WIDTHS = (48, 24), (16, 8)
EPOCHS = 6


class Learned(NamedTuple):
    mixture: Weights
    ranker: Network
    """Shares probability among the shortlist and the rest."""
    tail: Network
    """Shares the rest's among its tracks."""


class Case(NamedTuple):
    history: Indices
    target: int


def learn(playlists: Playlists) -> Learned:
    rng = np.random.default_rng(0)
    corpus = _in_pieces(playlists.sample(SAMPLED_PLAYS, rng))
    folds = _folds(corpus, rng)
    first = next(folds, None)
    mixture = _fit_mixture(first, _replay_factor(corpus.offsets, corpus.plays))
    ranked, tails = [], []
    with progress.task("Trying held-out playlists") as advance:
        for evidence, cases in chain([first] if first else [], folds):
            parts = [cases[start : start + PART] for start in range(0, len(cases), PART)]
            seeded = zip(parts, rng.spawn(len(parts)), strict=True)
            for lists, tail in in_threads(partial(_examples, evidence, mixture), seeded):
                ranked.append(lists)
                tails.append(tail)
            advance(len(cases))
    ranker = train(_joined(ranked, FEATURES), RANKER_WIDTHS, EPOCHS, rng)
    return Learned(mixture, ranker, train(_joined(tails, OUTLINE), TAIL_WIDTHS, EPOCHS, rng))


def _in_pieces(corpus: Corpus) -> Corpus:
    """With long playlists cut, so that even a single one has parts to hold out."""
    offsets, origins = pieces(corpus.offsets)
    return Corpus(corpus.listed, offsets, corpus.plays, corpus.playlists[origins])


def _folds(corpus: Corpus, rng: np.random.Generator) -> Iterator[tuple[Evidence, list[Case]]]:
    """The counts without some playlists, and cases from those, until there are enough."""
    # Playlists of the same tracks share a fold, or the model would learn to expect copies.
    salts = rng.integers(1 << 32, size=len(corpus.listed))
    sums = np.diff(offsets_of(salts[corpus.plays])[corpus.offsets])
    kinds = np.unique(sums, return_inverse=True)[1]
    folds = rng.permutation(kinds.max() + 1)[kinds] % max(FOLDS, len(corpus.plays) // (4 * CASES))
    wanted = CASES
    for fold in range(FOLDS):
        held, kept = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        if len(held) == 0 or len(kept) == 0 or wanted < CASES // 10:
            return
        evidence = gather(Playlists.of(corpus.select(kept)), unplayed=0)
        offsets, plays = take_rows(corpus.offsets, corpus.plays, held)
        cases = _cases(offsets, plays, corpus.weights[held], evidence.facts[:, PLAYS], wanted, rng)
        wanted -= len(cases)
        if cases:
            yield evidence, cases


def _cases(
    offsets: Offsets,
    plays: Indices,
    weights: Weights,
    counts: Weights,
    most: int,
    rng: np.random.Generator,
) -> list[Case]:
    """Plays of tracks that the counts know, each with what came before it."""
    known = counts[plays] > 0
    owners = np.repeat(np.arange(len(weights)), np.diff(offsets))
    before = np.r_[0, np.cumsum(known)]
    familiar = plays[known]
    drawn = known & (rng.random(len(plays)) * weights.max() < weights[owners])
    drawn[offsets[:-1]] = False
    cases = []
    for place in np.sort(rng.permutation(np.flatnonzero(drawn))[:most]):
        start = offsets[owners[place]]
        history = familiar[before[start] : before[place]]
        # Stations also start from a track or two, and from tracks that no playlist has.
        if rng.random() < 0.1 or len(history) == 0:
            history = plays[max(start, place - rng.geometric(0.3)) : place]
        cases.append(Case(history, int(plays[place])))
    return cases


def _replay_factor(offsets: Offsets, plays: Indices) -> float:
    """What the mixture multiplies a track by once it has played: little, if repeats are rare."""
    sample = np.arange(0, len(offsets) - 1, len(offsets) // 1000 + 1)
    distinct = sum(len(np.unique(plays[offsets[p] : offsets[p + 1]])) for p in sample)
    return float(np.clip(5 * (1 - distinct / np.diff(offsets)[sample].sum()), 0.02, 1))


def _fit_mixture(fold: tuple[Evidence, list[Case]] | None, replay: float) -> Weights:
    """Expectation-maximisation, from the prior and drawn towards it."""
    layers, signals = VOTERS.T
    weights = prior = PRIOR
    if fold:
        evidence, cases = fold
        scout = Scout(evidence, np.append(prior, replay).astype(np.float32))
        tally, rows = scout.tally, []
        for history, target in cases[:: len(cases) // MIXTURE_CASES + 1]:
            scout.survey(history)
            votes = tally.votes[
                layers, signals, tally.slots[layers, evidence.codes[target, layers]]
            ]
            shares = np.where(layers == TRACK, 1, evidence.facts[target, layers])
            rows.append([*votes * shares / tally.totals, evidence.facts[target, TRACK]])
        chances = np.array(rows, np.float64)
        for _ in range(30):
            credit = weights * (chances / (chances @ weights)[:, None]).sum(0)
            weights = (credit + PRIOR_CASES * prior) / (len(chances) + PRIOR_CASES)
    return np.append(weights, replay).astype(np.float32)


def _examples(
    evidence: Evidence, mixture: Weights, part: tuple[list[Case], np.random.Generator]
) -> tuple[Lists, Lists]:
    """Sampled lists for the ranker, and for the tail where the shortlist missed."""
    cases, rng = part
    scout = Scout(evidence, mixture)
    size = min(SHORTLIST, len(evidence.hits))
    features = np.empty((len(cases), FEATURES, SHORTLIST + 1), np.float32)
    context = np.empty((len(cases), CONTEXT), np.float32)
    targets = np.full(len(cases), size)
    popularity = np.cumsum(evidence.facts[:, TRACK], dtype=np.float64)
    tails, missed = [], []
    for i, (history, target) in enumerate(cases):
        tracks = scout.survey(history)
        features[i], context[i] = scout.features.reshape(FEATURES, -1), scout.context
        if len(found := np.flatnonzero(tracks == target)):
            targets[i] = found[0]
        elif len(tails) < len(cases) // 2:
            tails.append(_tail_list(scout, tracks, target, popularity, rng))
            missed.append(i)
    entries, log_weights = _sample(features[:, 0, :size], targets, rng)
    if size == len(evidence.hits) and size <= SHORTLIST:
        log_weights[entries == size] = -np.inf
    lists = Lists(features[np.arange(len(cases))[:, None], :, entries], context, log_weights)
    return lists, Lists(
        np.array([t[0] for t in tails], np.float32).reshape(-1, TAIL_DRAWS, OUTLINE),
        context[missed],
        np.array([t[1] for t in tails], np.float32).reshape(-1, TAIL_DRAWS),
    )


def _sample(scores: Weights, targets: Array, rng: np.random.Generator) -> tuple[Array, Weights]:
    """Entries of each list by `STRATA`, the target first and the rest included, and their weights."""
    count, size = scores.shape
    order = np.argsort(-scores, axis=1, kind="stable")
    entries, log_weights, start = [np.full((count, 1), size)], [np.zeros((count, 1))], 0
    for width, drawn in STRATA:
        stratum = order[:, start : start + width]
        keys = np.where(stratum == targets[:, None], -1, rng.random(stratum.shape))
        taken = np.take_along_axis(stratum, np.argsort(keys, axis=1)[:, :drawn], axis=1)
        padding = ((0, 0), (0, drawn - taken.shape[1]))
        weight = np.log(max(stratum.shape[1] / drawn, 1))
        entries.append(np.pad(taken, padding, constant_values=-1))
        log_weights.append(np.pad(np.full(taken.shape, weight), padding, constant_values=-np.inf))
        start += width
    sample = np.hstack(entries)
    first = np.argsort(sample != targets[:, None], axis=1, kind="stable")
    return np.take_along_axis(sample, first, 1), np.take_along_axis(
        np.hstack(log_weights, dtype=np.float32), first, 1
    )


def _tail_list(
    scout: Scout, shortlist: Indices, target: int, popularity: Array, rng: np.random.Generator
) -> tuple[Weights, Array]:
    """The target among draws, half by popularity and half from the tracks that were considered."""
    tally, half = scout.tally, TAIL_DRAWS // 2
    considered = tally.filled[TRACK] - 1
    draws = rng.random(TAIL_DRAWS)
    tracks = np.append(
        popularity.searchsorted(draws[:half] * popularity[-1]),
        tally.occupants[TRACK, 1 + (draws[half:] * considered).astype(np.int64)],
    )
    tracks[0] = target
    chances = scout.evidence.facts[tracks, TRACK] + (tally.slots[TRACK, tracks] > 0) / considered
    listed = (tracks[:, None] == shortlist).any(1)
    return scout.outline(tracks).reshape(OUTLINE, -1).T[: len(tracks)], np.where(
        listed, -np.inf, -np.log(chances)
    )


def _joined(parts: list[Lists], features: int) -> Lists:
    if not parts:
        return Lists(
            *(np.empty(shape, np.float32) for shape in ((0, 0, features), (0, CONTEXT), (0, 0)))
        )
    return Lists(*map(np.concatenate, zip(*parts, strict=True)))
