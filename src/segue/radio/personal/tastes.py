"""A profile's distinct tastes: groups of its artists that keep the same company."""

from typing import NamedTuple

import numpy as np

from segue.core.arrays import Array, Floats, Indices
from segue.models.base import best_of
from segue.radio.personal.artist_index import ArtistIndex
from segue.radio.personal.profile import Profile

GROUPED_ARTISTS = 150
MOST_TASTES = 6
LEAST_SHARE = 0.05
RESOLUTION = 0.8


class Taste(NamedTuple):
    name: str
    share: float
    artists: Indices
    """Heaviest first."""


def find_tastes(index: ArtistIndex, profile: Profile) -> list[Taste]:
    """The largest first. Shares are of the profile's `GROUPED_ARTISTS` heaviest artists."""
    best = best_of(profile.weights, GROUPED_ARTISTS)
    if not len(best):
        return []
    artists, weights = profile.artists[best], profile.weights[best] / profile.weights[best].sum()
    genres = np.array([_usual_genre(index, artists[i : i + 1]) for i in range(len(best))])
    groups = _communities(_likeness(index, artists, genres))
    shares = np.bincount(groups, weights)
    largest = best_of(shares, MOST_TASTES)
    return [
        Taste(
            _name(index, artists[groups == g], genres[groups == g], weights[groups == g]),
            float(shares[g]),
            artists[groups == g],
        )
        for g in largest[shares[largest] >= min(LEAST_SHARE, shares.max())]
    ]


def _usual_genre(index: ArtistIndex, artist: Indices) -> int:
    tracks = index.tracks_of(artist)[1]
    return _commonest(index.genre_of[tracks], index.catalog.popularity[tracks] + 1.0)


def _commonest(genres: Array, weights: Array) -> int:
    known = genres >= 0
    return int(np.bincount(genres[known], weights[known]).argmax()) if known.any() else -1


def _likeness(index: ArtistIndex, artists: Indices, genres: Array) -> Floats:
    """The cosines of the artists' kin. A shared genre counts as one more close relative."""
    kin = [index.kin(artist) for artist in artists.tolist()]
    everyone = np.unique(np.concatenate([artists, *(others for others, _ in kin)]))
    company = np.zeros((len(artists), len(everyone)))
    for row, artist, (others, closeness) in zip(company, artists, kin, strict=True):
        row[everyone.searchsorted(others)] = closeness
        row[everyone.searchsorted(artist)] = 1
    shared = company @ company.T + ((genres[:, None] == genres) & (genres >= 0))
    lengths = np.sqrt(shared.diagonal())
    return np.asarray(shared / np.outer(lengths, lengths))


def _communities(links: Floats) -> Array:
    """Each node's group: greedily merge the two whose union raises modularity most."""
    degrees = links.sum(axis=1)
    gains = links - RESOLUTION * np.outer(degrees, degrees) / degrees.sum()
    np.fill_diagonal(gains, -np.inf)
    groups = np.arange(len(links))
    while gains.max() > 0:
        kept, merged = np.unravel_index(gains.argmax(), gains.shape)
        gains[kept] = gains[:, kept] = gains[kept] + gains[merged]
        gains[merged] = gains[:, merged] = -np.inf
        groups[groups == merged] = kept
    return groups


def _name(index: ArtistIndex, artists: Indices, genres: Array, weights: Floats) -> str:
    catalog = index.catalog
    leaders = ", ".join(catalog.names("artist").gather(artists[:2]))
    genre = _commonest(genres, weights)
    if genre < 0 or weights[genres == genre].sum() < weights.sum() / 2:
        return leaders
    return f"{catalog.names('genre')[genre]}: {leaders}"
