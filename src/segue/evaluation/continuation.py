"""Playlist continuation, after the RecSys Challenge 2018: given the start, name the rest."""

from typing import NamedTuple

import numpy as np

from segue.core.arrays import Array, Floats, Indices
from segue.corpus.splits import Split
from segue.evaluation.examination import Examination

GIVEN = (1, 5, 10, 25, 100)
SUGGESTED = 500
PAGE = 10
MEASURES = ("r_precision", "continuation_ndcg", "clicks")


class Cut(NamedTuple):
    """A playlist whose plays are given from `start` to `middle`, and withheld up to `end`."""

    start: int
    middle: int
    end: int


def choose_cuts(split: Split, limit: int, seed: int) -> list[Cut]:
    """Up to `limit` test playlists, each cut at one of `GIVEN` so as to withhold at least half.

    One that began in training is cut where training ends.
    """
    offsets, plays = split.test.offsets, split.test.plays
    rng = np.random.default_rng(seed)
    cuts: list[Cut] = []
    for playlist in rng.permutation(np.flatnonzero(np.diff(offsets) > 1)):
        if len(cuts) == limit:
            break
        start, end = offsets[playlist : playlist + 2].tolist()
        if len(trained := np.flatnonzero(~split.held_out[start:end])):
            middle = start + int(trained[-1]) + 1
        else:
            middle = start + int(rng.choice([n for n in GIVEN if 2 * n <= end - start]))
        if not np.isin(plays[middle:end], plays[start:middle]).all():
            cuts.append(Cut(start, middle, end))
    return cuts


def continuations(examination: Examination, split: Split, cuts: list[Cut]) -> dict[str, Floats]:
    """Each of `MEASURES` for each cut."""
    values, plays = np.empty((len(cuts), len(MEASURES))), split.test.plays
    answers = examination.scores([(cut.start, cut.middle) for cut in cuts])
    for row, (start, middle, end), scores in zip(values, cuts, answers, strict=True):
        given = plays[start:middle]
        row[:] = measures(withheld_ranks(scores, given, np.setdiff1d(plays[middle:end], given)))
    return dict(zip(MEASURES, values.T, strict=True))


def withheld_ranks(scores: Floats, given: Indices, withheld: Indices) -> Array:
    """Their places, in rising order, among all but the given tracks. Ties count against them."""
    scores = np.where(np.isnan(scores), -np.inf, scores)
    others = np.delete(scores, np.concatenate([given, withheld]))
    others.sort()
    ahead = len(others) - np.searchsorted(others, scores[withheld], "left")
    return np.sort(ahead) + np.arange(1, len(withheld) + 1)


def measures(ranks: Array) -> tuple[float, float, float]:
    """R-precision, NDCG and clicks of one list of `SUGGESTED` tracks."""
    found = ranks[ranks <= SUGGESTED]
    ideal = np.arange(1, min(len(ranks), SUGGESTED) + 1)
    ndcg = np.sum(1 / np.log2(found + 1)) / np.sum(1 / np.log2(ideal + 1))
    clicks = (found[0] - 1) // PAGE if len(found) else SUGGESTED // PAGE + 1
    return float(np.count_nonzero(found <= len(ranks)) / len(ranks)), float(ndcg), float(clicks)
