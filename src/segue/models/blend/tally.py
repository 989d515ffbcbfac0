"""One thread's working memory, in which the signals' votes for one history are added up.

A node gets a slot when it first gets a vote, so the work follows the votes and not the catalog.
"""

from typing import NamedTuple

import numpy as np

from segue.core.arrays import Array, Weights
from segue.models.blend.evidence import Evidence
from segue.models.blend.factors import FACTORS
from segue.models.blend.selection import BINS, step
from segue.models.blend.signals import LAYERS, SIGNALS

REMEMBERED = 256
"""Only this many of the latest plays of a history count."""
SLOTS = 16400
"""More than the bounded votes for one history can fill, in a layer or among the playlists."""

AGE, EARLIER, MIXED = range(SIGNALS, SIGNALS + 3)
"""Rows beside the signals': the ages of a node's last two plays, and its votes mixed."""
MATCHED = LAYERS
"""The row of `filled` and `occupants` that lists playlists."""


class Tally(NamedTuple):
    slots: Array
    """Each node's slot in its layer. Slot 0 stands for all that have none, and stays zero."""
    occupants: Array
    """The node in each slot of each layer."""
    filled: Array
    """The number of slots in use in each layer, slot 0 included."""
    votes: Weights
    """By layer, signal and slot."""
    scales: Weights
    """By layer and signal: what turns votes into shares."""
    matches: Weights
    """How like the history each playlist is."""
    taste: Weights
    """The latent direction of the whole history, and that of its last few plays."""
    context: Weights
    """What is known of the history as a whole."""
    spare: Weights
    bins: Array
    chosen: Array
    """Room for any step to use."""


def tally_for(evidence: Evidence, context: int) -> Tally:
    return Tally(
        slots=np.zeros(len(evidence.counts), np.uint32),
        occupants=np.zeros((LAYERS + 1, SLOTS), np.uint32),
        filled=np.ones(LAYERS + 1, np.int64),
        votes=np.zeros((LAYERS, MIXED + 1, SLOTS), np.float32),
        scales=np.zeros((LAYERS, SIGNALS), np.float32),
        matches=np.zeros(len(evidence.weights), np.float32),
        taste=np.zeros((2, FACTORS), np.float32),
        context=np.ones(context, np.float32),
        spare=np.zeros((2, SLOTS), np.float32),
        bins=np.zeros(BINS, np.uint32),
        chosen=np.zeros(SLOTS, np.uint32),
    )


@step
def seat(node: int, slots: Array, occupants: Array, filled: int) -> tuple[np.uint32, int]:
    """The node's slot and the new number filled. It has no branch, as none could be predicted."""
    new = slots[node] == 0
    slot = np.uint32(slots[node] + new * filled)
    slots[node] = slot
    occupants[np.uint32(filled)] = node
    return slot, filled + new


@step
def clear(tally: Tally) -> None:
    for layer in range(LAYERS):
        occupants = tally.occupants[layer, 1 : tally.filled[layer]]
        for i in range(len(occupants)):
            tally.slots[occupants[i]] = 0
        for row in range(MIXED + 1):
            votes = tally.votes[layer, row]
            for i in range(len(occupants) + 1):
                votes[i] = 0
        tally.filled[layer] = 1
    matched = tally.occupants[MATCHED, 1 : tally.filled[MATCHED]]
    for i in range(len(matched)):
        tally.matches[matched[i]] = 0
    tally.filled[MATCHED] = 1
