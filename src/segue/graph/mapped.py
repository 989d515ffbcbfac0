"""Arrays and graphs that are written to `.npy` files piece by piece, and used from there."""

import mmap
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike

from segue.core.arrays import Array
from segue.graph.graph import Graph

# Copy-on-write, because numba would compile every kernel again for read-only arrays. Linux refuses
# such a mapping when it is larger than memory, unless it is told to reserve nothing.
_NO_RESERVE = getattr(mmap, "MAP_NORESERVE", 0x4000)
_COPY_ON_WRITE: dict[str, Any] = (
    {"flags": mmap.MAP_PRIVATE | _NO_RESERVE}
    if sys.platform == "linux"
    else {"access": mmap.ACCESS_COPY}
)


class _Mapping(mmap.mmap):
    spare_file: Path | None = None


class _Appender:
    def __init__(self, file: BinaryIO, dtype: DTypeLike) -> None:
        self.file, self.dtype, self.length = file, np.dtype(dtype), 0

    def write_header(self) -> None:
        # NumPy pads a header so that its size does not depend on the array's length.
        self.file.seek(0)
        header = {"descr": self.dtype.str, "fortran_order": False, "shape": (self.length,)}
        npy.write_array_header_1_0(self.file, header)

    def append(self, items: Array) -> None:
        self.file.write(np.ascontiguousarray(items, self.dtype).data)
        self.length += len(items)


def map_array(path: Path, spare: bool = False) -> Array:
    """In constant time. A model may take over a `spare` file, so changes to one are written."""
    with path.open("r+b" if spare else "rb") as file:
        npy.read_magic(file)
        shape, _, dtype = npy.read_array_header_1_0(file)
        if dtype.hasobject:
            raise ValueError(f"{path.name} holds Python objects")
        mapping = _Mapping(file.fileno(), 0, **({} if spare else _COPY_ON_WRITE))
        mapping.spare_file = path if spare else None
        if len(mapping) != file.tell() + dtype.itemsize * int(np.prod(shape)):
            raise ValueError(f"{path.name} has the wrong size")
        return np.ndarray(shape, dtype, mapping, file.tell())


def spare_file(array: Array) -> Path | None:
    """The spare file that holds exactly this array, if there is one."""
    return array.base.spare_file if isinstance(array.base, _Mapping) else None


def write_array(pieces: Iterable[Array], dtype: DTypeLike, path: Path) -> Array:
    with _appending(path, dtype) as array:
        for piece in pieces:
            array.append(piece)
    return map_array(path, spare=True)


def write_graph(blocks: Iterable[Graph], folder: Path) -> Graph:
    """The rows of all the blocks, one after another, in a folder of their own."""
    paths = [folder / f"{name}.npy" for name in Graph._fields]
    with (
        _appending(paths[0], np.int64) as offsets,
        _appending(paths[1], np.int32) as targets,
        _appending(paths[2], np.float32) as weights,
    ):
        offsets.append(np.zeros(1))
        for block in blocks:
            offsets.append(block.offsets[1:] + targets.length)
            targets.append(block.targets)
            weights.append(block.weights)
    return Graph(*(map_array(path, spare=True) for path in paths))


@contextmanager
def _appending(path: Path, dtype: DTypeLike) -> Iterator[_Appender]:
    with path.open("xb") as file:
        appender = _Appender(file, dtype)
        appender.write_header()
        yield appender
        appender.write_header()
