"""V-SKNN: the playlists most like the latest tracks vote for their own tracks."""

from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from segue.core.arrays import Arrays, Indices, Offsets, Weights
from segue.corpus.corpus import Corpus
from segue.models.base import best_of
from segue.models.rivals.matrices import (
    artist_matrix,
    matrix_arrays,
    play_matrix,
    recent_matrix,
    stored_matrix,
    unit_rows,
)
from segue.models.rivals.rival import QUERY_DEFAULTS, QUERY_GRID, UNPLAYED, WINDOWS, Rival


class NearestPlaylists(Rival):
    """Playlists are unit vectors of `sqrt(count) * idf`.

    The query is the latest `window` tracks, weighted `idf * age ** -recency`. The best
    `neighbours` playlists vote `match ** sharpness * count / length`.
    """

    name = "v-sknn"
    defaults: ClassVar[Mapping[str, float]] = {
        "neighbours": 100,
        "sharpness": 3.0,
        **QUERY_DEFAULTS,
    }
    grid: ClassVar[Mapping[str, tuple[Any, ...]]] = {
        **QUERY_GRID,
        "sharpness": (0.0, 0.5, 1.0, 2.0, 3.0, 5.0, 8.0, 12.0, 20.0),
        "neighbours": (5, 10, 20, 50, 100, 200, 500, 1000, 2000),
        "window": WINDOWS,
    }

    @classmethod
    def learn(cls, corpus: Corpus, settings: Mapping[str, Any]) -> Arrays:
        counts = play_matrix(corpus)
        votes = sparse.diags(1 / np.maximum(np.diff(corpus.offsets), 1)) @ counts
        return matrix_arrays("index", _index(counts)) | matrix_arrays("votes", votes)

    def score_batch(self, plays: Indices, starts: Offsets, ends: Offsets) -> Weights:
        matches = self._matches(
            recent_matrix(plays, starts, ends, self.settings, len(self.catalog))
        )
        for first, last in pairwise(matches.indptr):
            row = matches.data[first:last]
            best = best_of(row, self.settings["neighbours"])
            # Relative to the best match, so that no power overflows.
            strengths = (row[best] / row[best[:1]]) ** self.settings["sharpness"]
            row[:] = 0
            row[best] = strengths
        matches.eliminate_zeros()
        return self._scores(matches @ self._votes)

    def _matches(self, recent: sparse.csr_matrix) -> sparse.csr_matrix:
        return recent @ self._index

    def _scores(self, votes: sparse.csr_matrix) -> Weights:
        scores: Weights = votes.toarray()
        return scores

    @cached_property
    def _votes(self) -> sparse.csr_matrix:
        return stored_matrix("votes", self.arrays, len(self.catalog))

    @cached_property
    def _index(self) -> sparse.csr_matrix:
        return stored_matrix("index", self.arrays, self._votes.shape[0])


class NearestByArtists(NearestPlaylists):
    """V-SKNN that also knows each track's artist.

    A playlist's match by artists, times `artists`, is added to its match by tracks. An artist's
    votes, times `spread`, are also shared among its tracks by their plays, which reaches tracks
    that no neighbour has.
    """

    name = "artist-knn"
    defaults: ClassVar[Mapping[str, float]] = {
        **NearestPlaylists.defaults,
        "artists": 1.0,
        "spread": 0.3,
    }
    grid: ClassVar[Mapping[str, tuple[Any, ...]]] = {
        **NearestPlaylists.grid,
        "artists": (0.0, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0),
        "spread": (0.0, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0),
    }

    @classmethod
    def obstacle(cls, corpus: Corpus) -> str | None:
        return None if corpus.listed.has("artist") else "artist-knn needs tracks with artists"

    @classmethod
    def learn(cls, corpus: Corpus, settings: Mapping[str, Any]) -> Arrays:
        counts = play_matrix(corpus) @ artist_matrix(corpus.listed)
        return {**super().learn(corpus, settings), **matrix_arrays("artist_index", _index(counts))}

    def _matches(self, recent: sparse.csr_matrix) -> sparse.csr_matrix:
        by_artists = recent @ self._artists @ self._artist_index
        return super()._matches(recent) + self.settings["artists"] * by_artists

    def _scores(self, votes: sparse.csr_matrix) -> Weights:
        scores = super()._scores(votes @ self._artists @ self._shares)
        scores += super()._scores(votes)
        return scores

    @cached_property
    def _artists(self) -> sparse.csr_matrix:
        return artist_matrix(self.catalog)

    @cached_property
    def _artist_index(self) -> sparse.csr_matrix:
        return stored_matrix("artist_index", self.arrays, self._votes.shape[0])

    @cached_property
    def _shares(self) -> sparse.csr_matrix:
        """For each artist, what each of its tracks gets of its votes."""
        plays = np.maximum(self.arrays["plays"], UNPLAYED)
        shares = self.settings["spread"] * plays / (self._artists @ (self._artists.T @ plays))
        return (self._artists.T @ sparse.diags(shares.astype(np.float32))).tocsr()


def _index(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    """The playlists of each column. The query's own idf is folded in."""
    idf = sparse.diags(1 + np.log(counts.shape[0] / (counts.getnnz(axis=0) + 1)))
    return (unit_rows(counts.sqrt() @ idf) @ idf).T.tocsr()
