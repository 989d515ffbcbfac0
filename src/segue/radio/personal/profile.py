"""What a listener has done about each artist, and the profile that the forgetting curve leaves."""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Floats, Indices, Mask, Weights
from segue.core.jit import kernel
from segue.models.base import best_of
from segue.radio.personal.outcomes import outcomes
from segue.radio.personal.own_sequences import Steps, steps_of
from segue.radio.personal.signals import DAY, UNDATED, Signals, Translator, complete, day_of
from segue.radio.personal.sparse import Sparse

BETA = 1 / 30
PSI = 0.5
FADED_AFTER_DAYS = 180
FAVOURITE_PLAYS = 3
FORGIVEN = -0.25
"""One skip has faded to this after 90 days."""
STRENGTH, WEIGHT, APPROVALS, PLAYS, LAST_PLAYED, SIGNALS = TOTALS = range(6)
"""Of an artist. Only dated plays count as `PLAYS`."""


class Profile(NamedTuple):
    """Artists in ascending order, with weights that sum to 1."""

    artists: Indices
    weights: Floats

    @classmethod
    def of(cls, artists: Indices, strengths: Array) -> Self:
        kept = strengths > 0
        return cls(artists[kept], strengths[kept] / (strengths[kept].sum() or 1))

    def among(self, artists: Indices | None) -> Self:
        if artists is None:
            return self
        return self.of(self.artists, self.weights * np.isin(self.artists, artists))


class Faded(NamedTuple):
    """Favourites that have gone unheard, in ascending order."""

    artists: Indices
    plays: Floats
    last_days: Indices


