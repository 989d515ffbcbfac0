"""How much memory there is, and how people write amounts of it."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from segue.core.errors import InputError

CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def machine_memory() -> int:
    """Bytes of physical memory, or the container's limit if that is lower."""
    memory: int = _physical().total
    with suppress(OSError, ValueError):
        memory = min(memory, int(CONTAINER_LIMIT.read_text()))
    return memory


def usable_memory() -> int:
    """What new arrays may fill: most of the machine's memory, less what others hold."""
    return min(machine_memory() * 4 // 5, int(_physical().available))


def _physical() -> Any:
    import psutil  # Most commands never ask, and start sooner without it.

    return psutil.virtual_memory()


def parse_bytes(amount: str | int) -> int:
    """From a number of bytes, or text such as `8GB`, `512M` or `1.5 GiB`."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([kmgt])(i)?)?b?", str(amount).strip().lower())
    if not match:
        raise InputError(f"memory must be an amount such as 8GB or 512MB, not {amount!r}")
    number, prefix, binary = match.groups()
    power = "kmgt".index(prefix) + 1 if prefix else 0
    return int(float(number) * (1024 if binary else 1000) ** power)


def show_bytes(amount: float) -> str:
    for unit, size in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if amount >= size:
            return f"{round(amount / size, 1):g} {unit}"
    return f"{amount:.0f} bytes"
