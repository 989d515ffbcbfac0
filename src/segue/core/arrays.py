"""Names for the flat arrays that the packages hand to one another."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Indices: TypeAlias = NDArray[np.int32]
"""Dense numbers of tracks, artists, playlists or the values of any attribute."""

Offsets: TypeAlias = NDArray[np.int64]
"""Row `i` of a ragged array is `values[offsets[i] : offsets[i + 1]]`."""

Weights: TypeAlias = NDArray[np.float32]
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]
Arrays: TypeAlias = Mapping[str, Array]


def offsets_of(lengths: Array) -> Offsets:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def row_numbers(offsets: Offsets) -> Indices:
    """For each value of a ragged array, the row that it is in."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def take_rows(offsets: Offsets, values: Array, rows: Array) -> tuple[Offsets, Array]:
    """The given rows of a ragged array, as a new ragged array."""
    lengths = offsets[rows + 1] - offsets[rows]
    taken = offsets_of(lengths)
    return taken, values[np.repeat(offsets[rows] - taken[:-1], lengths) + np.arange(taken[-1])]


def prefixed(prefix: str, arrays: Arrays) -> dict[str, Array]:
    """Name the arrays of one part so that they can be stored beside those of others."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def section(prefix: str, arrays: Arrays) -> dict[str, Array]:
    """The inverse of `prefixed`."""
    start = f"{prefix}."
    return {name[len(start) :]: a for name, a in arrays.items() if name.startswith(start)}
