"""The mixture: a weighted sum of the signals' shares, which picks the tracks worth a close look."""

import numpy as np

from segue.core.arrays import Array, Indices, Weights
from segue.models.blend.evidence import Evidence
from segue.models.blend.primitives import step, strongest
from segue.models.blend.signals import (
    ARTIST,
    GENRE,
    LAYERS,
    PLAYED,
    POPULARITY,
    REPLAY,
    TRACK,
    VOTERS,
)
from segue.models.blend.tally import MIXED, Tally, seat

GROUPS = 16
"""The artists, albums or genres whose tracks are considered."""
GROUP_TRACKS = 128
"""Their tracks in all, in each layer."""
SILENCE = 0.01
"""Added to a signal's total, so that one with next to nothing to say has no say."""


@step
def mix(mixture: Weights, tally: Tally) -> float:
    """Returns the weight of all that voted."""
    mass = float(mixture[POPULARITY])
    for voter in range(len(VOTERS)):
        layer, signal = VOTERS[voter, 0], VOTERS[voter, 1]
        votes, mixed = tally.votes[layer, signal, : tally.filled[layer]], tally.votes[layer, MIXED]
        total = np.float32(0)
        for i in range(len(votes)):
            total += votes[i]
        tally.totals[voter] = total + SILENCE
        weight = mixture[voter] / tally.totals[voter]
        for i in range(len(votes)):
            mixed[i] += weight * votes[i]
        mass += weight * total
    return mass


@step
def shortlist(
    evidence: Evidence, mixture: Weights, history: Indices, tally: Tally, tracks: Array
) -> None:
    """Fill `tracks` with the mixture's best, nearly: a group's votes go to its main tracks only."""
    slots, occupants, filled = tally.slots[TRACK], tally.occupants[TRACK], tally.filled[TRACK]
    chances, own = tally.spare[0], tally.votes[TRACK, MIXED]
    # All that are seated, or will be, get a chance above zero, so that the list is always full.
    for i in range(filled + LAYERS * (GROUPS + GROUP_TRACKS)):
        chances[i] = own[i] + np.float32(1e-30)
    offsets, members, shares = evidence.members
    first_row = 0
    for layer in range(ARTIST, LAYERS):
        mixed = tally.votes[layer, MIXED, : tally.filled[layer]]
        groups, total = tally.chosen[: strongest(mixed, np.int64(GROUPS), tally.chosen)], 0.0
        for group in groups:
            total += mixed[group]
        for group in groups:
            row = first_row + tally.occupants[layer, group]
            start, size = offsets[row], offsets[row + 1] - offsets[row]
            quota = min(size, 1 + int(GROUP_TRACKS * mixed[group] / total))
            # Besides its most played tracks, a genre offers others that vary with the last track.
            skip = history[-1] * 7919 % (size - quota + 1) if layer == GENRE else 0
            for i in range(quota):
                member = np.uint64(start + i + skip * (2 * i > quota))
                slot, filled = seat(np.uint32(members[member]), slots, occupants, filled)
                chances[slot] += mixed[group] * shares[member]
        first_row += evidence.sizes[layer]
    for i in range(len(tracks)):
        slot, filled = seat(evidence.hits[i], slots, occupants, filled)
        chances[slot] += mixture[POPULARITY] * evidence.hit_shares[i]
    tally.filled[TRACK] = filled

    for i in range(1, len(history) + 1):
        if tally.votes[TRACK, PLAYED, i]:
            chances[i] *= mixture[REPLAY]
    strongest(chances[1:filled], len(tracks), tally.chosen)
    for i in range(len(tracks)):
        tracks[i] = occupants[tally.chosen[i] + 1]
