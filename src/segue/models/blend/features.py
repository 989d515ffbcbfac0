"""From a history to a shortlist of tracks, and the numbers by which the networks judge a track.

Every feature is positive, and the networks see its logarithm.
"""

import math

import numpy as np

from segue.core.arrays import Array, Indices, Weights
from segue.models.blend.evidence import ARTIST_PLAYS, PLAYS, SPREAD, Evidence
from segue.models.blend.factors import affinity
from segue.models.blend.neighbours import (
    match_playlists,
    vote_echoes,
    vote_neighbours,
    vote_sequels,
)
from segue.models.blend.network import BLOCK
from segue.models.blend.primitives import entry, step, take_logs
from segue.models.blend.shortlist import mix, shortlist
from segue.models.blend.signals import (
    ARTIST,
    LAYERS,
    NEIGHBOURS,
    POPULARITY,
    REPLAY,
    TRACK,
    VOTERS,
)
from segue.models.blend.tally import AGE, EARLIER, MIXED, REMEMBERED, Tally, clear
from segue.models.blend.votes import vote_history, vote_links, vote_taste

SHORTLIST = BLOCK - 1
"""The last place of its block stands for all other tracks together: the rest."""

(
    MIXTURE,
    TRACK_COUNT,
    ARTIST_COUNT,
    ARTIST_VOTES,
    TRACK_AGE,
    ARTIST_AGE,
    TRACK_TASTE,
    ARTIST_TASTE,
    RECENT_TASTE,
    PERIOD,
    PLAYLIST_COUNT,
    OWN_VOTES,
    IS_REST,
) = range(13)
OUTLINE = 8
"""So many of the features are cheap enough to find for a whole catalog."""
FIRST_VOTER = 13
FEATURES = FIRST_VOTER + len(VOTERS)
CONTEXT = len(VOTERS) + 16

FLOOR = np.float32(1e-5)
FEW = np.float32(0.25)
NEVER = np.float32(2 * REMEMBERED)
RECENT = 24


@entry
def survey(
    evidence: Evidence,
    mixture: Weights,
    history: Indices,
    tally: Tally,
    tracks: Array,
    features: Weights,
    context: Weights,
) -> None:
    """Fill the tally, choose `tracks`, and describe them and the history."""
    clear(tally)
    vote_history(evidence, history, tally)
    match_playlists(evidence, tally)
    vote_taste(evidence, tally)
    best, tenth = vote_neighbours(evidence, tally)
    if len(history):
        vote_sequels(evidence, history[-1], best, tally)
    vote_echoes(history, tally)
    vote_links(evidence, history, tally)
    mass = mix(mixture, tally)
    shortlist(evidence, mixture, history, tally, tracks)
    raw = tally.spare[0]
    _outline(evidence, mixture, tally, tracks, raw)
    _detail(evidence, tally, tracks, mass, raw)
    take_logs(raw[: FEATURES * BLOCK], features[0])
    _describe_history(evidence, history, best, tenth, tally, raw)
    take_logs(raw[:CONTEXT], context)


@entry
def outline(
    evidence: Evidence, mixture: Weights, tally: Tally, tracks: Array, features: Weights
) -> None:
    """The first features of any tracks, a row for each block, from a tally that is filled."""
    for block in range(len(features)):
        _outline(
            evidence, mixture, tally, tracks[block * BLOCK : (block + 1) * BLOCK], tally.spare[0]
        )
        take_logs(tally.spare[0, : OUTLINE * BLOCK], features[block])


@step
def _odds(affinity: np.float32) -> np.float32:
    return (np.float32(1.1) + affinity) / (np.float32(1.1) - affinity)


@step
def _or_never(age: np.float32) -> np.float32:
    return age if age > 0 else NEVER


