"""From a history to a shortlist of tracks, and the numbers by which the networks judge a track.

Every feature is positive, and the networks see its logarithm.
"""

import numpy as np

from segue.core.arrays import Array, Weights
from segue.models.blend.evidence import Evidence
from segue.models.blend.links import MEMBERS
from segue.models.blend.neighbours import (
    match_playlists,
    vote_echoes,
    vote_neighbours,
    vote_sightings,
)
from segue.models.blend.selection import entry, step, strongest
from segue.models.blend.signals import (
    ARTIST,
    GENRE,
    LAYERS,
    NEIGHBOURS,
    PLAYED,
    SIGNALS,
    TRACK,
    VOTERS,
)
from segue.models.blend.tally import AGE, EARLIER, MIXED, REMEMBERED, Tally, clear, seat
from segue.models.blend.votes import cosine, vote_history, vote_links, vote_taste

SHORTLIST = 160
GROUPS = 24
"""The artists, albums or genres whose tracks are considered for it."""
GROUP_TRACKS = 192

OUTLINE = (
    "mixture",
    "own",
    "artist",
    "plays",
    "artist plays",
    "age",
    "artist age",
    "taste",
    "artist taste",
)
DETAILS = ("recent taste", "period", "usual period", "repeats", "playlists", "rest")
FEATURES = len(OUTLINE) + len(DETAILS) + len(VOTERS)
MIXTURE, REST, FIRST_VOTE = 0, len(OUTLINE) + len(DETAILS) - 1, len(OUTLINE) + len(DETAILS)
FIRST_DETAIL = len(OUTLINE)
CONTEXT = len(VOTERS) + 16
POPULARITY, REPLAY = len(VOTERS), len(VOTERS) + 1
"""Places in the mixture's weights, after the voters'."""
FLOOR = 1e-5
NEVER = 2.0 * REMEMBERED


@entry
def survey(
    evidence: Evidence,
    mixture: Weights,
    history: Array,
    tally: Tally,
    tracks: Array,
    features: Weights,
) -> None:
    """Fill the tally, choose `tracks`, and describe them, and after them the rest as one."""
    clear(tally)
    vote_history(evidence, history, tally)
    match_playlists(evidence, tally)
    best, tenth = vote_neighbours(evidence, tally)
    if len(history):
        vote_sightings(evidence, history[-1], best, tally)
        vote_echoes(history, tally)
    vote_links(evidence, history, tally)
    vote_taste(evidence, history, tally)
    _mix(mixture, tally)
    _note_context(evidence, history, best, tenth, tally)
    mass = _shortlist(evidence, mixture, history, tally, tracks)
    outline(evidence, mixture, tally, tracks, features)
    _detail(evidence, tally, tracks, mass, features)


@step
def _mix(mixture: Weights, tally: Tally) -> None:
    for voter in range(len(VOTERS)):
        layer, signal = VOTERS[voter, 0], VOTERS[voter, 1]
        votes, mixed = tally.votes[layer, signal, : tally.filled[layer]], tally.votes[layer, MIXED]
        total = np.float32(0)
        for i in range(len(votes)):
            total += votes[i]
        tally.context[voter] = total + 1e-2
        tally.scales[layer, signal] = 1 / (total + 1e-2)
        weight = mixture[voter] * tally.scales[layer, signal]
        for i in range(len(votes)):
            mixed[i] += weight * votes[i]


@step
def _note_context(
    evidence: Evidence, history: Array, best: float, tenth: float, tally: Tally
) -> None:
    context, votes = tally.context[len(VOTERS) :], tally.votes[TRACK]
    for i in range(len(context)):
        context[i] = 1
    context[0], context[1] = best + 1e-2, tenth + 1e-2
    repeats, log_periods, artist_runs = 0.0, 0.0, 0.0
    for age in range(1, min(len(history), 24) + 1):
        track = history[len(history) - age]
        slot = tally.slots[track]
        period = votes[EARLIER, slot] - votes[AGE, slot]
        if period > 0:
            repeats += 1
            log_periods += np.log(period)
        if age < len(history):
            before = history[len(history) - age - 1]
            artist_runs += evidence.nodes[track, ARTIST] == evidence.nodes[before, ARTIST]
        if age <= 3:
            context[3 * age + 2] = evidence.counts[track] + 0.25
            context[3 * age + 3] = votes[NEIGHBOURS, slot] * tally.scales[TRACK, NEIGHBOURS] + 1e-4
            context[3 * age + 4] = period if period > 0 else NEVER
    context[2] = repeats + 0.5
    context[3] = np.exp((log_periods + 5) / (repeats + 1))
    context[4] = artist_runs + 0.5
    if len(history):
        context[14] = evidence.counts[evidence.nodes[history[-1], ARTIST]] + 0.25
        context[15] = _odds(cosine(evidence.vectors, history[-1], tally.taste[0]))


@step
def _odds(likeness: float) -> float:
    return (1.1 + likeness) / (1.1 - likeness)


