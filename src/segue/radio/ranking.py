"""Ranks any number of tracks for one place, checking only the promising against the rules."""

from typing import NamedTuple

import numpy as np

from segue.core.arrays import Array, Floats, Indices
from segue.core.jit import kernel
from segue.radio.rests import TIRED, ripeness_of, scatter
from segue.radio.rotation import Ledger, rule_breaches, tiredness_of

STEEPNESS = 12
"""The power of a track's ripeness in its weight. Half ripe, it needs 4,000 times the chance."""
OVERDUE_STEEPNESS = 24
"""Added where tracks take even turns, so that not even a new release waits long past its own."""
TIRED_WEIGHT = 1e-4
OVERRUN = 60
TOO_LONG_WEIGHT = 1e-30
LEAST_CHANCE = 1e-30
LEAST_WEIGHT = 1e-300
NO_BITS, NO_KINDS, NO_BOOSTS = np.empty(0, np.uint16), np.empty(0, np.int32), np.empty(0)


class Ranking(NamedTuple):
    tracks: Indices
    weights: Floats
    breaches: int
    """The rules that all of them break. No other track breaks less."""


class Wishes(NamedTuple):
    """What counts besides the model's chances and the rules."""

    evenly: bool
    """Whether the tracks take even turns, as in a slot of a clock."""
    left: float
    """The seconds until the music should end."""
    emphasis: float
    """The power of all these wishes, against the model."""
    salt: int
    """Gives every track of a tie its turn."""
    reserved: Array = NO_BITS
    """Further `Breach` bits for each track of the catalog."""
    kind_of: Indices = NO_KINDS
    boosts: Floats = NO_BOOSTS
    """A multiplier for each kind of track."""


def rank(ledger: Ledger, tracks: Indices, chances: Floats, wishes: Wishes, n: int) -> Ranking:
    """The `n` heaviest of the `tracks` that break the rules least. `chances` covers the catalog."""
    best, weights = np.empty(n, np.int32), np.empty(n)
    found, least = _rank(ledger, tracks, chances, wishes, best, weights)
    return Ranking(best[:found], weights[:found], least)


@kernel(allocates=False)
def _rank(
    ledger: Ledger, tracks: Indices, chances: Floats, wishes: Wishes, best: Indices, weights: Floats
) -> tuple[int, int]:
    found, least = 0, 1 << 30
    for i in range(len(tracks)):
        track = int(np.int64(tracks[i]))
        ripeness = ripeness_of(ledger.rests, track, wishes.evenly)
        wanted = ripeness**STEEPNESS
        if wishes.evenly and ripeness > 1:
            wanted *= ripeness**OVERDUE_STEEPNESS
        if len(wishes.kind_of):
            wanted *= wishes.boosts[wishes.kind_of[track]]
        if ledger.durations[track] > wishes.left + OVERRUN:
            wanted *= TOO_LONG_WEIGHT
        if wishes.emphasis != 1:
            wanted **= wishes.emphasis
        chance = chances[track] if chances[track] > LEAST_CHANCE else LEAST_CHANCE
        weight = max(wanted * chance, LEAST_WEIGHT)
        if not least and found == len(best) and weight < weights[-1] * (1 - 1e-9):
            continue
        tired = tiredness_of(ledger, track)
        if tired & TIRED and not wishes.evenly:
            weight = max(weight * TIRED_WEIGHT**wishes.emphasis, LEAST_WEIGHT)
        broken = rule_breaches(ledger, track) | (tired & ~TIRED)
        if len(wishes.reserved):
            broken |= wishes.reserved[track]
        if broken < least:
            found, least = 0, broken
        if broken > least:
            continue
        weight *= 1 + 1e-9 * scatter(track, wishes.salt)
        place = found
        found = min(found + 1, len(best))
        while place and weights[place - 1] < weight:
            if place < found:
                best[place], weights[place] = best[place - 1], weights[place - 1]
            place -= 1
        if place < found:
            best[place], weights[place] = track, weight
    return found, least
