"""How much memory there is, and how people write amounts of it."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from segue.core.errors import InputError

CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def machine_memory() -> int:
    """Bytes of physical memory, or the container's limit if that is lower."""
    memory = sys.maxsize
    if hasattr(os, "sysconf"):
        memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    with suppress(OSError, ValueError):
        memory = min(memory, int(CONTAINER_LIMIT.read_text()))
    return memory


def usable_memory() -> int:
    """What new arrays may fill: most of the machine's memory, less what others hold on Linux."""
    memory = machine_memory() * 4 // 5
    with suppress(OSError, IndexError):
        kilobytes = Path("/proc/meminfo").read_text().split("MemAvailable:")[1].split()[0]
        memory = min(memory, int(kilobytes) * 1024)
    return memory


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
