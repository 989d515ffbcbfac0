"""Playlists and histories as sparse matrices with a column per track."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Arrays, Indices, Offsets, offsets_of, prefixed
from segue.corpus.corpus import Corpus

PARTS = ("weights", "columns", "offsets")


def play_matrix(corpus: Corpus) -> sparse.csr_matrix:
    """How often each playlist plays each track."""
    return _summed(np.ones(len(corpus.plays)), corpus.plays, corpus.offsets, len(corpus.listed))


def recent_matrix(
    plays: Indices, starts: Offsets, ends: Offsets, settings: Mapping[str, Any], size: int
) -> sparse.csr_matrix:
    """The latest `window` tracks of each history `plays[start:end]`, weighted `age ** -recency`."""
    lengths = np.minimum(ends - starts, settings["window"])
    offsets = offsets_of(lengths)
    ages = np.arange(1, offsets[-1] + 1) - np.repeat(offsets[:-1], lengths)
    tracks = plays[np.repeat(ends, lengths) - ages]
    return _summed(ages ** -settings["recency"], tracks, offsets, size)


def artist_codes(catalog: Catalog) -> Indices:
    """Each track's lead artist. A track that has none stands for itself."""
    codes, size, unknown = catalog.attribute("artist")
    nameless = codes == unknown
    return np.where(nameless, size - 1 + np.cumsum(nameless), codes).astype(np.int32)


def artist_matrix(catalog: Catalog) -> sparse.csr_matrix:
    """A row per track, with a 1 in the column of its `artist_codes`."""
    codes = artist_codes(catalog)
    return _summed(np.ones(len(codes)), codes, np.arange(len(codes) + 1), int(codes.max()) + 1)


def matrix_arrays(name: str, matrix: sparse.csr_matrix) -> dict[str, Array]:
    parts = matrix.data.astype(np.float32), matrix.indices, matrix.indptr
    return prefixed(name, dict(zip(PARTS, parts, strict=True)))


def stored_matrix(name: str, arrays: Arrays, columns: int) -> sparse.csr_matrix:
    """The inverse of `matrix_arrays`."""
    weights, indices, offsets = (arrays[f"{name}.{part}"] for part in PARTS)
    return sparse.csr_matrix((weights, indices, offsets), (len(offsets) - 1, columns))


def unit_rows(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    """Each row scaled to length 1, so that products of rows are cosines."""
    lengths = np.sqrt(np.asarray(matrix.power(2).sum(axis=1)).ravel())
    return sparse.diags(1 / np.where(lengths > 0, lengths, 1)) @ matrix


def _summed(weights: Array, tracks: Indices, offsets: Offsets, size: int) -> sparse.csr_matrix:
    parts = weights.astype(np.float32), tracks, offsets
    matrix = sparse.csr_matrix(parts, shape=(len(offsets) - 1, size), copy=True)
    matrix.sum_duplicates()
    return matrix