class History:
    """What a listener's signals add up to. Days count from 1970, in UTC.

    Each sum is one compiled pass over the signals, so a new event only needs a new `History`.
    """

    def __init__(self, translator: Translator, signals: Signals, today: int) -> None:
        self.translator, self.signals, self.today = translator, signals, today
        dated = signals.second[signals.second.searchsorted(UNDATED, "right") :]
        marks = dated[[(len(dated) - 1) // 2, len(dated) // 2, -1]] if len(dated) else [np.inf] * 3
        low, high, self._latest = np.minimum(np.floor(np.divide(marks, DAY)), today).astype(int)
        self._undated_day = (low + high) // 2
        self._size = int(signals.artist.max(initial=-1)) + 1

    @classmethod
    def from_events(cls, catalog: Catalog, events: pl.DataFrame) -> Self:
        translator = Translator(catalog)
        return cls(translator, translator.signals(complete(events)), day_of(None))

    @cached_property
    def profile(self) -> Profile:
        """Today's, by Wickelgren's power law."""
        return Profile.of(self._artists, self._totals[:, STRENGTH])

    @property
    def strength(self) -> float:
        """The sum of the profile's weights, before they are scaled to 1."""
        return float(np.maximum(self._totals[:, STRENGTH], 0).sum())

    @cached_property
    def met(self) -> Indices:
        """All the artists, but for those that were only skipped, long enough ago to try again."""
        totals = self._totals if self._latest == self.today else self._totals_on(self._latest)
        return self._artists[(totals[:, STRENGTH] < FORGIVEN) | (totals[:, APPROVALS] > 0)]

    @cached_property
    def faded(self) -> Faded:
        """Silence is counted up to the latest event, so that an old export has not all faded."""
        weights, plays, last = self._totals[:, [WEIGHT, PLAYS, LAST_PLAYED]].T
        kept = (
            (last <= self._latest - FADED_AFTER_DAYS) & (plays >= FAVOURITE_PLAYS) & (weights > 0)
        )
        return Faded(self._artists[kept], plays[kept], last[kept].astype(np.int32))

    @cached_property
    def track_weights(self) -> Sparse:
        sums = np.bincount(np.maximum(self.signals.track, -1) + 1, self.signals.weight)[1:]
        tracks = np.flatnonzero(sums != 0)
        return Sparse.of(tracks, sums[tracks].astype(np.float32))

    @cached_property
    def steps(self) -> Steps:
        return steps_of(self.signals)

    @cached_property
    def outcomes(self) -> pl.DataFrame:
        return outcomes(self.signals, list(self.translator.models))

    def top_artists(self, n: int) -> pl.DataFrame:
        artists, weights = self.profile
        best = best_of(weights, n)
        return pl.DataFrame(
            {"artist": self.translator.artist_names(artists[best]), "weight": weights[best]}
        )

    def faded_artists(self, n: int) -> pl.DataFrame:
        artists, plays, last_days = self.faded
        best = best_of(plays, n)
        return pl.DataFrame(
            {
                "artist": self.translator.artist_names(artists[best]),
                "plays": plays[best].astype(np.int64),
                "last_heard": pl.Series(last_days[best]).cast(pl.Date),
            }
        )

    def over_time(self, periods: int = 12, n: int = 8) -> pl.DataFrame:
        """The weights of the `n` artists that have mattered most, at evenly spaced dates."""
        # A stray date, such as 1970, must not squeeze all the others into the last period.
        known = self.signals.artist >= 0
        seconds, heft = self.signals.second[known], np.abs(self.signals.weight[known]) + 0.01
        dated = np.minimum(np.floor(seconds / DAY), self.today)
        each = np.where(seconds == UNDATED, self._undated_day, dated)
        first, last = (
            np.quantile(each, [0.01, 1], method="inverted_cdf", weights=heft)
            if len(heft)
            else (0, 0)
        )
        days = np.unique(np.ceil(np.linspace(last, first, periods))).astype(np.int32)
        strengths = np.maximum([self._totals_on(day)[:, STRENGTH] for day in days], 0)
        shares = strengths / np.maximum(strengths.sum(axis=1, keepdims=True), 1e-30)
        # By strength and not by share, which would favour whoever came first in a thin history.
        peaks = strengths.max(axis=0)
        best = best_of(peaks, min(n, int(np.count_nonzero(peaks))))
        return pl.DataFrame(
            {
                "time": pl.Series(np.repeat(days, len(best))).cast(pl.Date),
                "artist": self.translator.artist_names(np.tile(self._artists[best], len(days))),
                "weight": shares[:, best].ravel(),
            }
        )

    @cached_property
    def _today(self) -> tuple[Indices, Floats]:
        totals = self._add_up(self.today)
        artists = np.flatnonzero(totals[:, SIGNALS] > 0).astype(np.int32)
        return artists, totals[artists]

    @property
    def _artists(self) -> Indices:
        """Everyone that there is a signal for, in ascending order."""
        return self._today[0]

    @property
    def _totals(self) -> Floats:
        return self._today[1]

    def _totals_on(self, day: int) -> Floats:
        return self._add_up(day)[self._artists]

    def _add_up(self, day: int) -> Floats:
        _, artists, seconds, weights, played, *_ = self.signals
        totals = np.zeros((self._size, len(TOTALS)))
        _add_up(artists, seconds, weights, played, int(day), self._undated_day, self.today, totals)
        return totals


@kernel(allocates=False)
def _add_up(
    artists: Indices,
    seconds: Floats,
    weights: Weights,
    played: Mask,
    on: int,
    undated_day: int,
    today: int,
    totals: Floats,
) -> None:
    """The strengths are those `on` that day. Nothing happens later than `today`."""
    day, fading, day_ends = undated_day, 0.0, UNDATED
    for i in range(len(artists)):
        is_dated = seconds[i] > UNDATED
        if i == 0 or (is_dated and seconds[i] >= day_ends):
            if is_dated:
                day = min(int(seconds[i] // DAY), today)
                day_ends = (day + 1.0) * DAY
            fading = (1 + BETA * (on - day)) ** -PSI if day <= on else 0.0
        artist = artists[i]
        if artist >= 0:
            totals[artist, STRENGTH] += weights[i] * fading
            totals[artist, WEIGHT] += weights[i]
            totals[artist, APPROVALS] += weights[i] > 0
            totals[artist, SIGNALS] += 1
            if played[i] and is_dated:
                totals[artist, PLAYS] += 1
                totals[artist, LAST_PLAYED] = day
