"""Artists that a listener has not met, and how well each would suit them."""

from typing import NamedTuple

import numpy as np

from segue.core.arrays import Floats, Indices, Mask
from segue.radio.personal.artist_index import ArtistIndex
from segue.radio.personal.profile import Profile

VOTING_PLAYLISTS = 1000
MOST_RETRIEVED = 10_000
UNPLAYABLE_SAY = 0.2
"""How much an artist that is banned or filtered out still counts in choosing those playlists."""
AMPLE_SHARE = 0.2
ENOUGH_NEW = 30
KIN_SAY, GENRE_SAY = 0.5, 0.1
"""Where playlists name too few new artists, these name more, with up to this much of a vote."""


class Discoveries(NamedTuple):
    artists: Indices
    votes: Floats
    supply: float
    """1, or less if little is left to find nearby."""


def discover(index: ArtistIndex, profile: Profile, met: Indices, available: Mask) -> Discoveries:
    """The playlists nearest to the profile vote. `available` has a flag for every artist."""
    # The root lets the whole profile choose the playlists, and not just its few favourites.
    query = np.sqrt(profile.weights) * np.where(available[profile.artists], 1, UNPLAYABLE_SAY)
    # An album matches best of all and brings nobody new, so albums must not use up the places.
    places = min(VOTING_PLAYLISTS + index.single_artist_playlists, MOST_RETRIEVED)
    playlists, scores = index.retriever.best(profile.artists, query, places)
    unmet = available.copy()
    unmet[met[met < index.size]] = False
    named = index.playlist_votes(playlists, scores**2)
    votes = named * available
    if np.count_nonzero(votes[unmet]) < ENOUGH_NEW:
        alike = KIN_SAY * index.kin_votes(*profile) + GENRE_SAY * index.genre_votes(*profile)
        # A playlist that has one minor favourite must not speak for the whole taste.
        covered = profile.weights[named[profile.artists] > 0].sum() / (profile.weights.sum() or 1)
        votes = covered * votes / (votes.max() or 1) + alike * available
    artists = np.flatnonzero(votes * unmet).astype(np.int32)
    return Discoveries(
        artists, votes[artists], _supply(votes[artists], votes[(votes > 0) & ~unmet])
    )


def _supply(new: Floats, known: Floats) -> float:
    """Ample if the new have a fair share of the votes, or the best of them do as well as most."""
    if not len(known):
        return 1.0
    share = new.sum() / (new.sum() + known.sum())
    best = np.sort(new)[-ENOUGH_NEW:].sum() / ENOUGH_NEW
    return min(1.0, float(max(share / AMPLE_SHARE, best / np.median(known))))
