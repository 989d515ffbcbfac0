"""A station file: the settings of a `Plan`, as TOML."""

import re
import tomllib
from pathlib import Path
from typing import Any

from segue.core.errors import InputError
from segue.formats.parsing.text import decode
from segue.radio.plan import Plan

LARGEST = 1 << 20


def read_station(path: Path) -> dict[str, Any]:
    """The settings, checked. An error names the file."""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST + 1)
        if len(data) > LARGEST:
            raise InputError("it is too large for a station file")
        settings = tomllib.loads(decode(data))
        _check_places(settings)
        Plan.of(**settings)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(f"{path}: {error}") from None
    return settings


def _check_places(settings: dict[str, Any]) -> None:
    """In TOML, a line that is added at the end of a file belongs to the last table."""
    for table in ("rules", "shares"):
        inside = settings.get(table)
        if isinstance(inside, dict) and (strays := inside.keys() & Plan().settings().keys()):
            raise InputError(f"{min(strays)} is under [{table}]; move it to the top of the file")


def station_id_of(path: Path) -> str:
    """The file's name without its suffix, so that main.toml is the station "main"."""
    return re.sub(r"\s+", "-", path.stem)
