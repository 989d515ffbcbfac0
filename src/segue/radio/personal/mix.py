"""The model conditioned on a profile: what follows well, among what the listener would want.

By Bayes' rule a track's chance is the model's, times the listener's lift for its artist. The model
proposes a short list. For all other tracks its chance is about their popularity, which the lift
turns into the lane's own law. So a lane is the short list, lifted, and then the lane's pool.
Most draws from a pool lean towards the last artist's kin, or the radio would sound like a shuffle.
"""

from functools import partial

import numpy as np

from segue.core.arrays import Array, Floats, Indices, Weights
from segue.core.jit import kernel
from segue.models.base import Candidates
from segue.radio.choosing import Source
from segue.radio.filters import Playable
from segue.radio.personal.lanes import ELSEWHERE, FAMILIAR, FORGOTTEN, NEW, Lanes, Layouts
from segue.radio.plan import Plan

DRAWS = 64
SPARES = 36
"""From the pools, at almost no chance: if the rules refuse every draw, they save a full search."""
MOST_FLOW = 6.0
"""How far the short list may outweigh the pool, whose draws move a station between tastes."""
TRIES = 16
"""A draw that leans is the closest to the last artist of so many from the pool."""
FREE_DRAWS = 16
"""These do not lean, so that no taste holds a station for long."""
BALANCED_OVER = 20
BALANCING = 0.5
LEAST_LIFT = 0.01

_NOTHING = Candidates(np.empty(0, np.int32), np.empty(0))
_CHANCES = np.repeat([1, 1e-60], [DRAWS, SPARES])


class Mix:
    """A station's source. While its lanes are empty it is just `flow`."""

    def __init__(
        self,
        flow: Source,
        layouts: Layouts,
        plan: Plan,
        members: Indices | None,
        playable: Playable,
    ) -> None:
        self._flow, self._index = flow, layouts.index
        key = repr(plan.steering), members is None or members.tobytes()
        self._current_lanes = partial(layouts.lanes, key, plan.steering, members, playable)
        self._sharpness, self._artist_gap = plan.steering.sharpness, plan.rules.artist_gap
        self._lanes: Lanes | None = None
        self._short_list = _NOTHING.tracks

    def propose(self, history: Indices, rng: np.random.Generator) -> Candidates:
        lanes = self._lanes = self._current_lanes()
        if lanes.empty:
            return self._flow.propose(history, rng)
        # With no history the model would only offer what is popular with everyone.
        tracks, chances, drawn, _ = self._flow.propose(history, rng) if len(history) else _NOTHING
        self._short_list = tracks
        artist_of, draws = self._index.artist_of, np.empty(DRAWS + SPARES, np.int32)
        kin = self._index.kin(int(artist_of[history[-1]]))[0] if len(history) else history
        _draw(
            tracks, artist_of.take(tracks), chances.astype(np.float64), self._sharpness - drawn,
            artist_of.take(history[: -BALANCED_OVER - 1 : -1]), self._artist_gap,
            *lanes.artists, lanes.lifts, lanes.shares, lanes.pools, artist_of, kin,
            rng.random(len(draws)), draws,
        )  # fmt: skip
        return Candidates(draws, _CHANCES)

    def scores(self, history: Indices) -> Floats:
        lanes = self._current_lanes()
        (artists, lane), lifts = lanes.artists, np.full(self._index.size, LEAST_LIFT)
        lifts[artists[:-1]] += (lanes.lifts * lanes.shares[lane])[:-1]
        return np.asarray(self._flow.scores(history) * lifts[self._index.artist_of])

    def explain(self, history: Indices, track: int) -> str:
        lanes, artist = self._lanes or self._current_lanes(), self._index.artist_of[track]
        lane = lanes.artists.get(artist)
        if lane == ELSEWHERE:
            return self._flow.explain(history, track)
        if lane == FORGOTTEN:
            day = lanes.last_days.get(artist).astype("datetime64[D]").item()
            kind = f"an artist you last heard in {day:%B %Y}"
        else:
            kind = "new to you" if lane == NEW else "one of your artists"
        if track in self._short_list:
            return f"{kind}; {self._flow.explain(history, track)}"
        return f"{kind}, close to {self._nearest_known(lanes, artist)}" if lane == NEW else kind

    def _nearest_known(self, lanes: Lanes, artist: int) -> str:
        kin = self._index.kin(int(artist))[0]
        lane = lanes.artists.at(kin)
        known = kin[(lane == FAMILIAR) | (lane == FORGOTTEN)]
        names = self._index.catalog.names("artist")
        return str(names[int(known[0])]) if len(known) else "your taste"


