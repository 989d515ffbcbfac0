"""Work in a process of its own, which can be held to a limit and gives all its memory back."""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, TypeVar

import psutil

from segue.core.errors import SegueError

T = TypeVar("T")

_CHECK_SECONDS = 0.005
# Each of Polars' threads has buffers of its own, and its allocator would keep what they free.
_FRUGAL = {"POLARS_MAX_THREADS": "2", "_RJEM_MALLOC_CONF": "dirty_decay_ms:0,muzzy_decay_ms:0"}


class OverLimitError(SegueError):
    """The work was stopped, as it took more memory than it was given."""


def run_apart(
    work: Callable[[], T], most_bytes: int | None = None, stdin: IO[bytes] | None = None
) -> T:
    """`work` and its result must be fit to pickle. Segue's errors are raised again here."""
    with TemporaryFile() as result:
        command = [sys.executable, "-P", "-m", __name__, pickle.dumps(work).hex()]
        with psutil.Popen(
            command, stdin=stdin or subprocess.DEVNULL, stdout=result, env=os.environ | _FRUGAL
        ) as worker:
            while worker.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    if most_bytes is not None and worker.memory_info().rss > most_bytes:
                        worker.kill()
                        raise OverLimitError
                time.sleep(_CHECK_SECONDS)
        if worker.returncode:
            raise SegueError(f"the work ended with status {worker.returncode}; see the log")
        result.seek(0)
        outcome: T | SegueError = pickle.load(result)
    if isinstance(outcome, SegueError):
        raise outcome
    return outcome


def _main() -> None:
    result, sys.stdout = sys.stdout.buffer, sys.stderr
    try:
        outcome = pickle.loads(bytes.fromhex(sys.argv[1]))()
    except SegueError as error:
        outcome = error
    pickle.dump(outcome, result)
    result.flush()


if __name__ == "__main__":
    _main()
