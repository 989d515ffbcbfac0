"""A weighted directed graph, stored by rows."""

from typing import NamedTuple

import numpy as np

from segue.core.arrays import Array, Arrays, Indices, Offsets, Weights

EDGE_BYTES = 8


class Graph(NamedTuple):
    """Compressed sparse rows. Each row's targets ascend, and every weight is positive."""

    offsets: Offsets
    targets: Indices
    weights: Weights

    @property
    def size(self) -> int:
        """The number of rows."""
        return len(self.offsets) - 1

    def row(self, source: int) -> tuple[Indices, Weights]:
        edges = slice(self.offsets[source], self.offsets[source + 1])
        return self.targets[edges], self.weights[edges]

    def weight(self, source: int, target: int) -> float:
        """0 if there is no such edge."""
        targets, weights = self.row(source)
        place = targets.searchsorted(np.int32(target))
        return float(weights[place]) if target in targets[place : place + 1] else 0.0

    def block(self, first: int, stop: int) -> "Graph":
        """These rows alone, numbered from 0."""
        offsets = self.offsets[first : stop + 1]
        edges = slice(offsets[0], offsets[-1])
        return Graph(offsets - offsets[0], self.targets[edges], self.weights[edges])

    @classmethod
    def blank(cls, size: int, room: int) -> "Graph":
        """For a kernel to write up to `room` edges into."""
        offsets = np.zeros(size + 1, np.int64)
        return cls(offsets, np.empty(room, np.int32), np.empty(room, np.float32))

    def trimmed(self) -> "Graph":
        """Without the room that was not used."""
        return self.block(0, self.size)

    def to_arrays(self) -> dict[str, Array]:
        return self._asdict()

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Graph":
        return cls(*(arrays[name] for name in cls._fields))
