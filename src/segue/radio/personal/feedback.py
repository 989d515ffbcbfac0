"""What the last few skips, full listens and likes do to the very next picks."""

from collections import deque
from typing import NamedTuple

import numpy as np

from segue.core.arrays import Array, Indices
from segue.radio.personal.events import Signal
from segue.radio.personal.neighbours import Neighbours
from segue.radio.personal.sparse import Sparse

REMEMBERED = 60
REMEMBERED_DAYS = 2

# What one event says for, against and in praise of the tracks like its own.
PRO, CON, PRAISE = range(3)
FULL_LISTEN = (1.0, 0.0, 0.2)
SKIP = (0.0, 2.0, 0.0)
LIKE = (3.0, 0.0, 2.0)
# How far it carries.
SAME_TRACK_SKIPPED = 5.0
SAME_ARTIST = 1.5
CLOSEST_KIN = 0.3
SAME_GENRE = 0.6

MOST_PRAISE = 3.0
PRAISING_LISTENS = 3
"""Older full listens only offset skips, or a radio left playing would narrow to one taste."""


class _Evidence(NamedTuple):
    tracks: Sparse
    artists: Sparse
    genres: Sparse


class Feedback:
    def __init__(self, neighbours: Neighbours) -> None:
        self._neighbours = neighbours
        self._recent: deque[Signal] = deque(maxlen=REMEMBERED)
        self._evidence: _Evidence | None = None

    def add(self, signal: Signal) -> None:
        self._recent.append(signal)
        self._evidence = None

    def forget_before(self, second: float) -> None:
        self._recent = deque((s for s in self._recent if s.second >= second), REMEMBERED)
        self._evidence = None

    def tilt(self, tracks: Indices) -> Array:
        """A multiplier for each track: below 1 near skips, above 1 near likes and full listens."""
        if not self._recent:
            return np.ones(len(tracks))
        evidence = self._evidence = self._evidence or self._weigh()
        return np.asarray(
            evidence.tracks.at(tracks)
            * evidence.artists.at(self._neighbours.artist_of.take(tracks))
            * evidence.genres.at(self._neighbours.genre_of.take(tracks))
        )

    def _weigh(self) -> _Evidence:
        tracks, artists, _, weights, played = map(np.array, zip(*self._recent, strict=True))
        says = np.array([SKIP, LIKE, FULL_LISTEN])[(weights > 0) * 1 + played]
        says[np.flatnonzero(played)[:-PRAISING_LISTENS], PRAISE] = 0
        skipped = (tracks >= 0) & (weights < 0)
        genres = np.where(tracks >= 0, self._neighbours.genre_of[tracks], -1)
        named = np.flatnonzero(artists >= 0)
        kin = [self._neighbours.kin(artist) for artist in artists[named].tolist()]
        reached = np.concatenate([artists[named], *(others for others, _ in kin)])
        reach = np.concatenate(
            [np.full(len(named), SAME_ARTIST / CLOSEST_KIN), *(c for _, c in kin)]
        )
        origins = np.concatenate([named, np.repeat(named, [len(others) for others, _ in kin])])
        return _Evidence(
            _multipliers(tracks[skipped], SAME_TRACK_SKIPPED * says[skipped]),
            _multipliers(reached, CLOSEST_KIN * reach[:, None] * says[origins]),
            _multipliers(genres[genres >= 0], SAME_GENRE * says[genres >= 0]),
        )


def _multipliers(keys: Array, says: Array) -> Sparse:
    distinct, places = np.unique(keys, return_inverse=True)
    pros, cons, praise = (np.bincount(places, says[:, part]) for part in (PRO, CON, PRAISE))
    # A ratio, so that one skip among many full listens of a genre says little about it.
    approval = (1 + pros) / (1 + pros + cons)
    return Sparse.of(distinct, approval**2 * (1 + praise / (1 + praise / MOST_PRAISE)), default=1)
