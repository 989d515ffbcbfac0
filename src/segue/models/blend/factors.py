"""Latent factors of tracks and artists, from a truncated SVD of the playlist index."""

from collections.abc import Sequence

import numpy as np

from segue.core.arrays import Array, Indices, Offsets, Weights
from segue.core.threads import in_threads
from segue.graph.graph import Graph
from segue.models.blend.primitives import entry, step

FACTORS = 64
UNIT = 127
"""The greatest length of a stored vector. In bytes, one fills exactly a cache line."""
ROUNDS = 8
DAMPING = 0.75
EMPHASES = (1, 2.5)


def factorise(indexes: Sequence[Graph], playlists: int) -> Array:
    """A vector for each value of each index, in order, shorter if few playlists have the value."""
    basis = np.random.default_rng(0).standard_normal((playlists, FACTORS), np.float32)

    def through_values(layer: int) -> Weights:
        index = indexes[layer]
        product = np.zeros_like(basis)
        frequencies = np.diff(index.offsets)
        # A value in one playlist says nothing of how playlists relate.
        emphasis = (EMPHASES[layer] * (frequencies > 1) / (frequencies + 3.0) ** DAMPING).astype(
            np.float32
        )
        _multiply(*index, emphasis, basis, np.empty(FACTORS, np.float32), product)
        return product

    for _ in range(ROUNDS):
        basis = _orthonormal(np.add.reduce(in_threads(through_values, range(2))))

    def directions(index: Graph) -> Array:
        vectors = np.zeros((len(index.offsets) - 1, FACTORS), np.int8)
        _project(*index, basis, np.empty(FACTORS, np.float32), vectors)
        return vectors

    return np.concatenate(in_threads(directions, indexes))


def _orthonormal(columns: Weights) -> Weights:
    """A basis of the same span; columns beyond its rank are zero."""
    squares, axes = np.linalg.eigh((columns.T @ columns).astype(np.float64))
    spanned = squares > squares[-1] * 1e-6
    axes[:, spanned] /= np.sqrt(squares[spanned])
    return columns @ (axes * spanned).astype(np.float32)


@entry
def _multiply(
    offsets: Offsets,
    playlists: Indices,
    impacts: Weights,
    emphasis: Weights,
    basis: Weights,
    vector: Weights,
    product: Weights,
) -> None:
    for value in range(len(emphasis)):
        if emphasis[value] == 0:
            continue
        for k in range(len(vector)):
            vector[k] = 0
        for at in range(offsets[value], offsets[value + 1]):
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
def _project(
    offsets: Offsets,
    playlists: Indices,
    impacts: Weights,
    basis: Weights,
    vector: Weights,
    vectors: Array,
) -> None:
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
def affinity(vectors: Array, row: int, direction: Array) -> np.float32:
    """Between -1 and 1, for a `direction` of length `UNIT`."""
    total = np.int32(0)
    for k in range(FACTORS):
        total = np.int32(total + np.int32(vectors[row, k]) * np.int32(direction[k]))
    return np.float32(total) * np.float32(1 / UNIT**2)
