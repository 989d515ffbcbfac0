"""The signals that come from finding the history, or its last track, in playlists."""

import numpy as np

from segue.core.arrays import Array, Indices, Weights
from segue.core.jit import prefetch
from segue.models.blend.evidence import Evidence
from segue.models.blend.primitives import Whole, sort_by, step, strongest, take_logs
from segue.models.blend.signals import (
    ALBUM,
    ALIGNED,
    ARTIST,
    CLOSEST,
    CYCLE,
    ECHO,
    NEIGHBOURS,
    NEXT,
    PHRASE,
    PLAYED,
    SOON,
    TRACK,
)
from segue.models.blend.tally import AGE, MATCHED, REMEMBERED, Tally, seat

TERMS = 64
POSTINGS = 6000
"""Entries of the playlist index that one history may read. The most telling are read first."""
OPENING_POSTINGS = 1200
"""A playlist that none of the first so many entries name cannot be among the nearest."""
LONGEST_POSTINGS = 1500
NEAREST = 64
VOTING_PLAYS = 2500
FOLLOWED = 48
"""The playlists in which to read on from the last track."""
AHEAD = 5
BEHIND = 4

_AGES, _GAPS = np.arange(1, 25)[:, None], np.arange(-7, 9)
WARMTH = (np.exp(-abs(_GAPS) / (0.8 + 0.15 * _AGES)) / np.sqrt(_AGES)).astype(np.float32)
"""A track played `age` ago points `age` places on from where it is found, less exactly with age."""
MARGIN = 7


@step
def match_playlists(evidence: Evidence, tally: Tally) -> None:
    """Score playlists by TF-IDF over the history's tracks and artists, which alone are seated."""
    tracks = tally.filled[TRACK] - 1
    terms = tracks + tally.filled[ARTIST] - 1
    rarities, boosts = tally.spare[0, :terms], tally.spare[1, :terms]
    priorities = tally.spare[1, 2 * REMEMBERED : 2 * REMEMBERED + terms]
    for layer in range(ALBUM):
        offsets, values = evidence.indexes[layer].offsets, tally.occupants[layer, 1:]
        for i in range(tally.filled[layer] - 1):
            priorities[layer * tracks + i] = offsets[values[i] + 1] - offsets[values[i]]
    for term in range(terms):
        rarities[term] = np.float32(len(evidence.weights) + 1) / (priorities[term] + np.float32(1))
    take_logs(rarities, boosts)
    for layer in range(ALBUM):
        votes, emphasis = tally.votes[layer], np.float32(0.5 if layer == ARTIST else 1)
        for i in range(tally.filled[layer] - 1):
            term, one = layer * tracks + i, np.float32(1)
            presence = np.sqrt(votes[PLAYED, i + 1] / (votes[AGE, i + 1] + one))
            boosts[term] = emphasis * presence * (one + boosts[term]) ** 2
            cost = priorities[term]
            priorities[term] = boosts[term] * (cost > 0) / (cost + np.float32(20))
    # The last track is always read, as `vote_sequels` needs the matches of its playlists.
    if tracks and priorities[0]:
        priorities[0] = 1e9
    order = tally.chosen[: strongest(priorities, np.int64(TERMS), tally.chosen)]
    sort_by(priorities, order, tally.spare[2])
    _read_postings(evidence, order, boosts, tally)


@step
def _read_postings(evidence: Evidence, terms: Array, boosts: Weights, tally: Tally) -> None:
    tracks, spans, square = tally.filled[TRACK] - 1, tally.spare[2].view(np.int64), 1e-12
    count = read = 0
    while count < len(terms) and read < POSTINGS:
        layer = int(terms[count] >= tracks)
        offsets, holders, impacts = evidence.indexes[layer]
        value = tally.occupants[layer, terms[count] - layer * tracks + 1]
        # Long lists are all cut to their ends, so that they still have playlists in common.
        start, stop = max(offsets[value], offsets[value + 1] - LONGEST_POSTINGS), offsets[value + 1]
        for at in range(start, min(stop, start + 32), 16):
            prefetch(holders, at)
            prefetch(impacts, at)
        spans[2 * count], spans[2 * count + 1] = start, stop
        square += boosts[terms[count]] ** 2
        read += stop - start
        count += 1

    matches, matched, filled, read = tally.matches, tally.occupants[MATCHED], 1, 0
    for turn in range(count):
        index = evidence.indexes[int(terms[turn] >= tracks)]
        span = slice(spans[2 * turn], spans[2 * turn + 1])
        holders, impacts = index.targets[span], index.weights[span]
        boost = np.float32(boosts[terms[turn]] / np.sqrt(square))
        if read < OPENING_POSTINGS:
            for i in range(len(holders)):
                playlist = np.uint32(holders[i])
                matched[np.uint32(filled)] = playlist
                filled += matches[playlist] == 0
                matches[playlist] += boost * impacts[i]
        else:
            for i in range(len(holders)):
                playlist = np.uint32(holders[i])
                # This adds nothing to a playlist that has nothing yet, and needs no branch.
                matches[playlist] += min(boost * impacts[i], matches[playlist] * np.float32(1e9))
        read += len(holders)
    tally.filled[MATCHED] = filled