@step
def _chance(
    nodes: Array, shares: Weights, slots: Array, votes: Weights, mixture: Weights, track: int
) -> float:
    """The mixture's verdict: a track's own votes, and its share of its groups' votes."""
    slot = slots[track]
    chance = votes[TRACK, MIXED, slot] + mixture[POPULARITY] * shares[track, TRACK]
    for layer in range(ARTIST, LAYERS):
        chance += votes[layer, MIXED, slots[nodes[track, layer]]] * shares[track, layer]
    return chance * (mixture[REPLAY] if votes[TRACK, PLAYED, slot] else np.float32(1))


@step
def _shortlist(
    evidence: Evidence, mixture: Weights, history: Array, tally: Tally, tracks: Array
) -> float:
    """Returns the mixture's mass on all tracks that were considered."""
    occupants, filled = tally.occupants[TRACK], tally.filled[TRACK]
    for layer in range(ARTIST, LAYERS):
        mixed = tally.votes[layer, MIXED, : tally.filled[layer]]
        groups = tally.chosen[: strongest(mixed, GROUPS + 0, tally.bins, tally.chosen)]
        total = 0.0
        for slot in groups:
            total += mixed[slot]
        for slot in groups:
            row = MEMBERS * len(evidence.counts) + tally.occupants[layer, slot]
            members = evidence.link_targets[
                evidence.link_offsets[row] : evidence.link_offsets[row + 1]
            ]
            quota = min(len(members), 1 + int(GROUP_TRACKS * mixed[slot] / total))
            # Besides its most played tracks, a genre offers others that vary with the last track.
            skip = (
                np.int64(history[-1]) * 7919 % (len(members) - quota + 1) if layer == GENRE else 0
            )
            for i in range(quota):
                _, filled = seat(
                    members[i + skip * (2 * i > quota)], tally.slots, occupants, filled
                )
    for i in range(len(tracks)):
        _, filled = seat(evidence.hits[i], tally.slots, occupants, filled)
    tally.filled[TRACK] = filled

    chances, mass = tally.spare[0, : filled - 1], 0.0
    for i in range(len(chances)):
        chance = _chance(
            evidence.nodes, evidence.shares, tally.slots, tally.votes, mixture, occupants[i + 1]
        )
        chances[i] = chance + 1e-30
        mass += chance
    chosen = tally.chosen[: strongest(chances, len(tracks), tally.bins, tally.chosen)]
    for i in range(len(tracks)):
        tracks[i] = occupants[chosen[i] + 1]
    return mass


@entry
def outline(
    evidence: Evidence, mixture: Weights, tally: Tally, tracks: Array, features: Weights
) -> None:
    """The first features of each track, which are cheap enough to find for a whole catalog."""
    votes, slots, taste = tally.votes, tally.slots, tally.taste[0]
    for i in range(len(tracks)):
        track, row = tracks[i], features[i]
        artist = evidence.nodes[track, ARTIST]
        row[0] = _chance(evidence.nodes, evidence.shares, slots, votes, mixture, track) + 1e-12
        row[1] = votes[TRACK, MIXED, slots[track]] + FLOOR / 10
        row[2] = votes[ARTIST, MIXED, slots[artist]] + FLOOR / 10
        row[3] = evidence.counts[track] + 0.25
        row[4] = evidence.counts[artist] + 0.25
        row[5] = votes[TRACK, AGE, slots[track]] or NEVER
        row[6] = votes[ARTIST, AGE, slots[artist]] or NEVER
        row[7] = _odds(cosine(evidence.vectors, track, taste))
        row[8] = _odds(
            cosine(evidence.vectors, artist if artist < len(evidence.vectors) else track, taste)
        )


@step
def _detail(
    evidence: Evidence, tally: Tally, tracks: Array, mass: float, features: Weights
) -> None:
    votes, rest = tally.votes, features[len(tracks)]
    for k in range(FEATURES):
        rest[k] = 1 if k < FIRST_VOTE else FLOOR
    for i in range(len(tracks)):
        track, row = tracks[i], features[i, FIRST_DETAIL:]
        slot = tally.slots[track]
        period = votes[TRACK, EARLIER, slot] - votes[TRACK, AGE, slot]
        row[0] = _odds(cosine(evidence.vectors, track, tally.taste[1]))
        row[1] = period if period > 0 else NEVER
        row[2] = evidence.periods[track, 1]
        row[3] = evidence.periods[track, 0]
        row[4] = evidence.index_offsets[track + 1] - evidence.index_offsets[track] + 0.25
        row[5] = 1
        mass -= features[i, MIXTURE]
        for voter in range(len(VOTERS)):
            layer, signal = VOTERS[voter, 0], VOTERS[voter, 1]
            vote = votes[layer, signal, tally.slots[evidence.nodes[track, layer]]]
            features[i, FIRST_VOTE + voter] = vote * tally.scales[layer, signal] + FLOOR
    rest[MIXTURE] = max(mass, 0) + 0.05
    rest[REST] = np.e
    rest[1] = rest[2] = FLOOR
    rest[5] = rest[6] = rest[FIRST_DETAIL + 1] = rest[FIRST_DETAIL + 2] = NEVER
