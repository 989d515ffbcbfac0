"""Playlist continuation, after the RecSys Challenge 2018: given the start, name the rest."""

from typing import NamedTuple

import numpy as np

from segue.core.arrays import Array, Floats, Indices, Offsets
from segue.evaluation.intervals import Figures, ratio, resampled_totals, with_intervals
from segue.models.base import Predictor

GIVEN = (1, 5, 10, 25, 100)
SUGGESTED = 500
PAGE = 10
MEASURES = ("r_precision", "continuation_ndcg", "clicks")


class Cut(NamedTuple):
    """A playlist whose plays are given from `start` to `middle`, and withheld up to `end`."""

    start: int
    middle: int
    end: int


def choose_cuts(offsets: Offsets, plays: Indices, limit: int, seed: int) -> list[Cut]:
    """Up to `limit` playlists, each cut at one of `GIVEN` so as to withhold at least half."""
    rng = np.random.default_rng(seed)
    cuts: list[Cut] = []
    for playlist in rng.permutation(np.flatnonzero(np.diff(offsets) > 1)):
        if len(cuts) == limit:
            break
        start, end = offsets[playlist : playlist + 2].tolist()
        middle = start + int(rng.choice([given for given in GIVEN if 2 * given <= end - start]))
        if not np.isin(plays[middle:end], plays[start:middle]).all():
            cuts.append(Cut(start, middle, end))
    return cuts


def continuation(predictor: Predictor, plays: Indices, cuts: list[Cut], seed: int) -> Figures:
    values = np.empty((len(cuts), len(MEASURES)))
    for row, (start, middle, end) in zip(values, cuts, strict=True):
        given = plays[start:middle]
        withheld = np.setdiff1d(plays[middle:end], given)
        row[:] = measures(withheld_ranks(predictor.scores(given), given, withheld))
    columns = dict(zip(MEASURES, values.T, strict=True))
    totals = resampled_totals(columns | {"playlists": np.ones(len(cuts))}, seed)
    return with_intervals({name: ratio(totals[name], totals["playlists"]) for name in MEASURES})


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
