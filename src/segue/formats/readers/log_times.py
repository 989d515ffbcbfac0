"""Logs keep the day and the clock apart, give the day only once, or give none."""

import polars as pl

from segue.core.errors import InputError
from segue.formats.entries import HEADING
from segue.formats.options import ReadOptions
from segue.formats.parsing import clocks, fields
from segue.formats.parsing.times import parse_times

_HOUR = 3600
_LONGEST_STEP = 3 * _HOUR
"""Between two rows of one show. Past it, clocks alone do not tell which play came first."""
_DOTTED_DAY = r"^\d\d?\.(?:0\d|1[0-2])\.\d\d$"
_LENGTH = r"^(?:0?0:)?\d\d?:\d\d(?:\.\d+)?$"


def with_time(rows: pl.DataFrame, options: ReadOptions, *, may_be_length: bool) -> pl.DataFrame:
    """`time` whole where the day is known, and a `position` where only clocks give the order."""
    if "time" in rows and "date" in rows:
        rows = rows.with_columns(_as_clocks(rows["time"]))
    if "time" in rows and _has_clocks(rows):
        rows = rows.with_columns(fields.trimmed(pl.col("^(time|date|artist)$")))
        if may_be_length and _are_lengths(rows):
            is_sure = _scattered(rows["time"]) and "duration" not in rows
            rows = rows.rename({"time": "duration"}) if is_sure else rows.drop("time")
        else:
            rows = _joined(_with_order(_with_days(rows, options)))
    if "date" in rows and not {"time", "playlist"} & set(rows.columns):
        rows = rows.rename({"date": "time"})
    return rows


def _as_clocks(times: pl.Series) -> pl.Series:
    """A spreadsheet keeps a time of day as a fraction of one."""
    if not times.drop_nulls().head(100).str.contains(r"^0(?:[.,]\d+)?$").all():
        return times
    seconds = (fields.number(pl.lit(times)) * 24 * _HOUR).round().cast(pl.Int64, strict=False)
    clock = pl.from_epoch(seconds % (24 * _HOUR)).dt.strftime("%H:%M:%S")
    return pl.select(clock.alias(times.name)).to_series()


def _has_clocks(rows: pl.DataFrame) -> bool:
    sample = rows["time"].drop_nulls().head(100)
    are_days = "date" not in rows and sample.str.contains(_DOTTED_DAY).all()
    return bool(clocks.are_clocks(sample).any()) and not are_days


def _are_lengths(rows: pl.DataFrame) -> bool:
    """Players call a track's length its "Time", and 3:45 may be either."""
    texts = rows["time"].drop_nulls()
    if "duration" in rows or not texts.str.contains(_LENGTH).all():
        return False
    seconds = pl.select(fields.seconds(pl.lit(texts))).to_series()
    are_short = (seconds < 600).sum() > len(seconds) / 2
    if "date" in rows:
        return are_short and _scattered(texts)
    # As clocks, the seconds would be minutes, and one play follows another within a few.
    gaps = seconds.sort().diff().drop_nulls()
    return are_short or (gaps > 15).sum() > len(gaps) / 2


def _scattered(texts: pl.Series) -> bool:
    """Whether they fall about as often as they rise, as lengths do and a log's clocks do not."""
    steps = pl.select(fields.seconds(pl.lit(texts))).to_series().drop_nulls().diff().drop_nulls()
    return len(steps) >= 4 and 4 * min((steps < 0).sum(), (steps > 0).sum()) >= len(steps)


def _with_days(rows: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
    """`time` as clocks alone, with the `date` of each where any row above gives one."""
    alone = clocks.are_clocks(rows["time"])
    if "date" in rows:
        dates = rows["date"].unique()
        days, _ = clocks.split(clocks.plain(dates))  # Spreadsheets add a midnight.
        day = rows["date"].replace_strict(dates, days, return_dtype=pl.String)
    elif alone.all():
        return rows
    else:
        day = pl.Series(dtype=pl.String).extend_constant(None, rows.height)
    if not alone.all():
        own_day, clock = clocks.split(clocks.plain(rows["time"]).set(alone, None))
        day = own_day.set(clock.is_null(), None).fill_null(day)
        rows = rows.with_columns(time=clock.fill_null(rows["time"]))
        heads = clock.is_not_null() & rows.get_column("artist", default=day).is_null()
        if heads.any() and "title" in rows and "playlist" not in rows:
            return _in_sessions(rows, heads, day.forward_fill(), options)
    return rows.with_columns(date=day.forward_fill())


def _in_sessions(
    rows: pl.DataFrame, heads: pl.Series, day: pl.Series, options: ReadOptions
) -> pl.DataFrame:
    """DJ programs open a set with a row that has its name and its day, and no artist."""
    name = pl.when(heads).then("title").forward_fill()
    rows = rows.with_columns(
        playlist=name,
        group=heads.cum_sum().cast(pl.String),
        skip=pl.when(heads).then(pl.lit(HEADING)),
    )
    try:
        parse_times(day.unique(), pattern=options.date_format)
    except InputError:
        return rows  # The set's order does not hang on whether 03/04 is in March.
    return rows.with_columns(date=day)


def _with_order(rows: pl.DataFrame) -> pl.DataFrame:
    """A show may run past midnight under one date, and its clock may have only twelve hours."""
    if "position" in rows or ("date" in rows and "playlist" not in rows):
        return rows
    seconds = clocks.read_clocks(clocks.plain(rows["time"]))["seconds"]
    dial = (12 if seconds.is_between(_HOUR, 13 * _HOUR, "left").all() else 24) * _HOUR
    show = rows.get_column("group", default=rows.get_column("playlist", default=None))
    written = pl.col("seconds").forward_fill().diff().fill_null(0).over("show")
    steps = pl.DataFrame({"seconds": seconds}).with_columns(
        show=pl.lit(show), date=pl.lit(rows.get_column("date", default=None), pl.String)
    )
    steps = steps.with_columns(written=written, step=(written + dial / 2) % dial - dial / 2)
    step = pl.col("step")
    is_one_run = (step.abs().max() <= _LONGEST_STEP) & (pl.col("date").n_unique() == 1)
    is_needed = (step != pl.col("written")).any() if "date" in rows else (step < 0).any()
    place = pl.when(is_one_run & is_needed).then(step.cum_sum().rank("ordinal")).over("show")
    position = steps.select(place.cast(pl.String)).to_series()
    return rows.with_columns(position=position) if position.is_not_null().any() else rows


def _joined(rows: pl.DataFrame) -> pl.DataFrame:
    if "date" not in rows:
        return rows.drop("time")
    day = pl.col("date").str.strip_chars(" ,T")
    timed = rows.with_columns(time=day + " " + pl.col("time"))
    # A playlist keeps its date even if no row of it has a clock.
    return timed if "playlist" in rows and timed["time"].has_nulls() else timed.drop("date")
