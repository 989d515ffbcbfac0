"""Polars waits for ever in a process that was forked from one where its threads had started."""

import os
from contextlib import suppress
from pathlib import Path

from segue.core.errors import SegueError

_threads_at_fork = False
_stranded = False


def refuse_after_fork() -> None:
    """Call this before using Polars on behalf of a caller, who may be a worker of a pool."""
    if _stranded:
        raise SegueError(
            "Segue cannot run in a process that was forked after Polars had run; "
            'start workers with spawn: multiprocessing.get_context("spawn").Pool()'
        )


def _look_for_threads() -> None:
    # Only Linux names its threads here, and only there do pools fork unless told to.
    global _threads_at_fork
    for name in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):
            _threads_at_fork |= name.read_bytes().startswith((b"polars", b"async-executor"))


def _wake_in_child() -> None:
    global _stranded
    _stranded = _threads_at_fork


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_look_for_threads, after_in_child=_wake_in_child)
