"""What every benchmark shares. A topic is a module of `topics` whose `run()` yields figures."""

import os
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import segue

SHARED = Path(os.environ.get("SEGUE_SHARED", Path(__file__).parents[2] / "shared"))
CORPORA = {
    "yes_complete": "yes_complete",
    "wfmu": "wfmu.csv.gz",
    "buried_treasure": "buried_treasure.csv",
}
WITH_ATTRIBUTES = {"spotify_songs": "spotify_songs.csv.gz"}


class Figure(NamedTuple):
    name: str
    value: float
    unit: str = "x"
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""
    """The measurements behind the value."""

    @property
    def verdict(self) -> str:
        if self.at_least is not None:
            return f"{'meets' if self.value >= self.at_least else 'MISSES'} >= {self.at_least:g}"
        if self.at_most is not None:
            return f"{'meets' if self.value <= self.at_most else 'MISSES'} <= {self.at_most:g}"
        return ""


class UnavailableError(Exception):
    """The topic needs data or a server that is not here."""


def corpus_path(name: str) -> Path:
    path = SHARED / "corpora" / (CORPORA | WITH_ATTRIBUTES)[name]
    if not path.exists():
        raise UnavailableError(f"{name} is not under SEGUE_SHARED")
    return path


@cache
def real_corpus(name: str) -> "segue.Corpus":
    return segue.read(corpus_path(name))


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of several runs, in seconds. The first may include compiling."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def speedup(name: str, ours: float, theirs: float, at_least: float | None = None) -> Figure:
    return Figure(name, theirs / ours, "x", at_least, detail=f"{ours:.4g} s against {theirs:.4g} s")


def peak_gigabytes(process: int | str = "self") -> float:
    """A process's peak resident memory. Linux only."""
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9
