"""Times and dates, however a file spells them."""

from typing import NamedTuple

import polars as pl

from segue.core.errors import InputError
from segue.corpus.columns import epoch_times
from segue.formats.parsing import fields

UTC = pl.Datetime("us", "UTC")

_CLOCKS = [" %H:%M:%S%.f", " %H:%M", " %I:%M:%S %p", " %I:%M %p", ""]
_ZONED = ["%Y-%m-%d %H:%M:%S%.f%#z", "%Y-%m-%d %H:%M%#z", "%a %d %b %Y %H:%M:%S%#z"]
_DAYS = ["%Y-%m-%d", "%d %B %Y", "%B %d %Y", "%d-%B-%Y", "%d-%B-%y", "%Y%m%d"]
_DAY_FIRST = ["%d-%m-%Y", "%d-%m-%y"]
_MONTH_FIRST = ["%m-%d-%Y", "%m-%d-%y"]
_SPREADSHEET_EPOCH = 25_569
"""The day number that spreadsheets give to 1970-01-01."""


class Times(NamedTuple):
    utc: pl.Series
    """Null where the text is no time."""
    assumed_utc: bool
    """Whether some were clock times in no stated zone."""


def parse_times(
    texts: pl.Series, *, zone: str | None = None, pattern: str | None = None, wall: bool = False
) -> Times:
    """`zone` is that of clock times. With `wall`, epoch numbers hold clock times too."""
    moments = pl.Series([None], dtype=pl.Datetime("us")).new_from_index(0, len(texts))
    clocks = moments
    if pattern:
        given = _strptime(texts.str.strip_chars(), pattern)
        moments, clocks = (given, clocks) if "z" in pattern else (moments, given)
    numbers = _numbers(texts)
    if wall:
        clocks = clocks.fill_null(epoch_times(numbers))
    else:
        moments = moments.fill_null(epoch_times(numbers))

    if (left := _unread(texts, moments, clocks)).is_not_null().any():
        left = _respell(left)
        moments = moments.fill_null(_any_of(left, _ZONED))
        clocks = clocks.fill_null(_any_of(_unread(left, moments), _with_clocks(_DAYS)))
        clocks = clocks.fill_null(_spreadsheet_days(numbers))
        clocks = clocks.fill_null(_numeric_dates(_unread(left, moments, clocks), texts))
    utc = moments.dt.replace_time_zone("UTC").fill_null(_from_zone(clocks, zone or "UTC"))
    return Times(utc.alias(texts.name), zone is None and clocks.is_not_null().any())


def _numbers(texts: pl.Series) -> pl.Series:
    plain = texts.cast(pl.Float64, strict=False)
    if plain.null_count() == texts.null_count() or texts.head(100).str.contains("[-:/]").all():
        return plain
    return pl.select(fields.number(pl.lit(texts))).to_series()


def _unread(texts: pl.Series, *read: pl.Series) -> pl.Series:
    return pl.select(pl.when(pl.lit(times).is_null() for times in read).then(texts)).to_series()


def _spreadsheet_days(numbers: pl.Series) -> pl.Series:
    days = pl.lit(numbers) - _SPREADSHEET_EPOCH
    whole_seconds = pl.when(days.is_between(0, 40_000)).then(days * 86_400).round().cast(pl.Int64)
    return pl.select((whole_seconds * 1_000_000).cast(pl.Datetime("us"))).to_series()


def _respell(texts: pl.Series) -> pl.Series:
    """One punctuation for all, so that few patterns cover many spellings."""
    return (
        texts.str.strip_chars()
        .str.replace(r"^(\d+)[/.] ?(\d+)[/.] ?(\d+)", "$1-$2-$3")
        .str.replace(r"(\d)T(\d)", "$1 $2")
        .str.replace_all(r",\s*|\s{2,}|[\u00a0\u202f]", " ")
        .str.replace(r" ?(?:Z|UTC|GMT)$", "+00:00")
        .str.replace(r" ([+-]\d\d:?\d\d)$", "$1")
    )


def _with_clocks(days: list[str]) -> list[str]:
    return [day + clock for day in days for clock in _CLOCKS]


def _strptime(texts: pl.Series, pattern: str) -> pl.Series:
    try:
        times = texts.str.to_datetime(pattern, time_unit="us", strict=False)
    except pl.exceptions.PolarsError:
        raise InputError(f"{pattern!r} is not a pattern for dates, such as %d/%m/%Y") from None
    times = times.dt.replace_time_zone(None)
    # "%Y" also takes the 17 of "17-03-21", which is left to the patterns for short years.
    return times.set(~times.dt.year().is_between(1000, 9000), None)


def _any_of(texts: pl.Series, patterns: list[str]) -> pl.Series:
    """Each text by the first pattern that fits. Only those still unread meet the next one."""
    times = pl.Series([None], dtype=pl.Datetime("us")).new_from_index(0, len(texts))
    left = texts.is_not_null().arg_true()
    for pattern in patterns:
        if left.is_empty():
            break
        found = _strptime(texts.gather(left), pattern)
        if found.is_not_null().any():
            times.scatter(left, found)
            left = left.filter(found.is_null())
    return times


def _numeric_dates(texts: pl.Series, as_written: pl.Series) -> pl.Series:
    """Day first or month first, whichever the column as a whole shows."""
    by_day = _any_of(texts, _with_clocks(_DAY_FIRST))
    by_month = _any_of(texts, _with_clocks(_MONTH_FIRST))
    day_shown = (by_day.is_not_null() & by_month.is_null()).any()
    month_shown = (by_month.is_not_null() & by_day.is_null()).any()
    differ = (by_day != by_month).arg_true()
    if day_shown == month_shown and len(differ):
        example = as_written[differ[0]]
        if day_shown or "." not in example[:3]:  # Nobody puts the month first with dots.
            raise InputError(
                f"in {example!r} either the day or the month may come first; "
                "say which with --date-format, such as '%d/%m/%Y %H:%M'"
            )
    return by_month.fill_null(by_day) if month_shown else by_day


def _from_zone(clocks: pl.Series, zone: str) -> pl.Series:
    def place(times: pl.Series) -> pl.Series:
        return times.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")

    # A clock that nobody put forward shows times in the hour that daylight saving leaves out.
    placed = place(clocks)
    if placed.null_count() > clocks.null_count():
        placed = placed.fill_null(place(clocks.dt.offset_by("1h")))
    return placed.dt.convert_time_zone("UTC")
