"""The choices of an experiment that hold for all its models."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from segue.core.errors import InputError
from segue.corpus import splits
from segue.corpus.corpus import Corpus

CHOICES = {
    "split": ("playlist", "time", "global-time", "leave-last-out"),
    "catalog": ("played", "all"),
    "tuning": ("full", "continuation", "hiding", "none"),
}
LEAST = {"seed": 0, "k": 1, "positions": 1, "continued": 0, "generated": 0}


@dataclass(frozen=True, kw_only=True)
class Protocol:
    split: str = "playlist"
    """Test on random playlists, or with "time" on the latest. "global-time" tests on all plays
    from one moment on, and "leave-last-out" on the last play of each playlist."""
    test_share: float = 0.1
    """Of the playlists or, with "global-time", of the plays."""
    cut: str | date | None = None
    """The moment of "global-time", in place of a share."""
    keep_duplicates: bool = False
    """Whether playlists that repeat another stay."""
    catalog: str = "played"
    """Rank the tracks that training plays, or "all"."""
    seed: int | Iterable[int] = 0
    """Decides the split, the samples and the intervals. Each of several gives a run."""
    k: int | Iterable[int] = 20
    """The length of the list for hit rate, MRR and NDCG. Tuning uses the first of several."""
    positions: int | None = 10_000
    """How many test positions to sample; `None` takes them all."""
    tuning: str = "full"
    """A `grid` is searched for MRR with "full", and for R-precision with "continuation". "hiding"
    only decides whether a rival hides the last 20 tracks, and "none" keeps the defaults."""
    continued: int = 500
    """How many test playlists to continue."""
    generated: int = 50
    """How many playlists each model makes."""

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        for name in ("seed", "k"):
            object.__setattr__(self, name, _several(name, getattr(self, name)))
        for name in ("positions", "continued", "generated"):
            if (name, value := getattr(self, name)) != ("positions", None):
                _whole(name, value)
        if self.cut is not None and self.split != "global-time":
            raise InputError(f"a cut needs the split global-time, not {self.split}")

    @property
    def seeds(self) -> tuple[int, ...]:
        return _several("seed", self.seed)

    @property
    def ks(self) -> tuple[int, ...]:
        return _several("k", self.k)

    @property
    def keep(self) -> splits.Keep:
        return splits.Keep(bool(self.keep_duplicates), self.catalog == "all")

    def divide(self, corpus: Corpus, seed: int) -> splits.Split:
        match self.split:
            case "time":
                return splits.split_by_time(corpus, self.test_share, self.keep)
            case "global-time":
                return splits.split_at_moment(corpus, self.test_share, self.cut, self.keep)
            case "leave-last-out":
                return splits.split_last_out(corpus, self.keep)
        return splits.split_by_playlist(corpus, self.test_share, seed, self.keep)

    def facts(self, given_test: bool) -> dict[str, Any]:
        """What a report must say of it."""
        by_share = not given_test and self.cut is None and self.split != "leave-last-out"
        return {
            "split": "given" if given_test else self.split,
            "test_share": self.test_share if by_share else None,
            "keep_duplicates": self.keep.duplicates,
            "catalog": self.catalog,
        }


def _several(name: str, given: Any) -> tuple[int, ...]:
    values = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not (distinct := tuple(dict.fromkeys(_whole(name, value) for value in values))):
        raise InputError(f"{name} needs at least one value")
    return distinct


def _whole(name: str, value: Any) -> int:
    if not (isinstance(value, int | np.integer) and value >= LEAST[name]):
        raise InputError(f"{name} must be a whole number, {LEAST[name]} or more, not {value!r}")
    return int(value)
