"""Put a split's test to one model, whose catalog may be in another order or lack some tracks."""

from collections.abc import Iterator, Sequence

import numpy as np

from segue.core.arrays import Floats, Indices, Offsets, offsets_of
from segue.corpus.splits import Split
from segue.models.base import Judgement, Predictor, playlist_starts


class Examination:
    """Speaks in the split's numbers. A track that the model lacks ranks last, with no chance."""

    def __init__(self, predictor: Predictor, split: Split, trusted: bool = True) -> None:
        self._predictor, self._split = predictor, split
        self._numbers = predictor.catalog.lookup(split.train.listed.tracks["track_id"])
        plays = self._numbers[split.test.plays]
        self._known = plays >= 0
        self._places = offsets_of(self._known)
        """For each place in the test, the place in `_plays`."""
        self._plays = plays[self._known]
        self._plays.flags.writeable = trusted

    def judge(self, positions: Offsets) -> Judgement:
        test, known = self._split.test, self._known[positions]
        size, count = len(self._numbers), len(positions)
        judged = Judgement(
            np.full(count, -np.inf if self._predictor.normalised else np.nan),
            *np.full((2, count), size, np.int32),
        )
        case = self._places[test.offsets], self._plays, self._places[positions[known]]
        with np.errstate(divide="ignore"):
            answers = self._predictor.judge(*case)
        judged.log_probability[known], judged.rank[known], judged.fresh_rank[known] = answers
        starts = playlist_starts(test.offsets, positions)
        for i in np.flatnonzero(~known):
            history, target = test.plays[starts[i] : positions[i]], test.plays[positions[i]]
            judged.fresh_rank[i] = 0 if target in history else size - len(np.unique(history))
        return judged

    def scores(self, spans: Sequence[tuple[int, int]]) -> Iterator[Floats]:
        """Of every track, for any place after each history `test.plays[start:end]`."""
        histories: list[Indices] = [self._plays[slice(*self._places[[*span]])] for span in spans]
        for scores in self._predictor.later_scores(histories):
            yield np.where(self._numbers < 0, -np.inf, scores[self._numbers])
