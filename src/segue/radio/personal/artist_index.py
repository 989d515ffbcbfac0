"""Which artists share playlists. One of these serves all the listeners of a model."""

from functools import cached_property
from typing import Protocol, runtime_checkable
from weakref import WeakKeyDictionary, WeakMethod

import numpy as np
from scipy import sparse

from segue.core.arrays import Array, Floats, Indices, Offsets, Weights, offsets_of, take_rows
from segue.models.base import Predictor, best_of
from segue.models.hmm import Hmm
from segue.search.backend import Retriever, retriever_for
from segue.search.index import PlaylistIndex

KIN = 50
PLAYLISTS_PER_ARTIST = 32
SPOKESMEN = 6
VOTING_ARTISTS = 50
CACHED_ARTISTS = 20_000
WALKS, WALK_LENGTH = 20_000, 12


class ArtistIndex:
    def __init__(self, predictor: Predictor) -> None:
        self.catalog, self._resemblance = predictor.catalog, WeakMethod(predictor.resemblance)
        self.artist_of, self.size, self.unknown = self.catalog.attribute("artist")
        self.offsets, self.plays, self.index = _playlists_of(predictor)
        self.artist_plays = np.bincount(self.artist_of, self.catalog.popularity, self.size)
        # An `lru_cache` would hold this index, and so a replaced model's catalog, in a cycle.
        self._known_kin: dict[int, tuple[Indices, Weights]] = {}
        self.genre_of = np.full(len(self.catalog), -1, np.int32)
        if self.catalog.has("genre"):
            codes, _, unknown = self.catalog.attribute("genre")
            self.genre_of = np.where(codes == unknown, -1, codes)

    @cached_property
    def retriever(self) -> Retriever:
        return retriever_for(self.index, self.offsets, self.plays, self.artist_of)

    @cached_property
    def single_artist_playlists(self) -> int:
        return int(np.count_nonzero(self.index.impacts == 1))

    def tracks_of(self, artists: Indices) -> tuple[Offsets, Indices]:
        """A ragged row for each artist, of the tracks that they lead."""
        return take_rows(*self._discographies, artists)

    def playlist_votes(self, playlists: Indices, weights: Floats) -> Floats:
        """For every artist, its share of each of these playlists times that playlist's weight."""
        offsets, tracks = take_rows(self.offsets, self.plays, playlists)
        lengths = np.diff(offsets)
        artists = self.artist_of[tracks]
        # An album says nothing about other artists.
        varied = np.minimum.reduceat(artists, offsets[:-1]) < np.maximum.reduceat(
            artists, offsets[:-1]
        )
        votes = np.bincount(artists, np.repeat(varied * weights / lengths, lengths), self.size)
        return np.where(np.arange(self.size) == self.unknown, 0.0, votes)

    def genre_votes(self, artists: Indices, weights: Floats) -> Floats:
        """For every artist, how much these artists play its tracks' genres, up to 1."""
        offsets, tracks = self.tracks_of(artists)
        sizes = np.diff(offsets)
        genres = self._genre_shares
        liking = genres[tracks].T @ np.repeat(weights / sizes, sizes)
        votes = np.bincount(self.artist_of, genres @ liking) / np.bincount(self.artist_of)
        return np.where(np.arange(self.size) == self.unknown, 0.0, votes / (liking.max() or 1))

    def kin(self, artist: int) -> tuple[Indices, Weights]:
        """The other artists that are most like it, closest first, and their closeness, up to 1."""
        if (kin := self._known_kin.get(artist)) is None:
            if len(self._known_kin) >= CACHED_ARTISTS:
                self._known_kin.clear()
            kin = self._known_kin[artist] = self._kin(artist)
        return kin

    def kin_votes(self, artists: Indices, weights: Floats) -> Floats:
        """For every artist, how close it is to the heaviest of these, up to 1."""
        votes = np.zeros(self.size)
        for place in best_of(weights, VOTING_ARTISTS):
            others, closeness = self.kin(int(artists[place]))
            votes[others] += weights[place] * closeness
        return votes / float(votes.max() or 1)

    @cached_property
    def _genre_shares(self) -> sparse.csr_matrix:
        if not self.catalog.has("genre"):
            return sparse.csr_matrix((len(self.catalog), 1))
        return self.catalog.values("genre").shares()

    def _kin(self, artist: int) -> tuple[Indices, Weights]:
        others, closeness = self._resembling(artist) or self._companions(artist)
        kept = (others != artist) & (others != self.unknown)
        best = best_of(closeness[kept], KIN)
        others, closeness = others[kept][best], closeness[kept][best]
        return others, (closeness / closeness.max(initial=0)).astype(np.float32)

    def _resembling(self, artist: int) -> tuple[Indices, Floats] | None:
        resemblance = self._resemblance()
        if resemblance is None or not 0 <= artist < self.size or artist == self.unknown:
            return None
        tracks = self.tracks_of(np.array([artist], np.int32))[1]
        if (alike := resemblance(tracks[:: len(tracks) // SPOKESMEN + 1])) is None:
            return None
        means = np.bincount(self.artist_of, alike) / np.diff(self._discographies[0])
        # Being as alike as the usual artist is not being kin.
        means -= np.median(means)
        others = np.flatnonzero(means > 0).astype(np.int32)
        return (others, means[others] ** 2) if len(others) else None

    def _companions(self, artist: int) -> tuple[Indices, Floats]:
        playlists = self.index.holding(artist) if 0 <= artist < self.size else self.plays[:0]
        sample = playlists[:: len(playlists) // PLAYLISTS_PER_ARTIST + 1]
        tracks = take_rows(self.offsets, self.plays, sample)[1]
        others, counts = np.unique(self.artist_of[tracks], return_counts=True)
        # Dividing by popularity's root keeps both the ubiquitous and the one-off from the top.
        return others, counts / np.sqrt(self.artist_plays[others] + 3)

    @cached_property
    def _discographies(self) -> tuple[Offsets, Array]:
        offsets = offsets_of(np.bincount(self.artist_of, minlength=self.size))
        return offsets, np.argsort(self.artist_of, kind="stable").astype(np.int32)


@runtime_checkable
class _KeepsPlaylists(Protocol):
    offsets: Offsets
    plays: Indices
    corpus_index: PlaylistIndex


_shared: WeakKeyDictionary[Predictor, ArtistIndex] = WeakKeyDictionary()


def artist_index_of(predictor: Predictor) -> ArtistIndex:
    if predictor not in _shared:
        _shared[predictor] = ArtistIndex(predictor)
    return _shared[predictor]


def _playlists_of(predictor: Predictor) -> tuple[Offsets, Indices, PlaylistIndex]:
    """The playlists that the model keeps. For one that keeps none, its own walks stand in."""
    if isinstance(predictor, Hmm):
        return predictor.playlists.offsets, predictor.playlists.plays, predictor.corpus_index
    if isinstance(predictor, _KeepsPlaylists):
        return predictor.offsets, predictor.plays, predictor.corpus_index
    count = min(WALKS, len(predictor.catalog))
    plays = predictor.walk(count, WALK_LENGTH, np.random.default_rng(0)).ravel()
    offsets = offsets_of(np.full(count, WALK_LENGTH))
    artist = predictor.catalog.attribute("artist")
    return offsets, plays, PlaylistIndex.build(offsets, artist.codes[plays], artist.size)
