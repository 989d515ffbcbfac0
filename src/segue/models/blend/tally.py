"""One thread's working memory, in which the signals' votes for one history are added up.

A value gets a slot when it first gets a vote, so the work follows the votes and not the catalog.
"""

from typing import NamedTuple

import numpy as np

from segue.core.arrays import Array, Weights
from segue.models.blend.evidence import LONGEST, Evidence
from segue.models.blend.factors import FACTORS
from segue.models.blend.primitives import step
from segue.models.blend.signals import LAYERS, SIGNALS, VOTERS

REMEMBERED = 256
"""Only this many of the latest plays of a history count."""
SLOTS = 8208
"""More than the bounded votes for one history can fill, in a layer or among the playlists."""

AGE, EARLIER, MIXED = range(SIGNALS, SIGNALS + 3)
"""Rows beside the signals': the ages of a value's last two plays, and its votes mixed."""
MATCHED = LAYERS
"""The row of `filled` and `occupants` that lists playlists."""


class Tally(NamedTuple):
    slots: Array
    """By layer and value. Slot 0 stands for all values that have none, and its votes stay zero."""
    occupants: Array
    """The value in each slot of each layer."""
    filled: Array
    """The number of slots in use in each layer, slot 0 included."""
    votes: Weights
    """By layer, signal and slot."""
    totals: Weights
    """Of each voter's votes."""
    matches: Weights
    """How like the history each playlist is."""
    tastes: Array
    """The latent direction of the whole history, and that of its last few plays."""
    spare: Weights
    chosen: Array
    seats: Array
    """Room for any step to use."""


def tally_for(evidence: Evidence) -> Tally:
    return Tally(
        slots=np.zeros((LAYERS, evidence.sizes.max() + 1), np.uint16),
        occupants=np.zeros((LAYERS + 1, SLOTS), np.uint32),
        filled=np.ones(LAYERS + 1, np.int64),
        votes=np.zeros((LAYERS, MIXED + 1, SLOTS), np.float32),
        totals=np.zeros(len(VOTERS), np.float32),
        matches=np.zeros(len(evidence.weights), np.float32),
        tastes=np.zeros((2, FACTORS), np.int16),
        spare=aligned(3, SLOTS),
        chosen=np.zeros(SLOTS, np.uint32),
        seats=np.zeros((2, LONGEST), np.uint32),
    )


def aligned(rows: int, columns: int) -> Weights:
    """Zeros that start on a cache line, so that no vector instruction has to read two."""
    room = np.zeros(rows * columns + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][: rows * columns].reshape(rows, columns)


@step
def seat(value: np.uint32, slots: Array, occupants: Array, filled: int) -> tuple[np.uint16, int]:
    """The value's slot and the new number filled. It has no branch, as none could be predicted."""
    new = slots[value] == 0
    slot = np.uint16(slots[value] + new * filled)
    slots[value] = slot
    occupants[np.uint32(filled)] = value
    return slot, filled + new


@step
def clear(tally: Tally) -> None:
    for layer in range(LAYERS):
        slots, occupants = tally.slots[layer], tally.occupants[layer, 1 : tally.filled[layer]]
        for i in range(len(occupants)):
            slots[occupants[i]] = 0
        for row in range(MIXED + 1):
            votes = tally.votes[layer, row]
            for i in range(len(occupants) + 1):
                votes[i] = 0
        tally.filled[layer] = 1
    matched = tally.occupants[MATCHED, 1 : tally.filled[MATCHED]]
    for i in range(len(matched)):
        tally.matches[matched[i]] = 0
    tally.filled[MATCHED] = 1
