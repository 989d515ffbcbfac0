"""One way in which tracks can be alike. Styles, years, labels and playlists all take this form."""

from typing import NamedTuple, Self

import numpy as np

from segue.core.arrays import Array, Arrays, Indices, Mask, Weights, prefixed, section
from segue.core.jit import kernel
from segue.graph.graph import Graph


class Trait(NamedTuple):
    """Two tracks are alike as far as the values that one asks for are offered by the other.

    Tracks that are the same in this trait share a kind. The last kind is of those that lack it.
    """

    kinds: Indices
    """Of each track."""
    asks: Graph
    """From each kind to values."""
    offers: Graph
    """From each value to kinds."""
    shares: Weights
    """Of the catalog's tracks, by kind."""

    @property
    def known(self) -> Mask:
        """Whether each track has the trait."""
        return self.kinds < self.asks.size - 1

    def likeness(self, tracks: Indices, weights: Weights) -> Weights | None:
        """Of each kind to these tracks, from 0 to 1; None if they all lack the trait."""
        alike, wanted = np.zeros(self.asks.size, np.float32), np.zeros(self.offers.size, np.float32)
        known = _compare(self.kinds[tracks], weights, self.asks, self.offers, wanted, alike)
        # Of a track that lacks the trait nothing is known either way, so it gets the average.
        alike[-1] = alike @ self.shares
        return alike if known else None

    def between(self, track: int, others: list[int]) -> Weights:
        """Of one track to each of the others; 0 where either lacks the trait."""
        alike = self.likeness(np.array([track], np.int32), np.ones(1, np.float32))
        if alike is None:
            return np.zeros(len(others), np.float32)
        alike[-1] = 0
        return alike[self.kinds[others]]

    def to_arrays(self) -> dict[str, Array]:
        graphs = prefixed("asks", self.asks.to_arrays()) | prefixed(
            "offers", self.offers.to_arrays()
        )
        return {"kinds": self.kinds, "shares": self.shares, **graphs}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        asks, offers = (Graph.from_arrays(section(name, arrays)) for name in ("asks", "offers"))
        return cls(arrays["kinds"], asks, offers, arrays["shares"])


@kernel(allocates=False)
def _compare(
    kinds: Indices, weights: Weights, asks: Graph, offers: Graph, wanted: Weights, alike: Weights
) -> bool:
    known, lacking = np.float32(0), len(alike) - 1
    for i in range(len(kinds)):
        known += weights[i] * (kinds[i] != lacking)
        for edge in range(asks.offsets[kinds[i]], asks.offsets[kinds[i] + 1]):
            wanted[asks.targets[edge]] += weights[i] * asks.weights[edge]
    if known == 0:
        return False
    for value in range(len(wanted)):
        for edge in range(offers.offsets[value], offers.offsets[value + 1] * (wanted[value] > 0)):
            alike[offers.targets[edge]] += wanted[value] / known * offers.weights[edge]
    return True
