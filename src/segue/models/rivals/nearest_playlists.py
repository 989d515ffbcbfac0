"""V-SKNN: the playlists most like the latest tracks vote for their own tracks."""

from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from operator import itemgetter
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from segue.core.arrays import Array, Arrays, Indices, Offsets, Weights, prefixed, section
from segue.corpus.corpus import Corpus
from segue.models.base import best_of
from segue.models.rivals.matrices import play_matrix, recent_matrix, unit_rows
from segue.models.rivals.rival import HIDING, POPULARITY, Rival

PARTS = ("weights", "columns", "offsets")


class NearestPlaylists(Rival):
    """Playlists are unit vectors of `sqrt(count) * idf`.

    The query is the latest `window` tracks, weighted `idf * age ** -recency`. The best
    `neighbours` playlists vote `match ** sharpness * count / length`.
    """

    name = "v-sknn"
    defaults: ClassVar[Mapping[str, float]] = {
        "neighbours": 100,
        "sharpness": 3.0,
        "window": 100,
        "recency": 0.5,
        "popularity": 0.0,
        "hide": 0,
    }
    grid: ClassVar[Mapping[str, tuple[Any, ...]]] = {
        "hide": HIDING,
        "popularity": POPULARITY,
        "recency": (0.0, 0.25, 0.5, 1.0, 1.5, 2.0),
        "sharpness": (1.0, 2.0, 3.0, 5.0, 8.0, 12.0, 20.0),
        "neighbours": (20, 50, 100, 200, 500, 1000),
        "window": (5, 20, 100, 300),
    }

    @classmethod
    def learn(cls, corpus: Corpus, settings: Mapping[str, Any]) -> Arrays:
        counts = play_matrix(corpus)
        idf = sparse.diags(1 + np.log(len(corpus) / (counts.getnnz(axis=0) + 1)))
        # The query's own idf is folded into the index.
        index = (unit_rows(counts.sqrt() @ idf) @ idf).T.tocsr()
        votes = sparse.diags(1 / np.maximum(np.diff(corpus.offsets), 1)) @ counts
        return prefixed("index", _parts(index)) | prefixed("votes", _parts(votes))

    def score_batch(self, plays: Indices, starts: Offsets, ends: Offsets) -> Weights:
        index, votes = self._matrices
        matches = recent_matrix(plays, starts, ends, self.settings, len(self.catalog)) @ index
        for first, last in pairwise(matches.indptr):
            row = matches.data[first:last]
            best = best_of(row, self.settings["neighbours"])
            # Relative to the best match, so that no power overflows.
            strengths = (row[best] / row[best[:1]]) ** self.settings["sharpness"]
            row[:] = 0
            row[best] = strengths
        matches.eliminate_zeros()
        scores: Weights = (matches @ votes).toarray()
        return scores

    @cached_property
    def _matrices(self) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
        """Playlists by track, and tracks by playlist."""
        shape = len(self.catalog), len(self.arrays["votes.offsets"]) - 1
        index, votes = (itemgetter(*PARTS)(section(n, self.arrays)) for n in ("index", "votes"))
        return sparse.csr_matrix(index, shape), sparse.csr_matrix(votes, shape[::-1])


def _parts(matrix: sparse.csr_matrix) -> dict[str, Array]:
    parts = matrix.data.astype(np.float32), matrix.indices, matrix.indptr
    return dict(zip(PARTS, parts, strict=True))