@kernel
def _draw(
    tracks: Indices,
    artists: Indices,
    weights: Floats,
    power: float,
    recent: Indices,
    artist_gap: int,
    keys: Indices,
    lane_at: Array,
    lifts: Weights,
    shares: Floats,
    pools: Indices,
    artist_of: Indices,
    kin: Indices,
    uniforms: Floats,
    draws: Indices,
) -> None:
    """Fill `draws` from the mix. `weights` starts as the model's; `recent` is newest first."""
    size, largest, mass = len(tracks), 0.0, 0.0
    for i in range(size):
        largest = max(largest, weights[i])
    lanes, lifted = np.empty(size, np.int64), np.zeros(len(shares))
    for i in range(size):
        weight = (weights[i] / largest) ** power
        # The station would refuse these, and models often give them most of the mass.
        for age in range(min(artist_gap, len(recent))):
            weight *= artists[i] != recent[age]
        place = _place(keys, artists[i])
        lanes[i], weights[i] = lane_at[place], weight * lifts[place]
        lifted[lanes[i]] += weights[i]
        mass += weight

    # A lane that has had less than its share lately is likelier, so that they alternate evenly.
    had, scales = np.zeros(len(shares)), np.zeros(len(shares))
    for artist in recent:
        had[lane_at[_place(keys, artist)]] += 1
    totals = np.zeros(len(pools) + size + 1)
    for lane in range(len(pools)):
        flow = min(lifted[lane] / mass, MOST_FLOW) if lifted[lane] else 0.0
        due = shares[lane] * np.exp(BALANCING * (shares[lane] * len(recent) - had[lane]))
        totals[lane + 1] = totals[lane] + due / (1 + flow)
        scales[lane] = due * flow / (1 + flow) / lifted[lane] if flow else 0.0
    for i in range(size):
        totals[len(pools) + i + 1] = totals[len(pools) + i] + weights[i] * scales[lanes[i]]

    for i in range(len(draws)):
        spare_lane = i % len(pools)
        if i >= DRAWS and shares[spare_lane] > 0:
            draws[i] = pools[spare_lane, int(uniforms[i] * pools.shape[1])]
            continue
        mark = uniforms[i] * totals[-1]
        low = _last_up_to(totals, mark)
        if low >= len(pools):
            draws[i] = tracks[low - len(pools)]
        else:
            along = (mark - totals[low]) / (totals[low + 1] - totals[low])
            tries = 1 if i < FREE_DRAWS else TRIES
            draws[i] = _closest(pools[low], along, tries, artist_of, kin)


@kernel
def _closest(pool: Indices, along: float, tries: int, artist_of: Indices, kin: Indices) -> int:
    """Of tracks evenly spaced around the pool, the first whose artist is earliest in `kin`."""
    best, chosen = len(kin) + 1, 0
    for turn in range(tries):
        track = pool[int((along + turn / tries) * len(pool)) % len(pool)]
        artist, rank = artist_of[track], len(kin)
        for k in range(len(kin)):
            rank = min(rank, k if kin[k] == artist else len(kin))
        if rank < best:
            best, chosen = rank, track
    return chosen


@kernel
def _place(keys: Indices, key: int) -> int:
    """Where a `Sparse` has the value for this key."""
    place = _last_up_to(keys, key)
    return place if keys[place] == key else -1


@kernel
def _last_up_to(ascending: Array, value: float) -> int:
    """The last place, short of the very last, that holds no more than `value`; or else 0."""
    low, high = 0, len(ascending) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if ascending[middle] <= value else (low, middle)
    return low
