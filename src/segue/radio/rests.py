"""What keeps a station from circling: rests that go beyond the rules, and give way before them.

A fixed gap alone makes a loop, because the model's favourites return the moment that they may. So
each play draws a rest of its own, and each artist has a pace.
"""

from typing import NamedTuple

import numpy as np

from segue.core.arrays import Array, Floats, Indices, Weights
from segue.core.jit import kernel
from segue.radio.rules import Breach

STRETCH = 20
MOST_RETURNS = 7
"""Of any `STRETCH` picks, so many may be by an artist who is already among them."""
LONGEST_REST = 8.0
"""In track gaps."""
SHORTEST_TURN, LONGEST_TURN = 0.3, 1.3
"""The range of a rest, in periods of a track whose rate is known."""
USUAL_PACE = 25.0
"""The picks that an artist earns one play in, where nothing says otherwise."""
BURST = 2
"""The plays by which an artist may be ahead of their pace."""
TABLE_ROWS = 8192
"""A larger catalog shares rows, and so forgets a few rests early."""
ARTIST_ROWS = 2048

OWNER, UNTIL, SINCE = range(3)  # Columns of the tables. An owner is a number plus 1.
PLAYED, FULL, GAP, VARIED = range(4)  # Cells of `Rests.state`.
TIRED, CROWDED = int(Breach.TIRED), int(Breach.CROWDED)
UNKNOWN = np.empty(0, np.float32)


class Rests(NamedTuple):
    tracks: Indices
    artists: Indices
    recent: Indices
    """A ring of the lead artists of the last picks, or -1."""
    state: Array
    periods: Weights
    """The picks between two plays of each track, on average; or empty."""
    paces: Weights
    """Likewise for each artist."""


class Tempo(NamedTuple):
    """How often each track and artist should come back, in picks. Each may be empty."""

    periods: Weights = UNKNOWN
    paces: Weights = UNKNOWN
    gaps: Indices = np.empty(0, np.int32)
    """Takes the place of `track_gap`."""


def fresh_rests(size: int, gap: int, varied: bool, tempo: Tempo) -> Rests:
    """A `gap` of 0 leaves tracks without rests, and unless `varied`, artists have none."""
    rows = size if len(tempo.periods) else min(size, TABLE_ROWS)
    return Rests(
        np.zeros((rows, 3), np.int32),
        np.zeros((min(size, ARTIST_ROWS), 2), np.int32),
        np.full(STRETCH - 1, -1, np.int32),
        np.array([0, 0, gap, varied], np.int64),
        tempo.periods,
        tempo.paces,
    )


@kernel(inline="always")
def tiredness(rests: Rests, track: int, artist: int) -> int:
    """The `Breach` bits of playing a track by this lead artist now."""
    now, found = rests.state[PLAYED], 0
    row = track % len(rests.tracks)
    if rests.tracks[row, OWNER] == track + 1 and now < rests.tracks[row, UNTIL]:
        found = TIRED
    if artist >= 0:
        row = artist % len(rests.artists)
        if rests.artists[row, OWNER] == artist + 1:
            if rests.artists[row, UNTIL] - now > BURST * _pace(rests, artist):
                found = TIRED
            for i in range(len(rests.recent) if rests.state[FULL] else 0):
                if rests.recent[i] == artist:
                    found |= CROWDED
    return found


@kernel
def begin_rest(rests: Rests, track: int, artist: int) -> None:
    """Either may be -1, for one that the catalog lacks."""
    now = rests.state[PLAYED]
    rests.state[PLAYED] += 1
    if track >= 0:
        row = track % len(rests.tracks)
        waited = now - rests.tracks[row, SINCE] if rests.tracks[row, OWNER] == track + 1 else 0
        rests.tracks[row, OWNER], rests.tracks[row, SINCE] = track + 1, now
        rests.tracks[row, UNTIL] = now + _rest(rests, track, _scatter(track, waited))
    if not rests.state[VARIED]:
        return
    if artist >= 0:
        row = artist % len(rests.artists)
        due = rests.artists[row, UNTIL] if rests.artists[row, OWNER] == artist + 1 else 0
        pace = _pace(rests, artist)
        # Plays that had to be made are not held against an artist for long.
        rests.artists[row, UNTIL] = min(max(due, now), now + (BURST + 1) * pace) + pace
        rests.artists[row, OWNER] = artist + 1
    recent, returns = rests.recent, 0
    recent[now % len(recent)] = artist
    for i in range(len(recent)):
        again = False
        for j in range(i):
            again |= recent[j] == recent[i]
        returns += again and recent[i] >= 0
    # In the first stretch the returns are let in one by one, or it would open with a loop.
    rests.state[FULL] = returns >= MOST_RETURNS * min(now, STRETCH - 2) // (STRETCH - 2)


@kernel
def look_back(rests: Rests, tracks: Indices, ages: Floats, lengths: Floats) -> None:
    """The picks since each track played, and the rest that it drew; 0 if it has not played."""
    for i in range(len(tracks)):
        row = tracks[i] % len(rests.tracks)
        known = rests.tracks[row, OWNER] == tracks[i] + 1
        ages[i] = known * (rests.state[PLAYED] - rests.tracks[row, SINCE])
        lengths[i] = known * (rests.tracks[row, UNTIL] - rests.tracks[row, SINCE])


@kernel(inline="always")
def _pace(rests: Rests, artist: int) -> float:
    return float(rests.paces[artist]) if len(rests.paces) else USUAL_PACE


@kernel(inline="always")
def _rest(rests: Rests, track: int, chance: float) -> int:
    if len(rests.periods):
        turn = SHORTEST_TURN + chance * (LONGEST_TURN - SHORTEST_TURN)
        return int(rests.periods[track] * turn)
    return int(rests.state[GAP] * LONGEST_REST**chance)


@kernel(inline="always")
def _scatter(track: int, waited: int) -> float:
    """Uniform from 0 to 1, yet the same whenever a station's log is replayed."""
    mixed = (track * 40_503 + waited * 9_973 + 12_345) % 2_147_483_647
    for _ in range(2):
        mixed = (mixed ^ (mixed >> 13)) * 1_103_515_245 % 2_147_483_647
    return mixed / 2_147_483_647
