"""A listener's own running order, laid over the model for them alone."""

import numpy as np
import polars as pl

from segue.core.arrays import Floats, Indices
from segue.models.base import Candidates, Predictor

SITTING_GAP = 30 * 60
MOST_STEPS = 50_000
MOST_FOLLOWERS = 200
LARGEST_SHARE = 0.5
HALF_TRUSTED_AT = 2


class OwnSequences:
    """A source: the model's law, mixed with what the listener has played after the last track.

    What a station picked is left out, or it would teach itself its own accidents.
    """

    def __init__(self, predictor: Predictor, signals: pl.DataFrame) -> None:
        self._predictor = predictor
        track, artist, second = pl.col("track"), pl.col("artist"), pl.col("second")
        # Rotation keeps an artist's tracks apart, so each leads to the next track by someone else.
        new_artist = (artist != artist.shift()) | (artist < 0)
        follower = pl.when(new_artist).then(track).shift(-1).backward_fill().over("sitting")
        steps = (
            signals.filter("played", "chosen", second.is_not_nan())
            .tail(MOST_STEPS)
            .with_columns(sitting=(second.diff() > SITTING_GAP).fill_null(False).cum_sum())
            .select(track, follower=follower)
            .filter(track >= 0, pl.col("follower") >= 0)
            .sort("track", maintain_order=True)
        )
        self._tracks, self._followers = (column.cast(pl.Int32).to_numpy() for column in steps)

    def propose(self, history: Indices, rng: np.random.Generator) -> Candidates:
        proposed = self._predictor.propose(history, rng)
        own = self._after(history)
        if not len(own):
            return proposed
        chances = np.ones(len(proposed.tracks)) if proposed.drawn else proposed.chances
        kindred = proposed.kindred
        return Candidates(
            np.append(proposed.tracks, own),
            np.append(chances, np.full(len(own), _chance_of_each(own) * (chances.sum() or 1))),
            kindred=None if kindred is None else np.append(kindred, np.ones(len(own), np.bool_)),
        )

    def scores(self, history: Indices) -> Floats:
        scores, own = self._predictor.scores(history), self._after(history)
        if len(own):
            np.add.at(scores, own, _chance_of_each(own) * scores.sum())
        return scores

    def explain(self, history: Indices, track: int) -> str:
        if track in self._after(history):
            return f"you have played it after {self._predictor.catalog.label(history[-1])}"
        return self._predictor.explain(history, track)

    def _after(self, history: Indices) -> Indices:
        """The latest followers of the last track, with repeats."""
        if not len(history) or not len(self._tracks):
            return self._followers[:0]
        last = history[-1]
        start, end = self._tracks.searchsorted(last), self._tracks.searchsorted(last, "right")
        return self._followers[max(start, end - MOST_FOLLOWERS) : end]


def _chance_of_each(own: Indices) -> float:
    """As a multiple of the model's whole mass."""
    share = LARGEST_SHARE * len(own) / (len(own) + HALF_TRUSTED_AT)
    return share / (1 - share) / len(own)
