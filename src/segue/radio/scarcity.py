"""Keeps free the artists that a small category of a clock is about to need.

Such a category has one or two tracks that may play at any moment. If a deep one has just used
their artist, a rule must give way, though the deep one had hundreds of others to choose from.
"""

from math import ceil
from typing import NamedTuple

import numpy as np

from segue.core.arrays import Array, Indices
from segue.radio.parts import Part, Week
from segue.radio.rests import Rests, ages_of
from segue.radio.rules import Breach, Rules

SCARCE = 2
"""A category is small if it has under so many times the tracks that its plays need."""


class _Scarce(NamedTuple):
    tracks: Indices
    kin: list[Indices]
    """For each, its artist's tracks outside the category."""
    ahead: int
    """How many of its tracks come within the separation between two of one artist."""


class Scarcity:
    def __init__(self, week: Week, part: Part, rules: Rules) -> None:
        self._size = len(week.catalog)
        found = (_scarce(week, part, rules, slot) for slot in dict.fromkeys(part.clock))
        self._categories = [category for category in found if category]

    def reserved(self, rests: Rests) -> Array | None:
        """For each track, an unreported `Breach` bit if its artist is spoken for."""
        if not self._categories:
            return None
        reserved = np.zeros(self._size, np.uint16)
        for tracks, kin, ahead in self._categories:
            ages = ages_of(rests, tracks)
            for due in np.flatnonzero(ages >= np.sort(ages)[-ahead:][0]):
                reserved[kin[due]] = int(Breach.CROWDED)
        return reserved


def _scarce(week: Week, part: Part, rules: Rules, slot: str) -> _Scarce | None:
    members, artists = week.members(slot), week.catalog.attribute("artist")
    tracks = np.flatnonzero(members & (part.rates > 0)).astype(np.int32)
    if not len(tracks):
        return None
    share = part.clock.count(slot) / len(part.clock)
    length = float(part.rates @ week.catalog.durations)
    limits = [limit for limit in (*rules.limits, *rules.caps) if limit.kind == "song"]
    rest = max((limit.seconds / limit.most for limit in limits), default=0)
    separation = max(rules.artist_gap, 60 * rules.artist_minutes / length)
    if not separation or len(tracks) >= SCARCE * share * rest / length:
        return None
    others = np.flatnonzero(~members & (artists.codes != artists.unknown)).astype(np.int32)
    others = others[np.isin(artists.codes[others], artists.codes[tracks])]
    kin = [others[artists.codes[others] == artist] for artist in artists.codes[tracks]]
    return _Scarce(tracks, kin, ceil(share * separation) + 1)
