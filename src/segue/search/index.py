"""The embedded inverted index: playlists by the artists, tracks or other values that they hold."""

from typing import NamedTuple, Self

import numpy as np

from segue.core.arrays import Array, Arrays, Floats, Indices, Offsets, Weights, offsets_of
from segue.core.jit import kernel

RETRIEVED = 200
QUERY_VALUES = 1024
"""Only a query's heaviest values count. OpenSearch takes no more, and the two must agree."""


class PlaylistIndex(NamedTuple):
    """Value `v` is in `playlists[offsets[v] : offsets[v + 1]]`, which ascend."""

    offsets: Offsets
    playlists: Indices
    impacts: Weights
    """`sqrt(tf / length)` of each entry of `playlists`."""
    total: int
    """The number of playlists, empty ones included."""

    @classmethod
    def build(cls, offsets: Offsets, values: Indices, size: int) -> Self:
        """From ragged playlists of values below `size`. A negative value is not there at all."""
        offsets = np.require(offsets, np.int64, ["C", "W"])
        values = np.require(values, np.int32, ["C", "W"])
        frequencies = np.zeros(size, np.int64)
        _count(offsets, values, np.full(size, -1, np.int32), frequencies)
        rows = offsets_of(frequencies)
        playlists, impacts = np.empty(rows[-1], np.int32), np.empty(rows[-1], np.float32)
        _fill(offsets, values, np.zeros(size, np.int32), rows[:-1].copy(), playlists, impacts)
        return cls(rows, playlists, impacts, len(offsets) - 1)

    def holding(self, value: int) -> Indices:
        """The playlists that have this value."""
        return self.playlists[self.offsets[value] : self.offsets[value + 1]]

    def idf(self, values: Array) -> Floats:
        frequencies = self.offsets[values + 1] - self.offsets[values]
        return np.asarray(1 + np.log(max(self.total, 1) / (frequencies + 1)))

    def best(self, values: Array, weights: Array, n: int = RETRIEVED) -> tuple[Indices, Floats]:
        """Up to `n` matching playlists and their scores, best first; ties go to the lower number.

        A playlist scores `weight * sqrt(tf) * idf^2 / sqrt(length)` for each of `values`.
        """
        values, weights = heaviest(values, weights)
        known = (values >= 0) & (values < len(self.offsets) - 1)
        values, weights = values[known], weights[known]
        scores = np.zeros(self.total)
        boosts = weights * self.idf(values) ** 2
        _score(self, values, boosts, scores)
        # The n-th best of a sample is a floor for the n-th best of all, and is cheap to find.
        sample = scores[:: max(1, int((self.total / max(n, 1)) ** 0.5))]
        floor = np.partition(sample, -n)[-n] if 0 < n <= len(sample) else 0
        found = np.flatnonzero(scores >= floor if floor > 0 else scores > 0)
        found = found[np.argsort(-scores[found], kind="stable")[:n]]
        return found.astype(np.int32), scores[found]

    def to_arrays(self) -> dict[str, Array]:
        return self._asdict() | {"total": np.array([self.total])}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        total = int(arrays["total"][0])
        return cls(arrays["offsets"], arrays["playlists"], arrays["impacts"], total)


def heaviest(values: Array, weights: Array) -> tuple[Indices, Floats]:
    """The part of a query that counts: its `QUERY_VALUES` largest positive weights."""
    values, weights = np.asarray(values, np.int32), np.asarray(weights, np.float64)
    kept = np.argsort(-weights, kind="stable")[:QUERY_VALUES]
    kept = kept[weights[kept] > 0]
    return values[kept], weights[kept]


@kernel(allocates=False)
def _count(offsets: Offsets, values: Indices, last: Indices, frequencies: Offsets) -> None:
    for playlist in range(len(offsets) - 1):
        for at in range(offsets[playlist], offsets[playlist + 1]):
            value = values[at]
            if value >= 0 and last[value] != playlist:
                last[value] = playlist
                frequencies[value] += 1


@kernel(allocates=False)
def _fill(
    offsets: Offsets,
    values: Indices,
    counts: Indices,
    ends: Offsets,
    playlists: Indices,
    impacts: Weights,
) -> None:
    for playlist in range(len(offsets) - 1):
        length = 0
        for at in range(offsets[playlist], offsets[playlist + 1]):
            if values[at] >= 0:
                counts[values[at]] += 1
                length += 1
        for at in range(offsets[playlist], offsets[playlist + 1]):
            value = values[at]
            if value >= 0 and counts[value]:
                playlists[ends[value]] = playlist
                impacts[ends[value]] = np.sqrt(counts[value] / length)
                ends[value] += 1
                counts[value] = 0


@kernel(allocates=False)
def _score(index: PlaylistIndex, values: Indices, boosts: Floats, scores: Floats) -> None:
    offsets, playlists, impacts, _ = index
    for i in range(len(values)):
        boost = boosts[i]
        # Unsigned indices spare the loop numba's test for negative ones.
        for at in range(np.uint64(offsets[values[i]]), np.uint64(offsets[values[i] + 1])):
            scores[np.uint32(playlists[at])] += boost * impacts[at]
