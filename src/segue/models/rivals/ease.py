"""EASE (Steck, 2019): each track is a ridge regression on all the others."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from segue.core.arrays import Array, Arrays, Floats, Indices, Offsets, Weights
from segue.core.errors import InputError
from segue.core.jit import kernel
from segue.corpus.corpus import Corpus
from segue.models.rivals.matrices import matrix_arrays, play_matrix, recent_matrix, stored_matrix
from segue.models.rivals.rival import QUERY_DEFAULTS, QUERY_GRID, WINDOWS, Rival

LARGEST_SIDE = 30_000
"""A dense matrix of this side takes 3.6 GB."""
BLOCK = 512


class Ease(Rival):
    """With `X` the playlists' sets of tracks, let `S = (X'X + regularization)^-1 X'X`.

    The weight of track `i` for another track `j` is `S[i, j] / (1 - S[j, j])`. Where playlists are
    fewer than tracks, the same `S` is `X' (XX' + regularization)^-1 X`, which is never multiplied
    out. A history is its latest `window` tracks, weighted `age ** -recency`.
    """

    name = "ease"
    fitted = frozenset({"regularization"})
    defaults: ClassVar[Mapping[str, float]] = {
        "regularization": 300.0,
        **QUERY_DEFAULTS,
    }
    grid: ClassVar[Mapping[str, tuple[Any, ...]]] = {
        **QUERY_GRID,
        "window": WINDOWS,
        "regularization": (1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1e3, 3e3, 1e4, 3e4),
    }

    @classmethod
    def obstacle(cls, corpus: Corpus) -> str | None:
        if min(len(corpus), len(corpus.listed)) > LARGEST_SIDE:
            return f"ease needs at most {LARGEST_SIDE:,} playlists, or at most as many tracks"
        return None

    @classmethod
    def learn(cls, corpus: Corpus, settings: Mapping[str, Any]) -> Arrays:
        if not (ridge := settings["regularization"]):
            raise InputError("regularization must be above 0")
        playlists = play_matrix(corpus).sign()
        by_track = playlists.T.tocsr()
        if len(corpus) >= len(corpus.listed):
            inverse = _ridge_inverse(by_track, ridge)
            weights = np.multiply(inverse, -ridge, out=inverse)
            weights[np.diag_indices_from(weights)] += 1
            return {"weights": weights, "diagonal": weights.diagonal().astype(np.float64)}
        inverse, diagonal = _ridge_inverse(playlists, ridge), np.zeros(len(corpus.listed))
        _sum_blocks(inverse, by_track.indptr, by_track.indices, diagonal)
        return {"inverse": inverse, "diagonal": diagonal, **matrix_arrays("by_track", by_track)}

    def score_batch(self, plays: Indices, starts: Offsets, ends: Offsets) -> Weights:
        recent = recent_matrix(plays, starts, ends, self.settings, len(self.catalog))
        if "weights" in self.arrays:
            scores: Weights = recent @ self.arrays["weights"]
        else:
            matches = self.arrays["inverse"] @ (recent @ self._by_track).toarray().T
            scores = np.ascontiguousarray((self._by_track @ matches).T)
        own, diagonal = recent.tocoo(), self.arrays["diagonal"]
        scores[own.row, own.col] -= own.data * diagonal[own.col]
        scores /= (1 - diagonal).astype(np.float32)
        return scores

    @cached_property
    def _by_track(self) -> sparse.csr_matrix:
        return stored_matrix("by_track", self.arrays, len(self.arrays["inverse"]))


def _ridge_inverse(rows: sparse.csr_matrix, ridge: float) -> Weights:
    """The inverse of `rows @ rows.T + ridge`, worked out within one dense matrix."""
    size, columns = rows.shape[0], rows.T.tocsr()
    gram = np.empty((size, size), np.float32)
    for first in range(0, size, BLOCK):
        (rows[first : first + BLOCK] @ columns).toarray(out=gram[first : first + BLOCK])
    gram[np.diag_indices(size)] += ridge
    # LAPACK works in place on the transpose, and fills one triangle.
    factor, failed = lapack.spotrf(gram.T, overwrite_a=True)
    if failed:
        raise InputError(f"regularization must be higher than {ridge:g} for these playlists")
    inverse: Weights = lapack.spotri(factor, overwrite_c=True)[0].T
    for first in range(0, size, BLOCK):
        block = slice(first, first + BLOCK)
        inverse[block, first:] += np.tril(inverse[first:, block], -1).T
    return inverse


@kernel
def _sum_blocks(matrix: Weights, offsets: Array, members: Array, sums: Floats) -> None:
    """For each ragged row of `members`, the sum of the matrix over all pairs of them."""
    for row in range(len(sums)):
        own = members[offsets[row] : offsets[row + 1]]
        for i in own:
            for j in own:
                sums[row] += matrix[i, j]
