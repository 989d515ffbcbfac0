"""Ends a run of tracks within seconds of a given time, by the lengths of the last few."""

from collections.abc import Sequence

import numpy as np

from segue.core.arrays import Floats

FITTED_PICKS = 4
LONGEST_SPAN = 3600
"""The most seconds ahead of the end at which lengths begin to matter."""
TOLERANCE = 4.0
SHARPNESS = 8

Choice = tuple[Floats, Floats]
"""The durations of the tracks that could fill one place, and their weights."""


def prospects(left: float, durations: Floats, later: Sequence[Choice]) -> Floats:
    """For each of the `durations`, how well the time `left` can be met if that one comes next.

    It works back from the end: a time is as good as the times that a track can lead to from it.
    A run may end just after its time, but never before.
    """
    overruns = np.arange(-LONGEST_SPAN, 0.0) + 0.5
    ended = (1 + (overruns / TOLERANCE) ** 2) ** -SHARPNESS
    ahead = np.zeros(int(left) + 1)
    for lengths, weights in reversed(later):
        steps = np.bincount(np.clip(lengths.round(), 1, LONGEST_SPAN).astype(np.int64), weights)
        worth = np.concatenate([ended[LONGEST_SPAN - len(steps) + 1 :], ahead])
        ahead = np.convolve(worth, steps / (steps.sum() or 1), "valid")
    # The place of a time is the whole second below it, except that 0 has ended.
    places = np.ceil(left - durations).astype(np.int64) - 1 + LONGEST_SPAN
    return np.concatenate([ended, ahead]).take(places, mode="clip")
