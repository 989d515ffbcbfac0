"""The signals that come from finding the history, or its last track, in other playlists."""

import numpy as np

from segue.core.arrays import Array, Weights
from segue.models.blend.evidence import Evidence
from segue.models.blend.selection import sort_by, step, strongest
from segue.models.blend.signals import (
    ALIGNED,
    ARTIST,
    CLOSEST,
    CYCLE,
    ECHO,
    FOLLOWS,
    NEIGHBOURS,
    PHRASE,
    PLAYED,
    SOON,
    TRACK,
)
from segue.models.blend.tally import AGE, MATCHED, Tally, seat

POSTINGS = 12_000
"""Entries of the playlist index that one history may read. The most telling are read first."""
NEAREST = 100
VOTING_PLAYS = 5000
ALIGNED_PLAYS = 2000
ALIGNED_AGES = 24
SIGHTINGS = 2048
FOLLOWED = 128
"""Of that many plays of the last track, this many are read on from."""
AHEAD = 5
BEHIND = 4


@step
def match_playlists(evidence: Evidence, tally: Tally) -> None:
    """Score playlists by TF-IDF over the history's tracks and artists, which alone are seated."""
    tracks = tally.filled[TRACK] - 1
    terms = tracks + tally.filled[ARTIST] - 1
    boosts, priorities = tally.spare[0, :terms], tally.spare[1, :terms]
    for term in range(terms):
        layer, slot = (TRACK, term + 1) if term < tracks else (ARTIST, term - tracks + 1)
        node = tally.occupants[layer, slot]
        frequency = evidence.index_offsets[node + 1] - evidence.index_offsets[node]
        idf = 1 + np.log(np.float32(len(evidence.weights) + 1) / np.float32(frequency + 1))
        boost = (
            idf
            * idf
            * np.sqrt(tally.votes[layer, PLAYED, slot] / (tally.votes[layer, AGE, slot] + 1))
        )
        boosts[term] = boost if layer == TRACK else boost * 0.5
        priorities[term] = boosts[term] / (frequency + 20) if frequency else 0
    order = tally.chosen[: strongest(priorities, 128, tally.bins, tally.chosen)]
    sort_by(priorities, order)
    square = 1e-12
    for term in order:
        square += boosts[term] * boosts[term]

    matches, matched, filled, budget = tally.matches, tally.occupants[MATCHED], 1, POSTINGS + 0
    for term in order:
        node = (
            tally.occupants[TRACK, term + 1]
            if term < tracks
            else tally.occupants[ARTIST, term - tracks + 1]
        )
        stop = evidence.index_offsets[node + 1]
        # Long lists are all cut to their ends, so that they still have playlists in common.
        start = max(evidence.index_offsets[node], stop - POSTINGS // 4)
        budget -= stop - start
        if budget < 0:
            break
        playlists, impacts = (
            evidence.index_playlists[start:stop],
            evidence.index_impacts[start:stop],
        )
        boost = np.float32(boosts[term] / np.sqrt(square))
        for i in range(len(playlists)):
            playlist = playlists[i]
            matched[np.uint32(filled)] = playlist
            filled += matches[playlist] == 0
            matches[playlist] += boost * impacts[i]
    tally.filled[MATCHED] = filled


@step
def align(plays: Array, slots: Array, ages: Weights, heat: Weights) -> None:
    """Heat the places of `plays` that the recent tracks, where found there, point to as now."""
    for i in range(len(plays) + ALIGNED_AGES):
        heat[i] = 0
    for i in range(len(plays)):
        age = ages[slots[plays[i]]]
        if 0 < age <= ALIGNED_AGES:
            heat[i + int(age)] += 1 / np.sqrt(age)
    ahead = behind = np.float32(0)
    for i in range(len(plays)):
        heat[i] = ahead = heat[i] + np.float32(0.6) * ahead
    for i in range(len(plays) - 1, -1, -1):
        heat[i] = behind = heat[i] + np.float32(0.6) * behind


@step
def vote_neighbours(evidence: Evidence, tally: Tally) -> tuple[float, float]:
    """Returns how well the best playlist matches, and the tenth best."""
    matched = tally.occupants[MATCHED, 1 : tally.filled[MATCHED]]
    matches, heat = tally.spare[0, : len(matched)], tally.spare[1]
    for i in range(len(matched)):
        matches[i] = tally.matches[matched[i]]
    nearest = tally.chosen[: strongest(matches, NEAREST + 0, tally.bins, tally.chosen)]
    if len(nearest) == 0:
        return 0.0, 0.0
    sort_by(matches, nearest)
    best = matches[nearest[0]]

    votes, occupants, filled, read = (
        tally.votes[TRACK],
        tally.occupants[TRACK],
        tally.filled[TRACK],
        0,
    )
    for i in nearest:
        playlist = matched[i]
        plays = evidence.plays[evidence.offsets[playlist] : evidence.offsets[playlist + 1]]
        likeness = matches[i] / best
        broad = np.float32(evidence.weights[playlist] * likeness**2 / (len(plays) + 10))
        sharp = broad * likeness**6
        for j in range(len(plays)):
            slot, filled = seat(plays[j], tally.slots, occupants, filled)
            votes[NEIGHBOURS, slot] += broad
            votes[CLOSEST, slot] += sharp
        if read < ALIGNED_PLAYS:
            align(plays, tally.slots, votes[AGE], heat)
            weight = evidence.weights[playlist] * likeness**3
            for j in range(len(plays)):
                votes[ALIGNED, tally.slots[plays[j]]] += weight * heat[j] * heat[j]
        read += len(plays)
        if read > VOTING_PLAYS:
            break
    tally.filled[TRACK] = filled

    unknown, artists = len(evidence.counts) - 1, tally.filled[ARTIST]
    for slot in range(1, filled):
        artist = evidence.nodes[occupants[slot], ARTIST]
        if artist != unknown:
            place, artists = seat(artist, tally.slots, tally.occupants[ARTIST], artists)
            tally.votes[ARTIST, NEIGHBOURS, place] += votes[NEIGHBOURS, slot]
    tally.filled[ARTIST] = artists
    return float(best), float(matches[nearest[min(9, len(nearest) - 1)]])


@step
def vote_sightings(evidence: Evidence, last: int, best: float, tally: Tally) -> None:
    """Read on from where other playlists have the last track."""
    stop = evidence.visit_offsets[last + 1]
    visits = evidence.visits[max(evidence.visit_offsets[last], stop - SIGHTINGS) : stop]
    trust, scale = tally.spare[0, : len(visits)], np.float32(1 / (best + 1e-9))
    for i in range(len(visits)):
        likeness = tally.matches[visits[i, 0]] * scale
        trust[i] = likeness * likeness * likeness + np.float32(0.002)
    votes, occupants, filled = tally.votes[TRACK], tally.occupants[TRACK], tally.filled[TRACK]
    for i in tally.chosen[: strongest(trust, FOLLOWED + 0, tally.bins, tally.chosen)]:
        playlist, place = visits[i, 0], np.int64(visits[i, 1])
        weight = trust[i] * evidence.weights[playlist]
        agreement = np.float32(0)
        for gap in range(1, min(BEHIND, place - evidence.offsets[playlist]) + 1):
            age = votes[AGE, tally.slots[evidence.plays[np.uint64(place - gap)]]]
            agreement += (age == gap + 1) / gap + (1 < age <= BEHIND + 2) * 0.25
        for gap in range(1, min(AHEAD, evidence.offsets[playlist + 1] - place - 1) + 1):
            track = evidence.plays[np.uint64(place + gap)]
            slot, filled = seat(track, tally.slots, occupants, filled)
            if gap == 1:
                votes[FOLLOWS, slot] += weight
                votes[PHRASE, slot] += evidence.weights[playlist] * agreement**3
            else:
                votes[SOON, slot] += weight / gap
    tally.filled[TRACK] = filled


@step
def vote_echoes(history: Array, tally: Tally) -> None:
    """Read on from where the history itself had its recent tracks before."""
    votes, heat = tally.votes[TRACK], tally.spare[1]
    earlier = history[:-1]
    for i in range(len(earlier)):
        if history[i] == history[-1]:
            votes[ECHO, tally.slots[history[i + 1]]] += 1
    # Without the last play, no recent track can point to now by matching itself.
    align(earlier, tally.slots, votes[AGE], heat)
    for i in range(len(earlier)):
        votes[CYCLE, tally.slots[earlier[i]]] += heat[i] * heat[i]
