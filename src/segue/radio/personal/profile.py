"""What a listener has done about each artist, and the profile that the forgetting curve leaves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Floats, Indices, Weights
from segue.models.base import best_of
from segue.radio.personal.signals import DAY, Signal, Signals, complete, day_of, signals_of

BETA = 1 / 30
PSI = 0.5
FADED_AFTER_DAYS = 180
FAVOURITE_PLAYS = 3
FORGIVEN = -0.25
"""One skip has faded to this after 90 days."""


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


@dataclass(frozen=True)
class History:
    """An entry for each artist and day. Days count from 1970, in UTC."""

    catalog: Catalog
    strangers: pl.Series
    artists: Indices
    """Everyone that there is an entry for, in ascending order."""
    whose: Indices
    """Each entry's place in `artists`."""
    days: Indices
    weights: Weights
    plays: Weights
    """Dated ones only."""

    @classmethod
    def of(cls, catalog: Catalog, signals: Signals, today: int) -> Self:
        day = (pl.col("second").fill_nan(None) // DAY).clip(upper_bound=today)
        entries = (
            signals.frame.select(
                "artist",
                "weight",
                day=day.fill_null(day.median().floor()).fill_null(today).cast(pl.Int32),
                plays=pl.col("played") & day.is_not_null(),
            )
            .filter(pl.col("artist") >= 0)
            .group_by("artist", "day", maintain_order=True)
            .agg(pl.col("weight", "plays").sum().cast(pl.Float32))
        )
        artists, whose = np.unique(entries["artist"].to_numpy(), return_inverse=True)
        columns = (entries[name].to_numpy() for name in ("day", "weight", "plays"))
        return cls(catalog, signals.strangers, artists, whose.astype(np.int32), *columns)

    @classmethod
    def from_events(cls, catalog: Catalog, events: pl.DataFrame) -> Self:
        return cls.of(catalog, signals_of(catalog, complete(events)), day_of(None))

    def extended(self, signals: Sequence[Signal]) -> Self:
        """With these dated signals too."""
        _, artist, second, weight, played = np.array(signals).reshape(-1, 5).T
        artists = np.union1d(self.artists, artist.astype(np.int32))
        moved = artists.searchsorted(self.artists).astype(np.int32)
        return replace(
            self,
            artists=artists,
            whose=np.append(moved[self.whose], artists.searchsorted(artist).astype(np.int32)),
            days=np.append(self.days, (second // DAY).astype(np.int32)),
            weights=np.append(self.weights, weight.astype(np.float32)),
            plays=np.append(self.plays, played.astype(np.float32)),
        )

    def profile(self, day: int) -> Profile:
        """The profile on that day, from the entries up to it, by Wickelgren's power law."""
        return Profile.of(self.artists, self._strengths(day))

    def strength(self, day: int) -> float:
        """The sum of that profile's weights, before they are scaled to 1."""
        return float(np.maximum(self._strengths(day), 0).sum())

    def met(self) -> Indices:
        """All the artists, but for those that were only skipped, long enough ago to try again."""
        strengths = self._strengths(self.days.max(initial=0))
        return self.artists[
            (strengths < FORGIVEN) | (self._total((self.weights > 0) + self.plays) > 0)
        ]

    def faded(self) -> Faded:
        """Silence is counted up to the latest entry, so that an old export has not all faded."""
        last = np.zeros(len(self.artists), np.int32)
        np.maximum.at(last, self.whose, self.days * (self.plays > 0))
        plays = self._total(self.plays)
        silent = last <= self.days.max(initial=0) - FADED_AFTER_DAYS
        kept = silent & (plays >= FAVOURITE_PLAYS) & (self._total(self.weights) > 0)
        return Faded(self.artists[kept], plays[kept], last[kept])

    def top_artists(self, n: int, now: datetime | None = None) -> pl.DataFrame:
        artists, weights = self.profile(day_of(now))
        best = best_of(weights, n)
        return pl.DataFrame({"artist": self.names(artists[best]), "weight": weights[best]})

    def faded_artists(self, n: int) -> pl.DataFrame:
        artists, plays, last_days = self.faded()
        best = best_of(plays, n)
        return pl.DataFrame(
            {
                "artist": self.names(artists[best]),
                "plays": plays[best].astype(np.int64),
                "last_heard": pl.Series(last_days[best]).cast(pl.Date),
            }
        )

    def over_time(self, periods: int = 12, n: int = 8) -> pl.DataFrame:
        """The weights of the `n` artists that have mattered most, at evenly spaced dates."""
        # A stray date, such as 1970, must not squeeze all the others into the last period.
        heft = np.abs(self.weights) + 0.01
        first, last = (
            np.quantile(self.days, [0.01, 1], method="inverted_cdf", weights=heft)
            if len(heft)
            else (0, 0)
        )
        days = np.unique(np.ceil(np.linspace(last, first, periods))).astype(np.int32)
        strengths = np.maximum([self._strengths(day) for day in days], 0)
        shares = strengths / np.maximum(strengths.sum(axis=1, keepdims=True), 1e-30)
        # By strength and not by share, which would favour whoever came first in a thin history.
        peaks = strengths.max(axis=0)
        best = best_of(peaks, min(n, int(np.count_nonzero(peaks))))
        return pl.DataFrame(
            {
                "time": pl.Series(np.repeat(days, len(best))).cast(pl.Date),
                "artist": self.names(np.tile(self.artists[best], len(days))),
                "weight": shares[:, best].ravel(),
            }
        )

    def names(self, artists: Indices) -> pl.Series:
        known = self.catalog.names("artist").head(self.catalog.credits.size)
        return pl.concat([known.cast(pl.String), self.strangers]).gather(artists)

    def _strengths(self, day: int) -> Floats:
        ages = day - self.days
        return self._total(self.weights * (ages >= 0) * (1 + BETA * np.maximum(ages, 0)) ** -PSI)

    def _total(self, amounts: Array) -> Floats:
        return np.bincount(self.whose, amounts, len(self.artists)).astype(np.float64)
