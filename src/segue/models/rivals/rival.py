"""What the rivals share: scoring many histories at once, hiding recent tracks, and storage."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from threadpoolctl import threadpool_limits

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Arrays, Floats, Indices, Offsets, Weights, offsets_of
from segue.core.errors import InputError
from segue.core.jit import kernel
from segue.core.threads import in_threads
from segue.corpus.corpus import Corpus
from segue.models.base import Judgement, Predictor, best_of, playlist_starts

HIDING = (0, 3, 10, 20, 50, 1000)
QUERY_DEFAULTS = {"window": 100, "recency": 0.5, "popularity": 0.0, "hide": 0}
"""Of a rival that reads the latest `window` tracks, weighted `age ** -recency`."""
QUERY_GRID: Mapping[str, tuple[Any, ...]] = {
    "hide": HIDING,
    "popularity": (0.0, 0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0),
    "recency": (0.0, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0),
}
WINDOWS = (1, 5, 20, 50, 100, 300, 1000)
UNPLAYED = 0.5
"""The plays that a track in no playlist is credited with."""
SCORES_PER_BATCH = 8_000_000
COUNTS = {"hide": 0, "seed": 0, "negatives": 0} | dict.fromkeys(
    ("window", "horizon", "neighbours", "factors", "iterations", "width", "epochs", "patience"), 1
)
"""The settings that are whole numbers, with the least value of each."""


class Rival(Predictor):
    """Two settings apply to any rival's scores, and both are 0 unless asked for.

    `popularity` multiplies them by each track's plays to that power, which also breaks ties.
    `hide` puts that many of the latest tracks last.
    """

    defaults: ClassVar[Mapping[str, float]]
    """Every setting that `fit` takes."""
    grid: ClassVar[Mapping[str, tuple[Any, ...]]]
    """For each setting, the values that tuning may try, in rising order."""
    fitted: ClassVar[frozenset[str]] = frozenset()
    """The settings that shape `arrays`. The others are read at each query."""

    def __init__(self, catalog: Catalog, settings: Mapping[str, Any], arrays: Arrays) -> None:
        self.catalog = catalog
        self.settings = dict(settings)
        self.arrays = dict(arrays)

    @classmethod
    def fit(cls, corpus: Corpus, **given: Any) -> Self:
        if unknown := given.keys() - cls.defaults:
            raise InputError(f"{cls.name} got an unexpected keyword argument {min(unknown)!r}")
        settings = _checked({**cls.defaults, **given})
        if obstacle := cls.obstacle(corpus):
            raise InputError(obstacle)
        arrays = {"plays": corpus.play_counts, **cls.learn(corpus, settings)}
        return cls(corpus.catalog, settings, arrays)

    @classmethod
    def check_installed(cls) -> None:
        """Raise if it needs an extra that is missing."""

    @classmethod
    def obstacle(cls, corpus: Corpus) -> str | None:
        """Why it cannot be fitted on this corpus, if it cannot."""
        return None

    @classmethod
    @abstractmethod
    def learn(cls, corpus: Corpus, settings: Mapping[str, Any]) -> Arrays:
        """The `arrays` that `score_batch` reads."""

    @abstractmethod
    def score_batch(self, plays: Indices, starts: Offsets, ends: Offsets) -> Weights:
        """A row of scores for each history `plays[start:end]`, before `popularity` and `hide`."""

    def adjusted(self, **changes: Any) -> Self:
        """The same fit under other settings, none of which is in `fitted`."""
        return type(self)(self.catalog, self.settings | changes, self.arrays)

    def scores(self, history: Indices) -> Floats:
        return next(self._hidden_scores([history]))

    def scores_many(self, histories: Sequence[Indices]) -> Iterator[Floats]:
        return self._hidden_scores(histories)

    def top_many(self, histories: Sequence[Indices], n: int) -> list[tuple[Indices, Floats]]:
        return [(best := best_of(row, n), row[best]) for row in self._hidden_scores(histories)]

    def judge(self, offsets: Offsets, plays: Indices, positions: Offsets) -> Judgement:
        starts = playlist_starts(offsets, positions)
        rank, fresh_rank = np.zeros((2, len(positions)), np.int32)
        size = self._batch_size

        def judge_batch(first: int) -> None:
            part = slice(first, first + size)
            histories = plays, starts[part], positions[part]
            scores = self._mixed_scores(*histories)
            _rank(scores, *histories, self.settings["hide"], rank[part], fresh_rank[part])

        # The batches already fill the cores.
        with threadpool_limits(1, "blas"):
            in_threads(judge_batch, range(0, len(positions), size))
        return Judgement(np.full(len(positions), np.nan), rank, fresh_rank)

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return self.settings, self.arrays

    @classmethod
    def restore(cls, catalog: Catalog, settings: Mapping[str, Any], arrays: Arrays) -> Self:
        return cls(catalog, settings, arrays)

    @property
    def _batch_size(self) -> int:
        return min(256, max(1, SCORES_PER_BATCH // len(self.catalog)))

    def _hidden_scores(self, histories: Sequence[Indices]) -> Iterator[Floats]:
        for first in range(0, len(histories), self._batch_size):
            batch = histories[first : first + self._batch_size]
            offsets = offsets_of(np.array([len(history) for history in batch]))
            plays = np.concatenate(batch).astype(np.int32)
            rows = self._mixed_scores(plays, offsets[:-1], offsets[1:])
            for row, (start, end) in zip(rows, pairwise(offsets), strict=True):
                row[plays[max(start, end - self.settings["hide"]) : end]] = -np.inf
                yield row.astype(np.float64)

    def _mixed_scores(self, plays: Indices, starts: Offsets, ends: Offsets) -> Weights:
        scores = self.score_batch(plays, starts, ends)
        if self.settings.get("popularity"):
            scores *= self._prior
        return scores

    @cached_property
    def _prior(self) -> Weights:
        plays = np.maximum(self.arrays["plays"], UNPLAYED)
        return np.asarray((plays / plays.max()) ** self.settings["popularity"], np.float32)


def _checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings as plain numbers, each of the one type that the kernels are compiled for."""
    for name, value in settings.items():
        kind, least = (Integral, COUNTS[name]) if name in COUNTS else (Real, 0)
        if not isinstance(value, kind) or not least <= float(value) < math.inf:
            what = "a whole number" if name in COUNTS else "a number"
            raise InputError(f"{name} must be {what}, {least} or more, not {value!r}")
    return {name: (int if name in COUNTS else float)(value) for name, value in settings.items()}


@kernel
def _rank(
    scores: Weights,
    plays: Indices,
    starts: Offsets,
    ends: Offsets,
    hide: int,
    rank: Indices,
    fresh_rank: Indices,
) -> None:
    """Rank the track at each `end` by its row of `scores`, which this overwrites."""
    for i in range(len(ends)):
        row, target = scores[i], plays[ends[i]]
        for place in range(max(starts[i], ends[i] - hide), ends[i]):
            row[plays[place]] = -np.inf
        bar = row[target]
        behind = 0
        for track in range(len(row)):
            behind += row[track] < bar
        rank[i] = ahead = len(row) - behind
        for place in range(starts[i], ends[i]):
            track = plays[place]
            if track == target:
                ahead = 0
                break
            if not row[track] < bar:
                ahead -= 1
                row[track] = -np.inf  # So that a track heard twice is taken away once.
        fresh_rank[i] = ahead
