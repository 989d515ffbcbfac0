"""Counting on Dask: workers hold the parts, and sum them one range of rows at a time.

Every task can be run again from the Parquet files, so losing a worker loses only time.
"""

import tempfile
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import reduce
from operator import methodcaller
from pathlib import Path
from typing import Any

import numpy as np

from segue.core import progress
from segue.core.arrays import Offsets, offsets_of
from segue.core.errors import InputError, MissingExtraError, ServiceError
from segue.graph.counting.on_disk import OnDisk
from segue.graph.counting.partitions import Partitions
from segue.graph.counting.playlists import Part, RowsOf, pruned
from segue.graph.graph import EDGE_BYTES, Graph
from segue.graph.mapped import write_graph
from segue.graph.rows import Rows, Sum, row_ranges

try:
    from dask.sizeof import sizeof
    from distributed import Client
except ImportError as error:
    raise MissingExtraError("Fitting on a cluster", "cluster") from error

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 60
"""How long to wait while the cluster has no worker at all."""
PART_PLAYS = 1 << 24
RANGE_EDGES = 1 << 23
FEWEST_PIECES = 8
"""Even a small corpus is cut into so many parts and ranges, to give every worker some."""


@contextmanager
def connect(address: str) -> Iterator[Client]:
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(f"{address!r} is not a Dask address, such as tcp://host:8786") from error
    except (OSError, TypeError) as error:
        raise ServiceError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        yield client


class OnCluster(OnDisk):
    """The workers must have Segue, and see the Parquet files at the same paths."""

    def __init__(
        self, partitions: Partitions, scratch: Path, memory: int, reserved: int, client: Client
    ) -> None:
        super().__init__(partitions, scratch, memory, reserved)
        self.client = client
        self.part_plays = min(self.part_plays, PART_PLAYS, self.plays // FEWEST_PIECES + 1)

    def _sum(self, rows_of: RowsOf, width: int, keep: int | None) -> Graph:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        return write_graph(self._blocks(rows_of, width, keep), folder)

    def _blocks(self, rows_of: RowsOf, width: int, keep: int | None) -> Iterator[Graph]:
        # A task's own arguments stay with the scheduler. Scattered data would die with its workers.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            recipe = self._submit(_identity, rows_of)
        readers = self.partitions.readers(self.part_plays)
        parts = [self._submit(_prepare, recipe, read) for read in readers]
        edges: Offsets = reduce(
            np.add, (self._result(self._submit(_edges_before, p)) for p in parts)
        )
        share = min(RANGE_EDGES, self.memory // 20 // EDGE_BYTES, edges[-1] // FEWEST_PIECES) + 1
        ranges = row_ranges(edges, share)

        ahead = 1 + max(1, sum(self.client.nthreads().values()))
        pending: deque[Any] = deque()
        with progress.task("Summing rows on the cluster", len(ranges)) as advance:
            for number, rows in enumerate(ranges, 1):
                terms = [self._submit(methodcaller("block", *rows), part) for part in parts]
                pending.append(self._submit(_merge, terms, width, keep))
                while len(pending) > (ahead if number < len(ranges) else 0):
                    yield self._result(pending.popleft())
                    advance(1)

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self.client.submit(function, *arguments, pure=False)

    def _result(self, future: Any) -> Any:
        try:
            while not future.done():
                self.client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
                with suppress(TimeoutError):
                    future.exception(timeout=1)
            return future.result()
        # Whatever a worker raised arrives here, as do Dask's own errors, which have no common root.
        except Exception as error:
            cause = str(error).partition("\n")[0] or type(error).__name__
            raise ServiceError(f"the fit failed on the cluster: {cause}") from error


def _bytes_held(rows: Rows) -> int:
    """Lets a worker that runs short of memory move parts to its disk."""
    return sum(sizeof(value) for value in vars(rows).values())


sizeof.register(Rows, _bytes_held)


def _identity(rows_of: RowsOf) -> RowsOf:
    return rows_of


def _prepare(rows_of: RowsOf, read: Callable[[], Part]) -> Rows:
    return rows_of(read())


def _edges_before(rows: Rows) -> Offsets:
    """An upper bound on the edges before each row."""
    return offsets_of(np.minimum(np.diff(rows.work), rows.width))


def _merge(terms: list[Graph], width: int, keep: int | None) -> Graph:
    return pruned(Sum(terms, width), keep).block(0, terms[0].size)
