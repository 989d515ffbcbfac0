"""The model conditioned on a profile: what follows well, among what the listener would want."""

from collections.abc import Callable

import numpy as np

from segue.core.arrays import Array, Floats, Indices
from segue.models.base import Candidates
from segue.radio.personal.lanes import ELSEWHERE, FAMILIAR, FORGOTTEN, NEW, POOL, Lanes
from segue.radio.personal.neighbours import Neighbours
from segue.radio.station import Source

DRAWS = 64
FROM_EACH_POOL = 32
MOST_FLOW = 6.0
"""How far what follows the last track may outweigh the pool. The rest moves between tastes."""
BALANCED_OVER = 20
BALANCING = 0.5
LEAST_LIFT = 0.01
POOL_LANES = np.repeat(np.arange(ELSEWHERE), FROM_EACH_POOL)


class Mix:
    """A station's source. While its lanes are empty it is just `flow`.

    By Bayes' rule a track's chance is the model's, times the listener's lift for its artist. The
    model proposes a short list; for all else its chance is about popularity, which the lift turns
    into the lane's own law. So a lane is the short list, lifted, plus a few draws from its pool.
    """

    def __init__(
        self,
        flow: Source,
        neighbours: Neighbours,
        lanes: Callable[[], Lanes],
        sharpness: float,
        artist_gap: int,
    ) -> None:
        self._flow, self._neighbours, self._current_lanes = flow, neighbours, lanes
        self._sharpness, self._artist_gap = sharpness, artist_gap
        self._lanes: Lanes | None = None
        self._following: Indices = np.empty(0, np.int32)

    def propose(self, history: Indices, rng: np.random.Generator) -> Candidates:
        lanes = self._lanes = self._current_lanes()
        if not lanes.shares.any():
            return self._flow.propose(history, rng)
        recent = self._neighbours.artist_of[history[-BALANCED_OVER:]]
        tracks, lane, weights = self._lifted(lanes, history, recent, rng)
        self._following = tracks
        lifted = np.bincount(lane, weights, ELSEWHERE + 1)
        flow = np.minimum(lifted, MOST_FLOW)
        # A lane that has had less than its share lately is likelier, so they alternate evenly.
        had = np.bincount(lanes.artists.at(recent), minlength=ELSEWHERE + 1)
        due = lanes.shares * np.exp(BALANCING * (lanes.shares * len(recent) - had)) / (1 + flow)
        weights *= (due * flow / np.maximum(lifted, 1e-30))[lane]
        pooled = lanes.pools[POOL_LANES, (rng.random(len(POOL_LANES)) * POOL).astype(np.intp)]
        totals = np.concatenate([weights, due[POOL_LANES] / FROM_EACH_POOL]).cumsum()
        draws = totals.searchsorted(rng.random(DRAWS) * totals[-1], "right")
        return Candidates(np.concatenate([tracks, pooled])[draws], np.ones(DRAWS), drawn=True)

    def scores(self, history: Indices) -> Floats:
        scores, lanes = self._flow.scores(history), self._lanes
        if lanes is not None:
            lifts = np.full(self._neighbours.size, LEAST_LIFT)
            lifts[lanes.artists.keys[:-1]] += (lanes.lifts * lanes.shares[lanes.artists.values])[
                :-1
            ]
            scores *= lifts[self._neighbours.artist_of]
        return scores

    def explain(self, history: Indices, track: int) -> str:
        artist = self._neighbours.artist_of[track : track + 1]
        lane = ELSEWHERE if self._lanes is None else self._lanes.artists.at(artist)[0]
        if self._lanes is None or lane == ELSEWHERE:
            return self._flow.explain(history, track)
        if lane == FAMILIAR:
            kind = "one of your artists"
        elif lane == FORGOTTEN:
            day = self._lanes.last_days.at(artist).astype("datetime64[D]").item()
            kind = f"an artist you last heard in {day:%B %Y}"
        else:
            kind = "new to you"
        if track in self._following:
            return f"{kind}; {self._flow.explain(history, track)}"
        return (
            f"{kind}, close to {self._nearest_known(self._lanes, artist)}" if lane == NEW else kind
        )

    def _lifted(
        self, lanes: Lanes, history: Indices, recent: Indices, rng: np.random.Generator
    ) -> tuple[Indices, Array, Floats]:
        """The model's proposals, their lanes and their weights. With no history it has none."""
        if not len(history):
            return history, history, np.empty(0)
        tracks, chances, drawn = self._flow.propose(history, rng)
        artists = self._neighbours.artist_of[tracks]
        weights = (chances / np.float64(chances.max(initial=0))) ** (self._sharpness - drawn)
        # The station would refuse these, and models often give them most of the mass.
        for artist in recent[::-1][: self._artist_gap].tolist():
            weights[artists == artist] = 0
        places = lanes.artists.places(artists)
        weights *= lanes.lifts[places] / (weights.sum() or 1)
        return tracks, lanes.artists.values[places], weights

    def _nearest_known(self, lanes: Lanes, artist: Indices) -> str:
        kin = self._neighbours.kin(int(artist[0]))[0]
        known = kin[lanes.artists.at(kin) == FAMILIAR]
        names = self._neighbours.catalog.names("artist")
        return str(names[int(known[0])]) if len(known) else "your taste"
