"""Passwords and tokens. They come from the environment or an owner-only file, and go nowhere."""

import os
import re
import tomllib
from pathlib import Path

from segue.core.errors import InputError

FILE_NAME = "secrets.toml"


def secret(folder: Path, name: str, listener: str | None = None) -> str | None:
    """The value of `name`, or of `name` + "_" + the listener's name in capitals if that is set.

    The environment comes before the secrets file of the library in `folder`.
    """
    names = [name] if listener is None else [f"{name}_{_suffix(listener)}", name]
    stored = _read(folder / FILE_NAME)
    return next((value for n in names if (value := os.environ.get(n) or stored.get(n))), None)


def _suffix(listener: str) -> str:
    return re.sub(r"\W", "_", listener).upper()


def _read(path: Path) -> dict[str, str]:
    if not path.exists():
        return {}
    if os.name == "posix" and path.stat().st_mode & 0o077:
        raise InputError(f"other users can open {path}; run: chmod 600 {path}")
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError:
        # The parser's message may quote the file.
        values = None
    if values is None or not all(isinstance(value, str) for value in values.values()):
        raise InputError(f"each line of {path} must look like NAME = 'value'")
    return values