@step
def _vote_aligned(slots: Array, weight: np.float32, signal: Whole, tally: Tally) -> None:
    """Vote for those of some plays, given by their slots, that the recent tracks point to."""
    ages, heat, found = tally.votes[TRACK, AGE], tally.spare[1], tally.seats[1]
    for i in range(len(slots) + 2 * MARGIN + 2):
        heat[i] = 0
    count = 0
    for i in range(len(slots)):
        found[np.uint32(count)] = i
        count += slots[i] <= len(WARMTH)
    for i in found[:count]:
        age = int(ages[slots[i]])
        if 0 < age <= len(WARMTH) and i + age < len(slots):
            window, warmth = heat[i + age :], WARMTH[age - 1]
            for k in range(len(warmth)):
                window[k] += warmth[k]
    votes, heat = tally.votes[TRACK, signal], heat[MARGIN:]
    for i in range(len(slots)):
        votes[slots[i]] += weight * heat[i] * heat[i]


@step
def vote_neighbours(evidence: Evidence, tally: Tally) -> tuple[float, float]:
    """Returns how well the best playlist matches, and the tenth best."""
    matched = tally.occupants[MATCHED, 1 : tally.filled[MATCHED]]
    if len(matched) == 0:
        return 0.0, 0.0
    matches = tally.spare[0, : len(matched)]
    for i in range(len(matched)):
        matches[i] = tally.matches[matched[i]]
    enough = 10 + VOTING_PLAYS * len(evidence.weights) // len(evidence.plays)
    nearest = tally.chosen[: strongest(matches, min(enough, NEAREST), tally.chosen)]
    sort_by(matches, nearest, tally.spare[2])
    for i in nearest:
        prefetch(evidence.plays, evidence.offsets[matched[i]])
        prefetch(evidence.plays, evidence.offsets[matched[i]] + 16)
        prefetch(evidence.weights, matched[i])

    slots, occupants, votes = tally.slots[TRACK], tally.occupants[TRACK], tally.votes[TRACK]
    best, filled, read, seats = matches[nearest[0]], tally.filled[TRACK], 0, tally.seats[0]
    for i in nearest:
        playlist, likeness = matched[i], matches[i] / best
        plays = evidence.plays[evidence.offsets[playlist] : evidence.offsets[playlist + 1]]
        weight = evidence.weights[playlist] * likeness**2
        broad = weight / np.float32(len(plays) + 10)
        sharp = broad * likeness**6
        for j in range(len(plays)):
            slot, filled = seat(np.uint32(plays[j]), slots, occupants, filled)
            seats[j] = slot
            votes[NEIGHBOURS, slot] += broad
            votes[CLOSEST, slot] += sharp
        _vote_aligned(seats[: len(plays)], weight * likeness, np.int64(ALIGNED), tally)
        read += len(plays)
        if read > VOTING_PLAYS:
            break
    tally.filled[TRACK] = filled
    return float(best), float(matches[nearest[min(9, len(nearest) - 1)]])


@step
def vote_sequels(evidence: Evidence, last: int, best: float, tally: Tally) -> None:
    """Read on from the last track in the playlists that have it and best match the history."""
    index, plays = evidence.indexes[TRACK], evidence.plays
    stop = index.offsets[last + 1]
    start = max(index.offsets[last], stop - LONGEST_POSTINGS)
    holders, places = index.targets[start:stop], evidence.places[start:stop]
    trust, scale = tally.spare[0, : len(holders)], np.float32(1 / (best + 1e-9))
    for i in range(len(holders)):
        trust[i] = (tally.matches[np.uint32(holders[i])] * scale) ** 2 + np.float32(0.01)
    followed = tally.chosen[: strongest(trust, np.int64(FOLLOWED), tally.chosen)]
    for i in followed:
        place = evidence.offsets[holders[i]] + int(places[i]) - 1
        prefetch(plays, place - BEHIND)
        prefetch(plays, place + AHEAD)

    slots, occupants, votes = tally.slots[TRACK], tally.occupants[TRACK], tally.votes[TRACK]
    filled = tally.filled[TRACK]
    for i in followed:
        playlist, before = np.uint32(holders[i]), int(places[i]) - 1
        place, weight = evidence.offsets[playlist] + before, evidence.weights[playlist]
        agreement = np.float32(0)
        for gap in range(1, min(BEHIND, before) + 1):
            age = votes[AGE, slots[np.uint32(plays[np.uint64(place - gap)])]]
            agreement += np.float32(age == gap + 1) / np.float32(gap)
            agreement += np.float32((age > 1) & (age <= BEHIND + 2)) * np.float32(0.25)
        for gap in range(1, min(AHEAD, evidence.offsets[playlist + 1] - place - 1) + 1):
            slot, filled = seat(np.uint32(plays[np.uint64(place + gap)]), slots, occupants, filled)
            if gap == 1:
                votes[NEXT, slot] += weight * trust[i]
                votes[PHRASE, slot] += weight * agreement**3
            else:
                votes[SOON, slot] += weight * trust[i] / np.float32(gap)
    tally.filled[TRACK] = filled


@step
def vote_echoes(history: Indices, tally: Tally) -> None:
    """Read on from where the history itself had its recent tracks before."""
    seats = tally.seats[0, : len(history)]
    for i in range(len(history)):
        seats[i] = tally.slots[TRACK, np.uint32(history[i])]
    for i in range(len(history) - 1):
        if history[i] == history[-1]:
            tally.votes[TRACK, ECHO, seats[i + 1]] += 1
    _vote_aligned(seats, np.float32(1), np.int64(CYCLE), tally)
