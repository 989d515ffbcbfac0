"""Run kernels on all cores. They release the GIL, so plain threads are enough."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from segue.core.errors import InputError

Part = TypeVar("Part")
Result = TypeVar("Result")


def thread_count() -> int:
    """`NUMBA_NUM_THREADS` if set, else the cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("NUMBA_NUM_THREADS") or str(cores or 1)
    if not asked.strip().isdecimal():
        raise InputError(f"NUMBA_NUM_THREADS must be a whole number, not {asked!r}")
    return max(1, int(asked))


def in_threads(work: Callable[[Part], Result], parts: Iterable[Part]) -> list[Result]:
    """`work` of each part, in order.

    Cut the parts by the data and not by `thread_count`, so that results do not depend on it.
    """
    parts = list(parts)
    workers = min(thread_count(), len(parts))
    if workers <= 1:
        return [work(part) for part in parts]
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(work, parts))
