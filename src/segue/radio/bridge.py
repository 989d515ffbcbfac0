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
        span = self._last - self._first
        tolerance = max(abs(span) * min(stride, 0.25) / 2, 0.1)
        miss = np.abs(self._positions - self._first - span * progress) / tolerance
        # Heavy tails: a track that follows well may be a little off the pace.
        self._pull = (1 + miss**2 / 4) ** -4.0
        if progress + stride >= 1:
            self._pull *= self._links_of(self._target) + FAINT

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

    def _spread(self, mass: Array) -> Array:
        return np.bincount(self._heads, mass[self._tails] * self._weights, len(self._tracks))

    def _links_of(self, track: int) -> Array:
        return self._spread(self._tracks == track)

    def _visits(self, track: int) -> Array:
        degrees = self._spread(np.ones(len(self._tracks))) + FAINT
        home: Array = (self._tracks == track) * RESTART
        visits = home
        for _ in range(SWEEPS):
            visits = home + (1 - RESTART) * self._spread(visits / degrees)
        return visits
