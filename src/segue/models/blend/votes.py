"""The signals that come from the history itself, the graphs and the latent factors."""

import numpy as np

from segue.core.arrays import Array, Weights
from segue.models.blend.evidence import Evidence
from segue.models.blend.factors import FACTORS, UNIT
from segue.models.blend.links import AFTER, AROUND
from segue.models.blend.selection import step, strongest
from segue.models.blend.signals import (
    ALBUM,
    ARTIST,
    LATELY,
    LAYERS,
    NEAR,
    NEXT,
    PLAYED,
    TASTE,
    TRACK,
)
from segue.models.blend.tally import AGE, EARLIER, Tally, seat

LINKED = 16
"""The plays whose graph rows vote."""
TASTED = 100
FAVOURED = 96


@step
def vote_history(evidence: Evidence, history: Array, tally: Tally) -> None:
    unknown = len(evidence.counts) - 1
    for layer in range(LAYERS):
        votes, occupants, filled = tally.votes[layer], tally.occupants[layer], tally.filled[layer]
        for age in range(1, len(history) + 1):
            node = evidence.nodes[history[len(history) - age], layer]
            if node == unknown:
                continue
            slot, filled = seat(node, tally.slots, occupants, filled)
            votes[PLAYED, slot] += 1
            votes[LATELY, slot] += 1 / (age * age)
            if votes[AGE, slot] == 0:
                votes[AGE, slot] = age
            elif votes[EARLIER, slot] == 0:
                votes[EARLIER, slot] = age
        tally.filled[layer] = filled


@step
def vote_links(evidence: Evidence, history: Array, tally: Tally) -> None:
    for layer in range(LAYERS):
        occupants, filled = tally.occupants[layer], tally.filled[layer]
        # Turn 0 is for what follows the last play; the others for what surrounds each play.
        for turn in range(min(len(history), LINKED) + 1 if len(history) else 0):
            age = max(turn, 1)
            node = evidence.nodes[history[len(history) - age], layer]
            row = (AROUND if turn else AFTER) * len(evidence.counts) + node
            start, stop = evidence.link_offsets[row], evidence.link_offsets[row + 1]
            targets, weights = evidence.link_targets[start:stop], evidence.link_weights[start:stop]
            votes, weight = tally.votes[layer, NEAR if turn else NEXT], np.float32(1 / age)
            for i in range(len(targets)):
                slot, filled = seat(targets[i], tally.slots, occupants, filled)
                votes[slot] += weight * weights[i]
        tally.filled[layer] = filled


@step
def cosine(vectors: Array, row: int, direction: Weights) -> np.float32:
    total = np.float32(0)
    for k in range(FACTORS):
        total += np.float32(vectors[row, k]) * direction[k]
    return total


@step
def vote_taste(evidence: Evidence, history: Array, tally: Tally) -> None:
    whole, recent = tally.taste[0], tally.taste[1]
    for k in range(FACTORS):
        whole[k] = recent[k] = 0
    for age in range(1, min(len(history), TASTED) + 1):
        for layer in range(ALBUM):
            node = evidence.nodes[history[len(history) - age], layer]
            if node < len(evidence.vectors):
                trust = evidence.counts[node] / (evidence.counts[node] + 2)
                trust *= 0.5 if layer == ARTIST else 1.0
                slow, fast = np.float32(trust / np.sqrt(age)), np.float32(trust / (age * age))
                for k in range(FACTORS):
                    whole[k] += slow * np.float32(evidence.vectors[node, k])
                    recent[k] += fast * np.float32(evidence.vectors[node, k])
    for row in range(2):
        square = np.float32(1e-12)
        for k in range(FACTORS):
            square += tally.taste[row, k] * tally.taste[row, k]
        for k in range(FACTORS):
            tally.taste[row, k] /= UNIT * np.sqrt(square)

    appeal = tally.spare[0, : len(evidence.hits)]
    for i in range(len(appeal)):
        likeness = max(cosine(evidence.hit_vectors, i, whole), np.float32(0))
        appeal[i] = likeness * likeness * likeness * evidence.counts[evidence.hits[i]]
    filled = tally.filled[TRACK]
    for i in tally.chosen[: strongest(appeal, FAVOURED, tally.bins, tally.chosen)]:
        slot, filled = seat(evidence.hits[i], tally.slots, tally.occupants[TRACK], filled)
        tally.votes[TRACK, TASTE, slot] = appeal[i]
    tally.filled[TRACK] = filled
