"""When each play happened, as well as the corpus knows."""

from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from segue.core.arrays import Floats, row_numbers
from segue.core.errors import InputError
from segue.corpus.corpus import Corpus

DAY = 86_400e6
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Timeline(NamedTuple):
    """In microseconds since 1970, or in the corpus's own numbers. The undated are infinite."""

    moments: Floats
    """Of each play."""
    starts: Floats
    """Of each playlist."""
    numbered: bool
    """Whether the dates are plain numbers, such as years."""

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        """A play with no time has that of the next one, the one before, or else its playlist."""
        owners = row_numbers(corpus.offsets)
        dates = corpus.playlists.get_column("date", default=pl.Series([None] * len(corpus)))
        moments, numbered = _numbers(dates).gather(owners), dates.dtype.is_numeric()
        if corpus.times is not None:
            near = pl.col("time").backward_fill().forward_fill().over("playlist")
            times = pl.DataFrame({"playlist": owners, "time": _numbers(corpus.times)}).select(near)
            alike = numbered == corpus.times.dtype.is_numeric()
            moments = times["time"].fill_null(moments) if alike else times["time"]
            numbered = corpus.times.dtype.is_numeric()
        if moments.is_null().all():
            raise InputError("a split by time needs a date for the playlists, and these have none")
        values, starts = moments.fill_null(np.inf).to_numpy(), np.full(len(corpus), np.inf)
        np.minimum.at(starts, owners, values)
        return cls(values, starts, numbered)

    def first_days(self) -> Floats:
        return self.starts if self.numbered else self.starts // DAY

    def moment_of(self, cut: str | date) -> float:
        """A date or time with no zone is in UTC."""
        try:
            if self.numbered:
                return float(str(cut))
            moment = datetime.fromisoformat(str(cut))
        except ValueError:
            example = "a number, as the dates are" if self.numbered else "2024-01-31"
            raise InputError(f"cannot read {cut!r} as a cut; write it as {example}") from None
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1e6

    def written(self, moment: float) -> str:
        """As `moment_of` reads it."""
        if self.numbered:
            return np.format_float_positional(moment, trim="-")
        return (EPOCH + timedelta(microseconds=moment)).isoformat()


def _numbers(dates: pl.Series) -> pl.Series:
    if dates.dtype.is_numeric():
        return dates.cast(pl.Float64).fill_nan(None)
    return (dates if dates.dtype.is_temporal() else _parsed(dates)).dt.epoch().cast(pl.Float64)


def _parsed(dates: pl.Series) -> pl.Series:
    """The day of an ISO date. A guess between day and month could put the future in training."""
    written = dates.cast(pl.String).str.strip_chars().replace("", None)
    parsed = written.str.head(10).str.to_date("%Y-%m-%d", strict=False)
    wrong = written.filter(parsed.is_null() | ~written.str.contains(r"^\d{4}")).drop_nulls()
    if len(wrong):
        raise InputError(f"cannot read {wrong[0]!r} as a date; write it as 2024-01-31")
    return parsed
