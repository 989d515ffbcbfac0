"""Held-out playlists, as cases to predict from the counts of all the other playlists."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from segue.core.arrays import Floats, Indices, Mask, offsets_of, row_numbers
from segue.corpus.corpus import Corpus
from segue.graph.counting.playlists import InMemory
from segue.models.blend.evidence import PLAYS, Evidence, gather, pieces
from segue.models.blend.signals import TRACK

FOLDS = 10
CASES = 100_000
CUT_SHORT = 0.1
"""The share of cases that stand for a station's start: a few tracks, perhaps in no playlist."""


class Case(NamedTuple):
    history: Indices
    target: int


class Fold(NamedTuple):
    evidence: Evidence
    cases: list[Case]
    popularity: Floats
    """The running total of the tracks' shares of the plays, to draw them by."""

    def parts(self, size: int) -> list["Fold"]:
        firsts = range(0, len(self.cases), size)
        return [self._replace(cases=self.cases[first : first + size]) for first in firsts]


def folds_of(corpus: Corpus, rng: np.random.Generator) -> Iterator[Fold]:
    """One fold after another, until there are enough cases or all playlists have had their turn."""
    # Long playlists are cut first, so that even a single one has parts to hold out.
    offsets, origins = pieces(corpus.offsets)
    corpus = Corpus(corpus.listed, offsets, corpus.plays, corpus.playlists[origins])
    # Playlists of the same tracks share a fold, or the model would learn to expect copies.
    salts = rng.integers(1 << 32, size=len(corpus.listed))
    sums = np.diff(offsets_of(salts[corpus.plays])[offsets])
    kinds = np.unique(sums, return_inverse=True)[1]
    folds = rng.permutation(kinds.max() + 1)[kinds] % max(FOLDS, len(corpus.plays) // (4 * CASES))
    wanted = CASES
    for fold in range(min(FOLDS, folds.max() + 1) if folds.any() else 0):
        evidence = gather(InMemory(corpus.select(np.flatnonzero(folds != fold))), unplayed=0)
        held = corpus.select(np.flatnonzero(folds == fold))
        if cases := _cases(held, evidence.facts[held.plays, PLAYS] > 0, wanted, rng):
            yield Fold(evidence, cases, np.cumsum(evidence.facts[:, TRACK], dtype=np.float64))
        wanted -= len(cases)
        if wanted < CASES // 10:
            return


def _cases(held: Corpus, known: Mask, most: int, rng: np.random.Generator) -> list[Case]:
    """Some of the `known` plays, each with the known ones before it. Light playlists give fewer."""
    offsets, plays, weights = held.offsets, held.plays, held.weights
    owners = row_numbers(offsets)
    drawn = known & (rng.random(len(plays)) * min(1, weights.max()) < weights[owners])
    drawn &= np.arange(len(plays)) > offsets[owners]
    places = np.sort(rng.permutation(np.flatnonzero(drawn))[:most])
    starts = offsets[owners[places]]

    # Both kinds of history are slices of one array: the known plays, and then all of them.
    familiar, known_before = plays[known], offsets_of(known)
    cut = (rng.random(len(places)) < CUT_SHORT) | (known_before[starts] == known_before[places])
    late_starts = np.maximum(starts, places - rng.geometric(0.3, len(places)))
    firsts = np.where(cut, len(familiar) + late_starts, known_before[starts])
    stops = np.where(cut, len(familiar) + places, known_before[places])
    both = np.concatenate([familiar, plays])
    spans = zip(firsts.tolist(), stops.tolist(), plays[places].tolist(), strict=True)
    return [Case(both[first:stop], target) for first, stop, target in spans]
