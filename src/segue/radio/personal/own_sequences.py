"""A listener's own running order, laid over the model for them alone."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from segue.core.arrays import Floats, Indices
from segue.models.base import Candidates, Predictor
from segue.radio.personal.signals import UNDATED, Signals

SITTING_GAP = 30 * 60
MOST_STEPS = 50_000
MOST_FOLLOWERS = 200
LARGEST_SHARE = 0.5
HALF_TRUSTED_AT = 2


class Steps(NamedTuple):
    """Each track that the listener played, oldest first, and the one that it led to."""

    tracks: Indices
    followers: Indices


def steps_of(signals: Signals) -> Steps:
    """What a station picked is left out, or it would teach itself its own accidents."""
    own = np.flatnonzero(signals.played & signals.chosen & (signals.second > UNDATED))[-MOST_STEPS:]
    tracks, artists, seconds = signals.track[own], signals.artist[own], signals.second[own]
    sittings = np.cumsum(np.diff(seconds, prepend=seconds[:1]) > SITTING_GAP)
    # Rotation keeps an artist's tracks apart, so each leads to the next track by someone else.
    changes = 1 + np.flatnonzero((artists[1:] != artists[:-1]) | (artists[1:] < 0))
    ends = np.repeat(changes, np.diff(changes, prepend=0))
    first, followers = tracks[: len(ends)], tracks[ends]
    kept = (sittings[: len(ends)] == sittings[ends]) & (first >= 0) & (followers >= 0)
    return Steps(first[kept], followers[kept])


class OwnSequences:
    """A source: the model's law, mixed with what the listener has played after the last track."""

    def __init__(self, predictor: Predictor, steps: Callable[[], Steps]) -> None:
        self._predictor, self._steps = predictor, steps

    def propose(self, history: Indices, rng: np.random.Generator) -> Candidates:
        proposed = self._predictor.propose(history, rng)
        own = self._after(history)
        if not len(own):
            return proposed
        chances = np.ones(len(proposed.tracks)) if proposed.drawn else proposed.chances
        kindred = proposed.kindred
        return Candidates(
            np.append(proposed.tracks, own),
            np.append(chances, np.full(len(own), _chance_of_each(own) * (chances.sum() or 1))),
            kindred=None if kindred is None else np.append(kindred, np.ones(len(own), np.bool_)),
        )

    def scores(self, history: Indices) -> Floats:
        scores, own = self._predictor.scores(history), self._after(history)
        if len(own):
            np.add.at(scores, own, _chance_of_each(own) * scores.sum())
        return scores

    def explain(self, history: Indices, track: int) -> str:
        if track in self._after(history):
            return f"you have played it after {self._predictor.catalog.label(history[-1])}"
        return self._predictor.explain(history, track)

    def _after(self, history: Indices) -> Indices:
        """The latest followers of the last track, with repeats."""
        tracks, followers = self._steps()
        if not len(history):
            return followers[:0]
        return followers.compress(tracks == history[-1])[-MOST_FOLLOWERS:]


def _chance_of_each(own: Indices) -> float:
    """As a multiple of the model's whole mass."""
    share = LARGEST_SHARE * len(own) / (len(own) + HALF_TRUSTED_AT)
    return share / (1 - share) / len(own)
