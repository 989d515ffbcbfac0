"""Whether one model is better than another, from their differences on the same cases."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from segue.core.arrays import Array, Floats

CONFIDENCE = 0.95


class Lead(NamedTuple):
    mean: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    """Two-sided. It is below 0.05 exactly when the interval leaves out 0."""


def paired_test(differences: Floats, playlists: Array) -> Lead:
    """A t-test whose standard error comes from leaving out one playlist at a time.

    The cases of one playlist are not independent, so the playlist is the unit. This jackknife
    keeps its level where a few long playlists hold most of the cases.
    """
    counts = np.bincount(playlists)
    sums, counts = np.bincount(playlists, differences)[counts > 0], counts[counts > 0]
    mean, freedom = float(sums.sum() / counts.sum()), len(counts) - 1
    if not freedom:
        return Lead(mean)
    without_each = (sums.sum() - sums) / (counts.sum() - counts)
    error = float(np.sqrt(freedom * without_each.var()))
    if not error:
        return Lead(mean, mean, mean, float(mean == 0))
    margin = float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * error
    return Lead(mean, mean - margin, mean + margin, float(2 * stdtr(freedom, -abs(mean) / error)))
