"""The tracks that are played most, whatever came before."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from segue.core.arrays import Arrays, Floats, Indices, Offsets, Weights
from segue.corpus.corpus import Corpus
from segue.models.base import Judgement
from segue.models.rivals.rival import HIDING, Rival


class Popularity(Rival):
    """Its probabilities are each track's share of the plays. `hide` changes rankings only."""

    name = "popularity"
    normalised = True
    defaults: ClassVar[Mapping[str, float]] = {"hide": 0}
    grid: ClassVar[Mapping[str, tuple[Any, ...]]] = {"hide": HIDING}

    @classmethod
    def learn(cls, corpus: Corpus, settings: Mapping[str, Any]) -> Arrays:
        return {"shares": corpus.play_counts / len(corpus.plays)}

    def score_batch(self, plays: Indices, starts: Offsets, ends: Offsets) -> Weights:
        return np.tile(self.arrays["shares"].astype(np.float32), (len(ends), 1))

    def scores(self, history: Indices) -> Floats:
        return self.arrays["shares"].copy()

    def top(self, history: Indices, n: int) -> tuple[Indices, Floats]:
        return self.top_many([history], n)[0]

    def top_many(self, histories: Sequence[Indices], n: int) -> list[tuple[Indices, Floats]]:
        return [(best, self.arrays["shares"][best]) for best, _ in super().top_many(histories, n)]

    def judge(self, offsets: Offsets, plays: Indices, positions: Offsets) -> Judgement:
        log_probability = np.log(self.arrays["shares"][plays[positions]])
        return super().judge(offsets, plays, positions)._replace(log_probability=log_probability)
