"""What keeps a station from circling: rests that go beyond the rules, and give way before them.

A fixed gap alone makes a loop, because the model's favourites return the moment that they may. So
each play draws a rest of its own, and each artist has a pace.
"""

from typing import NamedTuple

import numpy as np

from segue.core.arrays import Array, Floats, Indices, Weights
from segue.core.jit import inlined, kernel
from segue.radio.rules import MOST, USUAL_TRACK_GAP, Breach, Rules

STRETCH = 20
MOST_RETURNS = 6
"""Of any `STRETCH` picks, so many may be by an artist who is already among them."""
LONGEST_REST = 8
"""In track gaps."""
SHORTEST_TURN, LONGEST_TURN = 0.3, 1.3
"""The range of a rest, in periods of a track whose rate is known."""
LEAST_SPREAD = 0.4
"""In gaps: the rests of tracks that are due as soon as they may still differ by this much."""
PATIENCE = 2.0
"""The periods after which a track that has not played at all is twice as ripe."""
MOST_RIPENESS, MOST_EVEN_RIPENESS = 2.0, 1.8
USUAL_PACE = 25
"""The picks that an artist earns one play in, where nothing says otherwise."""
SOONEST = 0.22
"""In paces: an artist rests for between this and twice this, or they would keep a beat."""
BURST = 2
"""The plays by which an artist may be ahead of their pace."""
WAYS = 4
"""The rows of a table among which a track or artist has its place."""
ROWS_PER_GAP = 3 * WAYS
"""A catalog with more tracks than the table has rows shares them, and forgets a few rests early."""
ARTIST_ROWS = 128 * WAYS

OWNER, UNTIL, SINCE = range(3)  # Columns of the tables. An owner is a number plus 1.
BACK = SINCE  # An artist has this in its place.
PLAYED, FULL, GAP, LONGEST, PACE = range(5)  # Cells of `Rests.state`.
TIRED, CROWDED = int(Breach.TIRED), int(Breach.CROWDED)
UNKNOWN = np.empty(0, np.float32)
NO_GAPS = np.empty(0, np.int32)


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
    gaps: Indices


class Tempo(NamedTuple):
    """How often each track and artist should come back, in picks. Each may be empty."""

    periods: Weights = UNKNOWN
    paces: Weights = UNKNOWN
    gaps: Indices = NO_GAPS
    """For each track, the most that the default `track_gap` may ask of it."""
    pace: int = USUAL_PACE
    """Of every artist, where `paces` is empty."""


def fresh_rests(size: int, rules: Rules, tempo: Tempo) -> Rests:
    """Tracks have no rests if `track_gap` is off, nor artists if `artist_gap` is."""
    longest = MOST if rules.track_gap is None else LONGEST_REST * rules.gap
    pace = tempo.pace if rules.artist_gap else 0
    rows = size if len(tempo.periods) else min(size, ROWS_PER_GAP * max(rules.gap, USUAL_TRACK_GAP))
    return Rests(
        np.zeros((rows, 3), np.int32),
        np.zeros((ARTIST_ROWS, 3), np.int32),
        np.full(STRETCH - 1, -1, np.int32),
        np.array([0, 0, rules.gap, longest, pace], np.int64),
        tempo.periods,
        tempo.paces,
        tempo.gaps,
    )


@inlined
def tiredness(rests: Rests, track: int, artist: int) -> int:
    """The `Breach` bits of playing a track by this lead artist now."""
    now, found = rests.state[PLAYED], 0
    row = _row(rests.tracks, track)
    if rests.tracks[row, OWNER] == track + 1 and now < rests.tracks[row, UNTIL]:
        found = TIRED
    if artist >= 0:
        row = _row(rests.artists, artist)
        if rests.artists[row, OWNER] == artist + 1:
            ahead = rests.artists[row, UNTIL] - now > BURST * _pace(rests, artist)
            if ahead or now < rests.artists[row, BACK]:
                found = TIRED
            for i in range(len(rests.recent) if rests.state[FULL] else 0):
                if rests.recent[i] == artist:
                    found |= CROWDED
    return found


