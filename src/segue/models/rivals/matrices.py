"""Playlists and histories as sparse matrices with a column per track."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from segue.core.arrays import Array, Indices, Offsets, offsets_of
from segue.corpus.corpus import Corpus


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


def unit_rows(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    """Each row scaled to length 1, so that products of rows are cosines."""
    lengths = np.sqrt(np.asarray(matrix.power(2).sum(axis=1)).ravel())
    return sparse.diags(1 / np.where(lengths > 0, lengths, 1)) @ matrix


def _summed(weights: Array, tracks: Indices, offsets: Offsets, size: int) -> sparse.csr_matrix:
    parts = weights.astype(np.float32), tracks, offsets
    matrix = sparse.csr_matrix(parts, shape=(len(offsets) - 1, size), copy=True)
    matrix.sum_duplicates()
    return matrix
