"""Latent factors of tracks and artists, from a truncated SVD of the playlist index."""

import operator
from collections.abc import Sequence
from functools import reduce

import numpy as np
import polars as pl

from segue.core.arrays import Array, Weights
from segue.core.jit import prefetch
from segue.core.threads import in_threads
from segue.graph.graph import Graph
from segue.models.blend.primitives import Whole, entry, step
from segue.search.index import PlaylistIndex

FACTORS = 64
UNIT = 127
"""The greatest length of a stored vector. In bytes, one fills exactly a cache line."""
ROUNDS = 8
DAMPING = 0.75
"""A value's say in how playlists relate falls with this power of the number that have it."""
EMPHASES = (1, 2.5, 0.15)
"""The say of a track, an artist, and a curator or season."""
SEASONS = 32
LOOKAHEAD = 4


def factorise(indexes: Sequence[Graph], curators: pl.Series, dates: pl.Series) -> Array:
    """A vector for each track and then each artist, shorter if few playlists have it.

    `curators` and `dates` have an entry for each playlist, which may be null.
    """
    basis = np.random.default_rng(0).standard_normal((len(dates), FACTORS), np.float32)
    terms = list(zip((*indexes, _circumstances(curators, dates)), EMPHASES, strict=True))

    def through_values(term: tuple[Graph, float]) -> Weights:
        index, emphasis = term
        frequencies = np.diff(index.offsets).astype(np.float32)
        # A value in one playlist says nothing of how playlists relate.
        say = emphasis / (frequencies + 3) ** DAMPING * (frequencies > 1)
        product = np.zeros_like(basis)
        _multiply(index, say, basis, np.empty(FACTORS, np.float32), product)
        return product

    for _ in range(ROUNDS):
        basis = _orthonormal(reduce(operator.iadd, in_threads(through_values, terms)))

    def directions(index: Graph) -> Array:
        vectors = np.zeros((len(index.offsets) - 1, FACTORS), np.int8)
        _project(index, basis, np.empty(FACTORS, np.float32), vectors)
        return vectors

    return np.concatenate(in_threads(directions, indexes))


def _circumstances(curators: pl.Series, dates: pl.Series) -> Graph:
    """Playlists by curator, and by two sets of seasons that overlap so that no border is sharp."""
    season = dates.rank("average").cast(pl.Float64) * SEASONS / (dates.count() + 1)
    columns = season, season + SEASONS + 0.5, curators.rank("dense") + 2 * SEASONS
    values = np.stack([column.cast(pl.Int32).fill_null(-1).to_numpy() for column in columns], 1)
    offsets = np.arange(len(values) + 1) * len(columns)
    index = PlaylistIndex.build(offsets, values.ravel(), int(values.max()) + 1)
    return Graph(index.offsets, index.playlists, np.ones_like(index.impacts))


def _orthonormal(columns: Weights) -> Weights:
    """A basis of the same span; columns beyond its rank are zero."""
    squares, axes = np.linalg.eigh((columns.T @ columns).astype(np.float64))
    spanned = squares > squares[-1] * 1e-6
    axes[:, spanned] /= np.sqrt(squares[spanned])
    basis: Weights = columns @ (axes * spanned).astype(np.float32)
    return basis


@entry
def _multiply(
    index: Graph, emphasis: Weights, basis: Weights, vector: Weights, product: Weights
) -> None:
    offsets, playlists, impacts = index
    for value in range(len(emphasis)):
        if emphasis[value] == 0:
            continue
        for k in range(len(vector)):
            vector[k] = 0
        for at in range(offsets[value], offsets[value + 1]):
            coming = playlists[min(at + LOOKAHEAD, len(playlists) - 1)] * np.int64(FACTORS)
            for k in range(0, FACTORS + 1, 16):
                prefetch(basis, coming + k)
                prefetch(product, coming + k)
            row, weight = basis[playlists[at]], impacts[at] * emphasis[value]
            for k in range(len(vector)):
                vector[k] += weight * row[k]
        for at in range(offsets[value], offsets[value + 1]):
            row, own, weight = product[playlists[at]], basis[playlists[at]], impacts[at]
            # A playlist's likeness to itself is left out, or odd ones would each take a factor.
            echo = weight * emphasis[value]
            for k in range(len(vector)):
                row[k] += weight * (vector[k] - echo * own[k])


@entry
def _project(index: Graph, basis: Weights, vector: Weights, vectors: Array) -> None:
    offsets, playlists, impacts = index
    for value in range(len(vectors)):
        for k in range(len(vector)):
            vector[k] = 0
        for at in range(offsets[value], offsets[value + 1]):
            row, weight = basis[playlists[at]], impacts[at]
            for k in range(len(vector)):
                vector[k] += weight * row[k]
        square = np.float32(1e-20)
        for k in range(len(vector)):
            square += vector[k] * vector[k]
        seen = offsets[value + 1] - offsets[value]
        scale = np.float32(UNIT / np.sqrt(square) * seen / (seen + 1))
        for k in range(len(vector)):
            vectors[value, k] = np.rint(vector[k] * scale)


@step
def affinity(vectors: Array, row: Whole, direction: Array) -> np.float32:
    """Between -1 and 1, for a `direction` of length `UNIT`."""
    total = np.int32(0)
    for k in range(FACTORS):
        total = np.int32(total + np.int32(vectors[row, k]) * np.int32(direction[k]))
    return np.float32(total) * np.float32(1 / UNIT**2)
