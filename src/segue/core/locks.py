"""One writer at a time, among threads and processes. A lock ends with its process."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from segue.core import progress
from segue.core.errors import StorageError


@contextmanager
def exclusive(path: Path, rival: str) -> Iterator[None]:
    """`rival` says what is being waited for, if there is a wait."""
    from filelock import FileLock, Timeout  # Slow to import, and readers never need it.

    lock = FileLock(path)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            progress.note(f"Waiting for {rival} to finish")
            lock.acquire()
    except OSError as error:
        raise StorageError(f"cannot write to {path.parent}: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()
