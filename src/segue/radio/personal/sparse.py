"""Values for a few of a catalog's tracks or artists, so that a listener stays small."""

from typing import NamedTuple, Self

import numpy as np

from segue.core.arrays import Array, Indices

PAST_ALL = np.iinfo(np.int32).max


class Sparse(NamedTuple):
    """The last entry is past every key and holds the default, so a search needs no bounds check."""

    keys: Indices
    values: Array

    @classmethod
    def of(cls, keys: Array, values: Array, default: float = 0) -> Self:
        """From ascending keys, each with a value or a row of values."""
        last = np.full((1, *values.shape[1:]), default, values.dtype)
        return cls(np.append(keys, PAST_ALL).astype(np.int32), np.concatenate([values, last]))

    @classmethod
    def summed(cls, keys: Array, rows: Array) -> Self:
        """From keys in any order. The rows of equal keys are added."""
        distinct, places = np.unique(keys, return_inverse=True)
        sums = [np.bincount(places, column, len(distinct)) for column in rows.T]
        return cls.of(distinct, np.stack(sums, axis=1).astype(np.float32))

    def places(self, keys: Array) -> Array:
        places = self.keys.searchsorted(keys)
        places[self.keys[places] != keys] = -1
        return places

    def at(self, keys: Array) -> Array:
        return self.values[self.places(keys)]
