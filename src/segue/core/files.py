"""Writes that leave either the old state or the new one, and the check of format versions."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from segue.core.errors import StorageError


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole and on disk."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.draft")
    try:
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror or error}") from error


def check_version(found: object, current: int, what: str) -> None:
    if not isinstance(found, int) or found < 1:
        raise StorageError(f"{what} is damaged: it has no format version")
    if found > current:
        raise StorageError(
            f"{what} has format version {found}, newer than this Segue reads ({current}); "
            "upgrade Segue"
        )
