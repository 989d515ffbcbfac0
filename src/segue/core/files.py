"""Writes that leave either the old state or the new one, and the check of format versions."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from segue.core.errors import StorageError


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole and on disk.

    A link stays a link, and a pipe or a device is written to and not replaced.
    """
    try:
        special = path.exists() and not path.is_file()
        with path.open("wb") if special else _drafting(Path(os.path.realpath(path)), mode) as file:
            yield file
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror or error}") from error


@contextmanager
def _drafting(path: Path, mode: int) -> Iterator[BinaryIO]:
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.draft")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            # The old permissions carry over, where there are any and the file system takes them.
            with suppress(OSError):
                draft.chmod(path.stat().st_mode & mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_version(found: object, current: int, what: str) -> None:
    if not isinstance(found, int) or found < 1:
        raise StorageError(f"{what} is damaged: it has no format version")
    if found > current:
        raise StorageError(
            f"{what} has format version {found}, newer than this Segue reads ({current}); "
            "upgrade Segue"
        )
