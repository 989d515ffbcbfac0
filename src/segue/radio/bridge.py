"""Candidates for a smooth path from one track to another, on any model.

The model is asked what follows a few hundred tracks around and between the two ends. Random walks
with restart from each end then place every track of that small graph between them: its position
is the logarithm of the ratio of the two visiting rates, in which popularity cancels.
"""

import numpy as np

from segue.core.arrays import Array, Floats, Indices
from segue.models.base import Candidates, Predictor, best_of

ROUNDS = 6
ASKED_PER_ROUND = 12
FOLLOWERS = 50
RESTART = 0.15
SWEEPS = 24
FORESIGHT = 8
SHORT_LIST = 12
FAINT = 1e-12


class Bridge:
    def __init__(self, predictor: Predictor, origin: int, target: int) -> None:
        self._predictor, self._target = predictor, target
        self._followers: dict[int, tuple[Indices, Floats]] = {}
        asking = [origin, target]
        for _ in range(ROUNDS):
            self._followers |= {
                t: predictor.top(np.array([t], np.int32), FOLLOWERS) for t in asking
            }
            self._link()
            here, there = self._visits(origin), self._visits(target)
            unasked = ~np.isin(self._tracks, list(self._followers))
            frontier = [best_of(v * unasked, ASKED_PER_ROUND) for v in (here, there, here * there)]
            asking = self._tracks[np.unique(frontier)].tolist()
        self._positions = np.log(there + FAINT) - np.log(here + FAINT)
        self._first, self._last = (
            float(np.average(self._positions, weights=self._links_of(end) + FAINT))
            for end in (origin, target)
        )
        self._pull = np.ones(len(self._tracks))

    def aim(self, progress: float, stride: float) -> None:
        """Ask for tracks `progress` of the way along, where one track covers `stride` of it."""
        marks = np.arange(progress, 1, stride)[: FORESIGHT + 1]
        # Working back from further along favours the tracks from which the pace can be kept.
        onward = np.ones(len(self._tracks))
        if len(marks) <= FORESIGHT:
            onward = self._step_back(self._tracks == self._target)
        for mark in marks[:0:-1]:
            onward = self._step_back(onward * self._on_pace(mark, stride))
        self._pull = onward * self._on_pace(progress, stride)

    def scores(self, history: Indices) -> Floats:
        following = self._predictor.scores(history)
        scores = following * FAINT**3
        scores[self._tracks] += (following[self._tracks] + FAINT) * self._pull
        return scores

    def propose(self, history: Indices, rng: np.random.Generator) -> Candidates:
        scores = self.scores(history)[self._tracks]
        best = best_of(scores, SHORT_LIST)
        return Candidates(self._tracks[best], scores[best])

    def explain(self, history: Indices, track: int) -> str:
        return self._predictor.explain(history, track)

    def _on_pace(self, progress: float, stride: float) -> Array:
        span = self._last - self._first
        tolerance = max(abs(span) * min(stride, 0.25), 0.1)
        miss = np.abs(self._positions - self._first - span * progress) / tolerance
        # Heavy tails: a track that follows well may be a little off the pace.
        return np.asarray((1 + miss**2 / 4) ** -4.0)

    def _step_back(self, wanted: Array) -> Array:
        """How well each track leads to the wanted ones, with 1 as the best."""
        leads = self._spread(wanted) / self._degrees
        return np.asarray(leads / (leads.max() or 1) + FAINT)

    def _link(self) -> None:
        """Join what has been asked so far into an undirected graph over `_tracks`."""
        rows = self._followers.values()
        tails = np.repeat(list(self._followers), [len(tracks) for tracks, _ in rows])
        heads = np.concatenate([tracks for tracks, _ in rows])
        shares = np.concatenate([s / (s.sum() + FAINT) for _, s in rows]) * (tails != heads)
        tracks, self._tails = np.unique(np.concatenate([tails, heads]), return_inverse=True)
        self._tracks: Indices = tracks.astype(np.int32)
        self._heads = np.roll(self._tails, len(tails))
        self._weights = np.tile(np.maximum(shares, 0), 2)
        self._degrees = self._spread(np.ones(len(tracks))) + FAINT

    def _spread(self, mass: Array) -> Array:
        return np.bincount(self._heads, mass[self._tails] * self._weights, len(self._tracks))

    def _links_of(self, track: int) -> Array:
        return self._spread(self._tracks == track)

    def _visits(self, track: int) -> Array:
        home: Array = (self._tracks == track) * RESTART
        visits = home
        for _ in range(SWEEPS):
            visits = home + (1 - RESTART) * self._spread(visits / self._degrees)
        return visits
