"""Values for a few of a catalog's tracks or artists, so that a listener stays small."""

from typing import Any, NamedTuple, Self

import numpy as np

from segue.core.arrays import Array, Indices

PAST_ALL = np.iinfo(np.int32).max


class Sparse(NamedTuple):
    """The last entry is past every key and holds the default, so a search needs no bounds check."""

    keys: Indices
    values: Array

    @classmethod
    def of(cls, keys: Array, values: Array, default: float = 0) -> Self:
        """From keys that ascend."""
        padded = np.append(values, values.dtype.type(default))
        return cls(np.append(keys, PAST_ALL).astype(np.int32), padded)

    def at(self, keys: Array) -> Array:
        places = self.keys.searchsorted(keys)
        places[self.keys.take(places) != keys] = -1
        return self.values.take(places)

    def get(self, key: int) -> Any:
        place = self.keys.searchsorted(key)
        return self.values[place if self.keys[place] == key else -1]