@step
def _outline(
    evidence: Evidence, mixture: Weights, tally: Tally, tracks: Array, raw: Weights
) -> None:
    codes, facts, vectors = evidence.codes, evidence.facts, evidence.vectors
    votes, slots, taste, artists = tally.votes, tally.slots, tally.tastes[0], len(codes) + 1
    for i in range(len(tracks)):
        track = tracks[i]
        artist = codes[track, ARTIST]
        slot, artist_slot = slots[TRACK, track], slots[ARTIST, artist]
        chance = votes[TRACK, MIXED, slot] + mixture[POPULARITY] * facts[track, TRACK]
        for layer in range(ARTIST, LAYERS):
            chance += votes[layer, MIXED, slots[layer, codes[track, layer]]] * facts[track, layer]
        age = votes[TRACK, AGE, slot]
        raw[MIXTURE * BLOCK + i] = chance * (
            mixture[REPLAY] if age else np.float32(1)
        ) + np.float32(1e-12)
        raw[TRACK_COUNT * BLOCK + i] = facts[track, PLAYS] + FEW
        raw[ARTIST_COUNT * BLOCK + i] = facts[track, ARTIST_PLAYS] + FEW
        raw[ARTIST_VOTES * BLOCK + i] = votes[ARTIST, MIXED, artist_slot] + FLOOR
        raw[TRACK_AGE * BLOCK + i] = _or_never(age)
        raw[ARTIST_AGE * BLOCK + i] = _or_never(votes[ARTIST, AGE, artist_slot])
        raw[TRACK_TASTE * BLOCK + i] = _odds(affinity(vectors, np.int64(track), taste))
        raw[ARTIST_TASTE * BLOCK + i] = _odds(affinity(vectors, artists + artist, taste))


@step
def _detail(evidence: Evidence, tally: Tally, tracks: Array, mass: float, raw: Weights) -> None:
    votes, seats = tally.votes, tally.chosen
    for i in range(len(tracks)):
        track = tracks[i]
        for layer in range(LAYERS):
            seats[layer * BLOCK + i] = tally.slots[layer, evidence.codes[track, layer]]
        slot = seats[i]
        raw[RECENT_TASTE * BLOCK + i] = _odds(
            affinity(evidence.vectors, np.int64(track), tally.tastes[1])
        )
        raw[PERIOD * BLOCK + i] = _or_never(votes[TRACK, EARLIER, slot] - votes[TRACK, AGE, slot])
        raw[PLAYLIST_COUNT * BLOCK + i] = evidence.facts[track, SPREAD] + FEW
        raw[OWN_VOTES * BLOCK + i] = votes[TRACK, MIXED, slot] + FLOOR
        raw[IS_REST * BLOCK + i] = 1
        mass -= raw[MIXTURE * BLOCK + i]
    for voter in range(len(VOTERS)):
        layer, signal = VOTERS[voter, 0], VOTERS[voter, 1]
        cast, own_seats, scale = (
            votes[layer, signal],
            seats[layer * BLOCK :],
            np.float32(1) / tally.totals[voter],
        )
        shares = raw[(FIRST_VOTER + voter) * BLOCK :]
        for i in range(len(tracks)):
            shares[i] = cast[own_seats[i]] * scale + FLOOR

    # The rest looks like a track that nothing voted for, with all the mass that is left.
    for i in range(len(tracks), BLOCK):
        for feature in range(FEATURES):
            raw[feature * BLOCK + i] = 1 if feature < FIRST_VOTER else FLOOR
        raw[MIXTURE * BLOCK + i], raw[IS_REST * BLOCK + i] = max(mass, 0) + 0.01, math.e
        raw[ARTIST_VOTES * BLOCK + i] = raw[OWN_VOTES * BLOCK + i] = FLOOR
        raw[TRACK_AGE * BLOCK + i] = raw[ARTIST_AGE * BLOCK + i] = raw[PERIOD * BLOCK + i] = NEVER


@step
def _describe_history(
    evidence: Evidence, history: Indices, best: float, tenth: float, tally: Tally, raw: Weights
) -> None:
    for i in range(CONTEXT):
        raw[i] = tally.totals[i] if i < len(VOTERS) else 1
    context, votes = raw[len(VOTERS) :], tally.votes[TRACK]
    repeats, periods, artist_runs = 0, 0.0, 0
    for age in range(1, min(len(history), RECENT) + 1):
        track = history[-age]
        slot = tally.slots[TRACK, track]
        period = votes[EARLIER, slot] - votes[AGE, slot]
        repeats += period > 0
        periods += max(period, 0)
        if age < len(history):
            artist_runs += (
                evidence.codes[track, ARTIST] == evidence.codes[history[-age - 1], ARTIST]
            )
        if age <= 3:
            context[3 * age + 4] = evidence.facts[track, PLAYS] + FEW
            context[3 * age + 5] = votes[NEIGHBOURS, slot] + 1e-4
            context[3 * age + 6] = _or_never(period)
    context[0], context[1] = best + 0.01, tenth + 0.01
    context[2], context[3], context[4] = (
        repeats + 0.5,
        (periods + 150) / (repeats + 1),
        artist_runs + 0.5,
    )
    if len(history):
        context[5] = evidence.facts[history[-1], ARTIST_PLAYS] + FEW
        context[6] = _odds(affinity(evidence.vectors, np.int64(history[-1]), tally.tastes[0]))
