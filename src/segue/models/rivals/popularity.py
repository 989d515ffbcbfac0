"""The tracks that are played most, whatever came before."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np

from segue.core.arrays import Floats, Indices, Offsets, Weights
from segue.corpus.corpus import Corpus
from segue.models.base import Judgement, best_of
from segue.models.rivals.rival import HIDING, Rival, checked


class Popularity(Rival):
    """Its probabilities are each track's share of the plays. `hide` changes rankings only."""

    name = "popularity"
    normalised = True
    grid: ClassVar[Mapping[str, tuple[Any, ...]]] = {"hide": HIDING}

    @classmethod
    def fit(cls, corpus: Corpus, hide: int = 0) -> Self:
        shares = corpus.play_counts / len(corpus.plays)
        return cls.learned(corpus, checked(hide=hide), {"shares": shares})

    def score_batch(self, plays: Indices, starts: Offsets, ends: Offsets) -> Weights:
        return np.tile(self.arrays["shares"].astype(np.float32), (len(ends), 1))

    def scores(self, history: Indices) -> Floats:
        return self.arrays["shares"].copy()

    def top(self, history: Indices, n: int) -> tuple[Indices, Floats]:
        tracks = best_of(super().scores(history), n)
        return tracks, self.arrays["shares"][tracks]

    def judge(self, offsets: Offsets, plays: Indices, positions: Offsets) -> Judgement:
        log_probability = np.log(self.arrays["shares"][plays[positions]])
        return super().judge(offsets, plays, positions)._replace(log_probability=log_probability)
