"""What the last few skips, full listens and likes do to the very next picks."""

from typing import Any, NamedTuple

import numpy as np

from segue.core.arrays import Array, Floats, Indices, Weights
from segue.core.jit import kernel
from segue.radio.personal.artist_index import KIN, ArtistIndex
from segue.radio.personal.signals import Signal

REMEMBERED = 60
REMEMBERED_DAYS = 2

# What one event says for, against and in praise of the tracks like its own.
PRO, CON, PRAISE = range(3)
FULL_LISTEN = (1.0, 0.0, 0.2)
SKIP = (0.0, 2.0, 0.0)
LIKE = (3.0, 0.0, 2.0)
MOST_PRAISE = 3.0
PRAISING_LISTENS = 3
"""Older full listens only offset skips, or a radio left playing would narrow to one taste."""

# How far it carries.
SAME_TRACK_SKIPPED = 5.0
SAME_GENRE = 0.6
SAME_ARTIST = 1.5
CLOSEST_KIN = 0.3

# A key is 3 times the number of a track, genre or artist, plus one of these; or else negative.
TRACK, GENRE, ARTIST = range(3)
REACHED = 3 + KIN
SLOTS = 4096
"""Of a hash table: a power of 2 above `REMEMBERED * REACHED`."""


class Feedback(NamedTuple):
    """A row for each recent event, oldest first. It is never changed, so threads may share it."""

    seconds: Floats = np.empty(0)
    says: Weights = np.empty((0, 3), np.float32)
    keys: Indices = np.empty((0, REACHED), np.int32)
    reach: Weights = np.empty((0, REACHED), np.float32)

    def after(self, signal: Signal, index: ArtistIndex) -> "Feedback":
        track, artist, second, weight, played, *_ = signal
        genre = index.genre_of[track] if track >= 0 else -1
        kin, closeness = index.kin(artist)
        keys, reach = np.full(REACHED, -1, np.int32), np.zeros(REACHED, np.float32)
        keys[:3] = 3 * track + TRACK, 3 * genre + GENRE, 3 * artist + ARTIST
        reach[:3] = SAME_TRACK_SKIPPED * (weight < 0), SAME_GENRE, SAME_ARTIST
        keys[3 : 3 + len(kin)], reach[3 : 3 + len(kin)] = 3 * kin + ARTIST, CLOSEST_KIN * closeness
        says = np.array(FULL_LISTEN if played else SKIP if weight < 0 else LIKE, np.float32)
        return Feedback(*map(_with_row, self, (second, says, keys, reach)))

    def since(self, second: float) -> "Feedback":
        kept = self.seconds >= second
        return Feedback(self.seconds[kept], self.says[kept], self.keys[kept], self.reach[kept])

    def tilt(self, tracks: Indices, index: ArtistIndex) -> Floats:
        """A multiplier for each track: below 1 near skips, above 1 near likes and full listens."""
        multipliers = np.ones(len(tracks))
        if len(self.says):
            traits = tracks, index.genre_of.take(tracks), index.artist_of.take(tracks)
            _tilt(self.says, self.keys, self.reach, np.array(traits, np.int32), multipliers)
        return multipliers


def _with_row(rows: Any, row: Any) -> Array:
    return np.concatenate([rows[1 - REMEMBERED :], [row]])


@kernel
def _tilt(
    says: Weights, keys: Indices, reach: Weights, traits: Indices, multipliers: Floats
) -> None:
    table, rows = np.empty(SLOTS, np.int32), np.empty(SLOTS, np.int16)
    table[:] = -1
    # The sums lie together, in the order of their use. Row 0 is for the keys that no event has.
    rows[:] = 0
    sums, used, listens = np.empty((keys.size + 1, 3)), 0, 0
    sums[0] = 0
    for event in range(len(says) - 1, -1, -1):
        listened = says[event, PRO] == FULL_LISTEN[PRO]
        listens += listened
        for i in range(REACHED):
            if keys[event, i] >= 0:
                slot = _slot(table, keys[event, i])
                if table[slot] < 0:
                    used += 1
                    table[slot], rows[slot] = keys[event, i], used
                    sums[used, PRO] = sums[used, CON] = sums[used, PRAISE] = 0.0
                for part in range(PRAISE if listened and listens > PRAISING_LISTENS else 3):
                    sums[rows[slot], part] += reach[event, i] * says[event, part]
    for trait in range(3):
        for i in range(len(multipliers)):
            if traits[trait, i] >= 0:
                row = rows[_slot(table, 3 * traits[trait, i] + trait)]
                pros, cons, praise = sums[row, PRO], sums[row, CON], sums[row, PRAISE]
                # A ratio, so that one skip among many full listens of a genre says little of it.
                approval = (1 + pros) / (1 + pros + cons)
                multipliers[i] *= approval * approval * (1 + praise / (1 + praise / MOST_PRAISE))


@kernel(inline="always")
def _slot(table: Array, key: int) -> int:
    """Where the key is, or the empty slot where it would go."""
    slot = (key * 2654435761 >> 16) % SLOTS
    while table[slot] >= 0 and table[slot] != key:
        slot = (slot + 1) % SLOTS
    return slot