@kernel(allocates=False, inner=True)
def begin_rest(rests: Rests, track: int, artist: int) -> None:
    """Either may be -1, for one that the catalog lacks."""
    now = rests.state[PLAYED]
    rests.state[PLAYED] += 1
    if track >= 0:
        row = _row(rests.tracks, track)
        waited = now - rests.tracks[row, SINCE] if rests.tracks[row, OWNER] == track + 1 else 0
        rests.tracks[row, OWNER], rests.tracks[row, SINCE] = track + 1, now
        rests.tracks[row, UNTIL] = now + _rest(rests, track, scatter(track, waited))
    if not rests.state[PACE]:
        return
    if artist >= 0:
        row = _row(rests.artists, artist)
        due = rests.artists[row, UNTIL] if rests.artists[row, OWNER] == artist + 1 else 0
        pace = _pace(rests, artist)
        # Plays that had to be made are not held against an artist for long.
        rests.artists[row, UNTIL] = min(max(due, now), now + (BURST + 1) * pace) + pace
        rests.artists[row, OWNER] = artist + 1
        rest = SOONEST * min(pace, USUAL_PACE)
        rests.artists[row, BACK] = now + int(rest * (1 + scatter(artist, due)))
    recent, returns = rests.recent, 0
    recent[now % len(recent)] = artist
    for i in range(len(recent)):
        again = False
        for j in range(i):
            again |= recent[j] == recent[i]
        returns += again and recent[i] >= 0
    # In the first stretch the returns are let in one by one, or it would open with a loop.
    rests.state[FULL] = returns >= MOST_RETURNS * min(now, STRETCH - 2) // (STRETCH - 2)


@kernel(allocates=False)
def begin_rests(rests: Rests, tracks: Indices, artists: Indices) -> None:
    for i in range(len(tracks)):
        begin_rest(rests, int(np.int64(tracks[i])), int(np.int64(artists[i])))


@inlined
def ripeness_of(rests: Rests, track: int, evenly: bool) -> float:
    """How much of its rest a track has had: 1 is all of it.

    One that has not played has been due since the start. Those that take turns `evenly` rest for
    just their period.
    """
    now, row = rests.state[PLAYED], _row(rests.tracks, track)
    period = float(rests.periods[track]) if len(rests.periods) else np.inf
    if rests.tracks[row, OWNER] != track + 1:
        ripeness = 1 + now / (period if evenly else PATIENCE * period)
    else:
        rest = period if evenly else rests.tracks[row, UNTIL] - rests.tracks[row, SINCE]
        ripeness = (now - rests.tracks[row, SINCE]) / max(rest, 1)
    if evenly:
        return float(min(ripeness, MOST_EVEN_RIPENESS))
    return float(min(ripeness, MOST_RIPENESS if len(rests.periods) else 1))


@kernel
def ages_of(rests: Rests, tracks: Indices) -> Floats:
    """The picks since each track played; infinite if it has not."""
    ages = np.full(len(tracks), np.inf)
    for i in range(len(tracks)):
        row = _row(rests.tracks, int(np.int64(tracks[i])))
        if rests.tracks[row, OWNER] == tracks[i] + 1:
            ages[i] = rests.state[PLAYED] - rests.tracks[row, SINCE]
    return ages


@kernel(allocates=False, inner=True)
def _row(table: Indices, number: int) -> int:
    """The row that has this number, or else the one that it would take: whose rest ends first."""
    first = soonest = number if number < len(table) else number % len(table)
    for way in range(WAYS):
        row = first ^ way
        if table[row, OWNER] == number + 1 or not table[row, OWNER]:
            return row
        if table[row, UNTIL] < table[soonest, UNTIL]:
            soonest = row
    return soonest


@inlined
def gap_of(rests: Rests, track: int, usual: int) -> int:
    return min(usual, rests.gaps[track]) if len(rests.gaps) else usual


@inlined
def _pace(rests: Rests, artist: int) -> float:
    return float(rests.paces[artist]) if len(rests.paces) else float(rests.state[PACE])


@inlined
def _rest(rests: Rests, track: int, chance: float) -> int:
    gap = gap_of(rests, track, rests.state[GAP])
    if not len(rests.periods):
        return int(gap * float(LONGEST_REST) ** chance)
    period = min(rests.periods[track], rests.state[LONGEST])
    shortest = max(gap, SHORTEST_TURN * period)
    return int(shortest + chance * max(LONGEST_TURN * period - shortest, LEAST_SPREAD * gap))


@inlined
def scatter(track: int, salt: int) -> float:
    """Uniform from 0 to 1, yet the same whenever a station's log is replayed."""
    mixed = (track * 40_503 + salt * 9_973 + 12_345) % 2_147_483_647
    for _ in range(2):
        mixed = (mixed ^ (mixed >> 13)) * 1_103_515_245 % 2_147_483_647
    return mixed / 2_147_483_647
