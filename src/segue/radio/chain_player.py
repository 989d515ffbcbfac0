"""Plays `hmm` as the post does, with the draws and the rotation checks in one compiled loop."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from segue.core.arrays import Array, Floats, Indices, Mask
from segue.core.jit import kernel
from segue.models.hmm import Chain, Hmm, running_shares
from segue.radio.rotation import Ledger, Rotation, may_play, try_play

TRIES = 24
STATE, LAP = range(2)


class Odds(NamedTuple):
    """Running totals of the chain's transitions and emissions, each with a leading 0."""

    transitions: Floats
    emissions: Floats


class ChainPlayer:
    def __init__(self, model: Hmm, sharpness: float) -> None:
        self._model, chain = model, model.chain
        self._odds = Odds(
            running_shares(chain.successor_offsets, chain.transitions**sharpness),
            running_shares(chain.track_offsets, chain.emissions**sharpness),
        )
        self._last_lap = np.zeros(len(chain.artists), np.int64)
        """A lap is the stretch since the last draw by frequency."""
        self._cursor = np.array([0, 1], np.int64)
        self._last_track = -1

    def play(
        self,
        history: Indices,
        n: int,
        rotation: Rotation,
        playable: Mask | None,
        tilt: Callable[[Indices, Floats], Floats] | None,
        rng: np.random.Generator,
    ) -> tuple[list[int], list[str]]:
        """Up to `n` tracks, entered in `rotation`, with reasons. Fewer if the rules bar all."""
        chain = self._model.chain
        appeal = np.ones(len(chain.tracks))
        if tilt is not None:
            appeal = tilt(chain.tracks, appeal)
        if playable is not None:
            appeal *= playable[chain.tracks]
        if not appeal.any():
            return [], []
        appeal /= appeal.max()
        if not len(history) or history[-1] != self._last_track:
            self._cursor[STATE] = self._model.state_after(history)
            self._cursor[LAP] += 1
            if self._cursor[STATE] < len(self._last_lap):
                self._last_lap[self._cursor[STATE]] = self._cursor[LAP]
        steps, done, full = np.empty((n, 2), np.int32), 0, True
        while full:
            done, full = _play(
                chain, self._odds, appeal, rotation.ledger, self._cursor, self._last_lap, rng,
                steps, done,
            )  # fmt: skip
            if full:
                rotation.make_room()
        tracks = steps[:done, 0].tolist()
        self._last_track = tracks[-1] if tracks else -1
        return tracks, self._model.reasons(steps[:done, 1])


@kernel(allocates=False)
def _draw(totals: Floats, low: int, high: int, uniform: float) -> int:
    point = totals[low] + uniform * (totals[high] - totals[low])
    while high - low > 1:
        middle = (low + high) // 2
        if totals[middle] <= point:
            low = middle
        else:
            high = middle
    return low


@kernel(allocates=False)
def _step(
    chain: Chain, odds: Odds, appeal: Floats, ledger: Ledger, state: int, rng: np.random.Generator
) -> tuple[int, int]:
    """A successor and one of its tracks, drawn among those that the rules allow; else -1."""
    low, high = chain.successor_offsets[state], chain.successor_offsets[state + 1]
    for _ in range(TRIES if high > low else 0):
        artist = chain.successors[_draw(odds.transitions, low, high, rng.random())]
        first, last = chain.track_offsets[artist], chain.track_offsets[artist + 1]
        place = _draw(odds.emissions, first, last, rng.random())
        track = int(np.int64(chain.tracks[place]))
        if rng.random() < appeal[place] and may_play(ledger, track):
            return artist, track
    # Little is allowed, so look at everything, and keep one by weighted reservoir sampling.
    chosen_artist = chosen_track = -1
    total = 0.0
    for edge in range(low, high):
        artist = chain.successors[edge]
        share = odds.transitions[edge + 1] - odds.transitions[edge]
        for place in range(chain.track_offsets[artist], chain.track_offsets[artist + 1]):
            weight = share * (odds.emissions[place + 1] - odds.emissions[place]) * appeal[place]
            track = int(np.int64(chain.tracks[place]))
            if weight > 0 and may_play(ledger, track):
                total += weight
                if rng.random() * total < weight:
                    chosen_artist, chosen_track = artist, track
    return chosen_artist, chosen_track


@kernel(allocates=False)
def _play(
    chain: Chain,
    odds: Odds,
    appeal: Floats,
    ledger: Ledger,
    cursor: Array,
    last_lap: Array,
    rng: np.random.Generator,
    steps: Indices,
    done: int,
) -> tuple[int, bool]:
    """Fill `steps` with (track, state left); return how far, and whether the ledger is full."""
    by_frequency = len(chain.artists)
    while done < len(steps):
        state = cursor[STATE]
        artist, track = _step(chain, odds, appeal, ledger, state, rng)
        if track < 0:
            if state == by_frequency:
                break
            cursor[STATE] = by_frequency
            continue
        if try_play(ledger, track, ledger.durations[track]) < 0:
            return done, True
        steps[done, 0], steps[done, 1] = track, state
        done += 1
        cursor[LAP] += state == by_frequency
        came_round = chain.closed[artist] and last_lap[artist] == cursor[LAP]
        last_lap[artist] = cursor[LAP]
        cursor[STATE] = by_frequency if came_round else artist
    return done, False
