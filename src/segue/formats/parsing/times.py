"""Times and dates, however a file spells them."""

import re
from typing import NamedTuple

import polars as pl

from segue.core.errors import InputError
from segue.corpus.columns import epoch_times
from segue.formats.parsing import clocks
from segue.formats.parsing.days import DAY_FIRST, MONTH_FIRST, ORDERS, YEAR_FIRST, read_days

UTC = pl.Datetime("us", "UTC")

_THOUSANDS = r"[,.\s'’]"
_GROUPED = rf"^\d{{1,3}}(?:{_THOUSANDS}\d{{3}}){{3,}}$"
_COMPACT = r"^((?:19|20)\d\d[01]\d[0-3]\d)[T _-]?([0-2]\d)([0-5]\d)([0-5]\d)?(Z?)$"
_ISO = {
    "%Y-%m-%dT%H:%M:%SZ": r":\d\dZ$",
    "%Y-%m-%dT%H:%M:%S%.f%#z": r"T.*[Zz+-]",
    "%Y-%m-%dT%H:%M:%S%.f": "T",
    "%Y-%m-%d %H:%M:%S%.f": r"\d{4}-",
}
"""The quick patterns that most files have. Each is tried only where its mark is found."""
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
    """`zone` is that of local times. With `wall`, epoch numbers hold local times too.

    `pattern` is one for strftime, or just one of `ORDERS`.
    """
    found = _Found(texts.str.strip_chars())
    if pattern and pattern not in ORDERS:
        found.add(_strptime(found.left, pattern), local="z" not in pattern)
    for iso, mark in _ISO.items():
        if found.left.str.contains(mark).any():
            found.add(_strptime(found.left, iso), local=not iso.endswith(("Z", "z")))
    if found.left.null_count() < len(texts):
        _add_numbers(found, wall)
    if found.left.null_count() < len(texts):
        local, offsets = _spelled(found.left, zone, _order_of(pattern))
        found.add(local - offsets, local=False)
        found.add(local, local=True)
    utc = found.utc.dt.replace_time_zone("UTC").fill_null(_from_zone(found.local, zone or "UTC"))
    return Times(utc.alias(texts.name), zone is None and found.local.is_not_null().any())


class _Found:
    """The times that are read so far, and the texts that are left."""

    def __init__(self, texts: pl.Series) -> None:
        self.left = texts
        self.utc = self.local = pl.Series(dtype=pl.Datetime("us")).extend_constant(None, len(texts))

    def add(self, times: pl.Series, *, local: bool) -> None:
        if times.null_count() == len(times):
            return
        times = times.set(self.left.is_null(), None)
        if local:
            self.local = self.local.fill_null(times)
        else:
            self.utc = self.utc.fill_null(times)
        self.left = self.left.set(times.is_not_null(), None)


def _add_numbers(found: _Found, wall: bool) -> None:
    found.left = clocks.plain(found.left)
    if found.left.str.contains(_COMPACT).any():  # 202403132000 would be an epoch of 1976.
        spaced = found.left.str.replace(_COMPACT, "$1 $2:$3:$4$5")
        found.left = spaced.str.replace(r":(Z?)$", "$1")
    if (numbers := _numbers(found.left)).null_count() < len(numbers):
        found.add(epoch_times(numbers), local=wall)
        found.add(_spreadsheet_days(numbers), local=True)


def _numbers(texts: pl.Series) -> pl.Series:
    """Only groups of three are thousands. Other digits with separators are days and clocks."""
    plain = texts.cast(pl.Float64, strict=False)
    if plain.null_count() == texts.null_count() or texts.head(100).str.contains("[-:/]").all():
        return plain
    text = pl.lit(texts)
    number = (
        pl.when(text.str.contains(_GROUPED))
        .then(text.str.replace_all(_THOUSANDS, ""))
        .otherwise(text.str.replace(",", ".", literal=True))
    )
    return pl.select(number.cast(pl.Float64, strict=False)).to_series()


def _spelled(texts: pl.Series, zone: str | None, order: str | None) -> tuple[pl.Series, pl.Series]:
    """Each time as a clock showed it, and that clock's offset from UTC where it is named."""
    day, clock = clocks.split(texts)
    midnight = pl.lit(read_days(day, order)).cast(pl.Datetime("us"))
    seconds = pl.when(pl.col("clock").is_null()).then(0).otherwise("seconds")
    times = clocks.read_clocks(clock, zone).select(
        local=midnight + _span(seconds), offset=_span(pl.col("offset"))
    )
    return times["local"], times["offset"]


def _span(seconds: pl.Expr) -> pl.Expr:
    return (seconds * 1e6).round().cast(pl.Int64).cast(pl.Duration("us"))


def _order_of(pattern: str | None) -> str | None:
    """A pattern still shows the order of the days that it does not fit in full."""
    if pattern is None or pattern in ORDERS:
        return pattern
    first = re.search("%-?([dmy])", pattern)
    orders = {"d": DAY_FIRST, "m": MONTH_FIRST, "y": YEAR_FIRST}
    return orders[first[1]] if first and not pattern.startswith("%Y") else None


def _spreadsheet_days(numbers: pl.Series) -> pl.Series:
    days = pl.lit(numbers) - _SPREADSHEET_EPOCH
    whole_seconds = pl.when(days.is_between(0, 40_000)).then(days * 86_400).round().cast(pl.Int64)
    return pl.select((whole_seconds * 1_000_000).cast(pl.Datetime("us"))).to_series()


def _strptime(texts: pl.Series, pattern: str) -> pl.Series:
    try:
        times = texts.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)
    except pl.exceptions.PolarsError:
        raise InputError(f"{pattern!r} is not a pattern for dates, such as %d/%m/%Y") from None
    times = times.dt.replace_time_zone(None)
    # "%Y" also takes the 17 of "17-03-21", which is no such year.
    return times.set(~times.dt.year().is_between(1000, 9000), None)


def _from_zone(local: pl.Series, zone: str) -> pl.Series:
    def place(times: pl.Series) -> pl.Series:
        return times.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")

    # A clock that nobody put forward shows times in the hour that daylight saving leaves out.
    placed = place(local)
    if placed.null_count() > local.null_count():
        placed = placed.fill_null(place(local.dt.offset_by("1h")))
    return placed.dt.convert_time_zone("UTC")
