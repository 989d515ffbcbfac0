"""The signals that come from the history itself, the graphs and the latent factors."""

import numpy as np

from segue.core.arrays import Indices
from segue.models.blend.evidence import LINKS, Evidence
from segue.models.blend.factors import FACTORS, UNIT, affinity
from segue.models.blend.primitives import step, strongest
from segue.models.blend.signals import ALBUM, ARTIST, LATELY, LAYERS, NEAR, PLAYED, TASTE, TRACK
from segue.models.blend.tally import AGE, EARLIER, Tally, seat

BROADLY_REMEMBERED = 32
"""The plays whose albums and genres count."""
LINKED = 12
"""The plays whose rows of the `NEAR` graphs vote."""
DOUBT = 2.0
"""Added to each row's total, so that a row made of few plays has less to give."""
TASTED = 48
"""The latest distinct tracks, and artists, that make up a taste."""
FAVOURED = 64


@step
def vote_history(evidence: Evidence, history: Indices, tally: Tally) -> None:
    """Seats the history's values first of all, latest first."""
    for layer in range(LAYERS):
        slots, occupants, votes = tally.slots[layer], tally.occupants[layer], tally.votes[layer]
        unknown, filled = evidence.sizes[layer], tally.filled[layer]
        for back in range(len(history) if layer < ALBUM else min(len(history), BROADLY_REMEMBERED)):
            value = evidence.codes[np.uint32(history[np.uint32(len(history) - 1 - back)]), layer]
            if value != unknown:
                slot, filled = seat(value, slots, occupants, filled)
                age, earlier_plays = np.float32(back + 1), votes[PLAYED, slot]
                votes[AGE, slot] += age * (earlier_plays == 0)
                votes[EARLIER, slot] += age * (earlier_plays == 1)
                votes[PLAYED, slot] += np.float32(1)
                votes[LATELY, slot] += np.float32(1) / (age * age)
        tally.filled[layer] = filled


@step
def vote_links(evidence: Evidence, history: Indices, tally: Tally) -> None:
    for link in range(len(LINKS)):
        layer, signal = LINKS[link, 0], LINKS[link, 1]
        offsets, all_targets, all_weights = evidence.links[link]
        slots, occupants, votes = (
            tally.slots[layer],
            tally.occupants[layer],
            tally.votes[layer, signal],
        )
        unknown, filled = evidence.sizes[layer], tally.filled[layer]
        ages = min(len(history), LINKED if signal == NEAR else 1)
        for age in range(1, ages + 1):
            value = evidence.codes[history[-age], layer]
            if value == unknown:
                continue
            edges = slice(offsets[value], offsets[value + 1])
            targets, weights, total = all_targets[edges], all_weights[edges], np.float32(DOUBT)
            for i in range(len(weights)):
                total += weights[i]
            scale = np.float32(1 / (age * total))
            for i in range(len(targets)):
                if targets[i] != unknown:
                    slot, filled = seat(np.uint32(targets[i]), slots, occupants, filled)
                    votes[slot] += scale * weights[i]
        tally.filled[layer] = filled


@step
def vote_taste(evidence: Evidence, tally: Tally) -> None:
    """Only the history's values may be seated so far."""
    vectors, whole, recent = evidence.vectors, tally.spare[0], tally.spare[1]
    for k in range(FACTORS):
        whole[k] = recent[k] = 0
    for layer in range(ALBUM):
        first = evidence.sizes[TRACK] + 1 if layer == ARTIST else 0
        values = tally.occupants[layer, 1 : min(tally.filled[layer], TASTED + 1)]
        for i in range(len(values)):
            vector, age = vectors[first + values[i]], tally.votes[layer, AGE, i + 1]
            emphasis = np.float32(0.5 if layer == ARTIST else 1)
            slow, fast = emphasis / np.sqrt(age), emphasis / (age * age)
            for k in range(FACTORS):
                whole[k] += slow * np.float32(vector[k])
                recent[k] += fast * np.float32(vector[k])
    for row in range(len(tally.tastes)):
        direction, square = tally.spare[row], np.float32(1e-12)
        for k in range(FACTORS):
            square += direction[k] * direction[k]
        for k in range(FACTORS):
            tally.tastes[row, k] = np.rint(direction[k] * np.float32(UNIT) / np.sqrt(square))

    appeal, taste = tally.spare[0, : len(evidence.hits)], tally.tastes[0]
    for i in range(len(appeal)):
        likeness = max(affinity(evidence.hit_vectors, i, taste), np.float32(0))
        appeal[i] = likeness * likeness * likeness * evidence.hit_shares[i] * np.float32(1000)
    slots, occupants, filled = tally.slots[TRACK], tally.occupants[TRACK], tally.filled[TRACK]
    for i in tally.chosen[: strongest(appeal, np.int64(FAVOURED), tally.chosen)]:
        slot, filled = seat(evidence.hits[i], slots, occupants, filled)
        tally.votes[TRACK, TASTE, slot] = appeal[i]
    tally.filled[TRACK] = filled
