"""The protocol that every model and rival follows."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self, SupportsIndex

import numpy as np

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Arrays, Floats, Indices, Mask, Offsets
from segue.core.errors import InputError
from segue.corpus.corpus import Corpus

PROPOSED = 200


class Candidates(NamedTuple):
    """Tracks offered for the next place, each with the model's chance of it."""

    tracks: Indices
    chances: Floats
    """Positive, and on any scale."""
    drawn: bool = False
    """True if `tracks` were drawn from the law, repeats and all, so that each weighs the same."""
    kindred: Mask | None = None
    """Those that belong with the history, if the others are only there to fall back on."""


class Judgement(NamedTuple):
    """How a model did at each of some positions in playlists. Ties count against it."""

    log_probability: Floats
    """Of the track that came; NaN from a model that gives no probabilities."""
    rank: Indices
    """1 is best."""
    fresh_rank: Indices
    """The rank with all earlier tracks hidden; 0 where the track that came is one of them."""


class Predictor(ABC):
    """Scores what comes next. Define `fit` and `scores`; the rest have plain defaults.

    A history holds numbers of this predictor's own `catalog`, oldest first, and may be empty.
    Methods are safe to call from several threads.
    """

    name: ClassVar[str]
    normalised: ClassVar[bool] = False
    """Whether `scores` are probabilities."""

    first_order: ClassVar[bool] = False
    """Whether it looks at the last track only."""

    unaided: ClassVar[Mapping[str, Any]] = {}
    """Settings that keep out what it knows beyond the corpus. An evaluation starts from these."""

    catalog: Catalog

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls):
            cls.name = cls.__name__

    @classmethod
    @abstractmethod
    def fit(cls, corpus: Corpus) -> Self:
        """Learn from playlists. Settings are further keyword arguments."""

    @abstractmethod
    def scores(self, history: Indices) -> Floats:
        """A new array with a score for every track; higher is likelier."""

    def recounted(self, corpus: Corpus, **settings: Any) -> Self:
        """The model of a changed corpus. One that has learned weights keeps them."""
        return self.fit(corpus, **settings)

    def top(self, history: Indices, n: int) -> tuple[Indices, Floats]:
        """The `n` best tracks and their scores, best first."""
        scores = self.scores(history)
        tracks = best_of(scores, n)
        return tracks, scores[tracks]

    def scores_many(self, histories: Sequence[Indices]) -> Iterator[Floats]:
        """The scores that `top` ranks by, for each history. A model may find them in batches."""
        return map(self.scores, histories)

    def later_scores(self, histories: Sequence[Indices]) -> Iterator[Floats]:
        """For each history, how well each track suits the rest of its playlist, at any place."""
        return self.scores_many(histories)

    def top_many(self, histories: Sequence[Indices], n: int) -> list[tuple[Indices, Floats]]:
        """The `top` of each history."""
        return [self.top(history, n) for history in histories]

    def propose(self, history: Indices, rng: np.random.Generator) -> Candidates:
        """A short list for a station to choose from."""
        tracks, scores = self.top(history, PROPOSED)
        return Candidates(tracks[scores > 0], scores[scores > 0])

    def resemblance(self, tracks: Indices) -> Floats | None:
        """How like these each track is, on any scale; None if only playlists can say."""
        return None

    def explain(self, history: Indices, track: int) -> str:
        """A short, true reason why `track` may follow `history`."""
        return f"suggested by {self.name}"

    def walk(self, count: int, length: int, rng: np.random.Generator) -> Indices:
        """`count` sequences drawn from the bare law, in the shape (count, length)."""
        if not self.normalised:
            raise InputError(f"{self.name} gives no probabilities, so it has no walk")
        walks = np.empty((count, length), np.int32)
        for row in walks:
            for step in range(length):
                row[step] = rng.choice(len(self.catalog), p=self.scores(row[:step]))
        return walks

    def judge(self, offsets: Offsets, plays: Indices, positions: Offsets) -> Judgement:
        """Rank the whole catalog at each position of `plays`, given its playlist up to there."""
        log_probability = np.full(len(positions), np.nan)
        rank, fresh_rank = np.zeros((2, len(positions)), np.int32)
        starts = playlist_starts(offsets, positions)
        for i, (start, position) in enumerate(zip(starts, positions, strict=True)):
            history, target = plays[start:position], plays[position]
            scores = self.scores(history)
            ahead = ~(scores < scores[target])
            rank[i] = np.count_nonzero(ahead)
            if target not in history:
                ahead[history] = False
                fresh_rank[i] = np.count_nonzero(ahead)
            if self.normalised:
                log_probability[i] = np.log(scores[target])
        return Judgement(log_probability, rank, fresh_rank)

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """What to store besides the catalog: JSON values, and flat arrays."""
        raise InputError(f"{self.name} cannot be saved")

    @classmethod
    def restore(cls, catalog: Catalog, settings: Mapping[str, Any], arrays: Arrays) -> Self:
        """The inverse of `state`, in constant time. The arrays are mapped files: do not write."""
        raise InputError(f"{cls.name} cannot be loaded")

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """A model that can be saved is pickled as that state, without its caches and threads."""
        if type(self).state is Predictor.state:
            return super().__reduce_ex__(protocol)
        return _unpickled, (type(self), self.catalog.to_arrays(), *self.state())


def _unpickled(
    kind: type[Predictor], catalog: Arrays, settings: Mapping[str, Any], arrays: Arrays
) -> Predictor:
    return kind.restore(Catalog.from_arrays(catalog), settings, arrays)


def playlist_starts(offsets: Offsets, positions: Offsets) -> Offsets:
    """Where the playlist of each position begins."""
    return offsets[np.searchsorted(offsets, positions, "right") - 1].astype(np.int64, copy=False)


def best_of(scores: Array, n: int) -> Indices:
    """The places of the `n` highest scores, best first; ties go to the lower place."""
    n = min(n, len(scores))
    if n == 0:
        return np.empty(0, np.int32)
    bar = np.partition(scores, -n)[-n]
    above = np.flatnonzero(scores > bar)
    above = above[np.argsort(-scores[above], kind="stable")]
    level = np.flatnonzero(scores == bar)[: n - len(above)]
    return np.concatenate([above, level]).astype(np.int32)
