"""The entries of one file, in file order: what every format is read into.

A reader gives a frame of text with `line`, any track and playlist columns of `Reading`, and:

- `group`, which tells apart playlists of the same name, and `position`;
- `kind`: played, skipped, liked or banned for an event, catalogued for a track of a collection,
  null for a playlist entry; `subject`, if it is not a track; `seconds` heard;
- `time`, the file's own stamp, and `started`, where that is not when a play began;
- `skip`, why a row is no music, and `omit`, why it is converted but not imported;
- a user's own columns, each behind `EXTRA` so that none is taken for one of these.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from segue.catalog.linking import isrc
from segue.core.arrays import offsets_of, row_numbers
from segue.core.errors import InputError
from segue.formats.options import ReadOptions
from segue.formats.parsing import fields
from segue.formats.parsing.records import text_column
from segue.formats.parsing.times import UTC, parse_times
from segue.formats.reading import Skip

EXTRA = "+"
NO_TITLE = "no title"
HEADING = "a heading or a total"
PRIVATE = "private listening"
SHORTEST_PLAY = 30
"""Seconds. Less counts as a skip, as it does for the streaming services."""

_MUST_BE_READ = ("position", "weight")
_SHOWN = ("artist", "title", "album", "time")

Fields = Mapping[str, str | pl.Expr]
"""How a format gives each column: the name of one of its fields, or an expression over them."""


def _positive(value: pl.Expr) -> pl.Expr:
    return pl.when(value > 0).then(value)


_TYPES: dict[str, Callable[[pl.Expr], pl.Expr]] = {
    "position": fields.whole,
    "weight": lambda text: _positive(fields.number(text)),
    "duration": fields.length,
    "seconds": lambda text: fields.seconds(text).clip(0),
    "year": fields.year,
    "disc_number": fields.ordinal,
    "track_number": fields.ordinal,
    "isrc": isrc,
    "mbid": fields.mbid,
    # Ids are kept as given, and a path must keep the form that its file system uses.
    **dict.fromkeys(["line", "track_id", "location", "time", "started", "date"], lambda kept: kept),
}


@dataclass
class Entries:
    format: str
    rows: pl.DataFrame
    """Text when a reader makes it; values once `tidy` has."""
    skipped: list[Skip] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unit: str = "line"
    """What the column `line` counts: lines, or entries in a format that has none."""
    in_utc: bool = True
    """Whether the format's times are UTC where they name no zone."""
    wall_clock: bool = False
    """Whether even epoch numbers hold a local clock's time."""
    settle: Callable[[pl.DataFrame], pl.DataFrame] | None = None
    """Turns the rows as written into the plays that they stand for, before an import."""
    members: pl.DataFrame | None = None
    """For a collection with playlists: `playlist`, `group`, and the `line` of each one's track."""
    guessed: bool = False
    """Whether a table's columns were told by their places, or by other words than Segue's."""
    unused: list[str] = field(default_factory=list)
    """The headers of a table's columns that have no meaning to Segue."""


class Listed(NamedTuple):
    """The entries of a plain list of tracks, not yet in a frame. People keep thousands of these."""

    format: str
    lines: list[int]
    columns: dict[str, list[Any]]
    notes: list[str]


def field_names(fields: Fields) -> list[str]:
    """The fields of a file that a mapping reads."""
    roots = ([f] if isinstance(f, str) else f.meta.root_names() for f in fields.values())
    return list(dict.fromkeys(name for names in roots for name in names))


def mapped(records: pl.DataFrame, fields: Fields) -> pl.DataFrame:
    """The columns of entries, from a file's own. A field that the file lacks is null."""
    absent = (pl.lit(None, pl.String).alias(n) for n in field_names(fields) if n not in records)
    return records.lazy().with_columns(absent).select("line", **fields).collect()


def tidy(entries: Entries, options: ReadOptions) -> Entries:
    """Give each column its type, and set aside the rows that are no music."""
    text = entries.rows
    rows = typed(text)
    if "skip" in rows:
        entries.skipped += skips(rows, "skip", entries.unit)
        kept = rows["skip"].is_null()
        text, rows = text.filter(kept), rows.filter(kept).drop("skip")
    rows = _with_times(rows, entries, options)
    for column in ("position", "weight", "date", "time", "duration"):
        if column in rows and rows[column].null_count() > text[column].null_count():
            _report_unreadable(entries, _unreadable(text, rows[column]), column)
    if "group" in rows:
        rows = with_distinct_names(rows)
    entries.rows = rows
    _report_columns(entries)
    return entries


def tidy_together(lists: Sequence[Listed]) -> list[Entries]:
    """As `tidy` of each. A query costs as much for one short list as for hundreds."""
    alike: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for number, listed in enumerate(lists):
        alike[tuple(listed.columns)].append(number)
    tidied: dict[int, Entries] = {}
    for numbers in alike.values():
        tidied.update(zip(numbers, _tidy_alike([lists[n] for n in numbers]), strict=True))
    return [tidied[number] for number in range(len(lists))]


def _tidy_alike(lists: list[Listed]) -> list[Entries]:
    columns = {
        name: text_column(list(chain.from_iterable(listed.columns[name] for listed in lists)))
        for name in lists[0].columns
    }
    lines = pl.Series(list(chain.from_iterable(listed.lines for listed in lists)), dtype=pl.Int64)
    text = pl.DataFrame({"line": lines, **columns})
    rows = typed(text)
    offsets = offsets_of(np.array([len(listed.lines) for listed in lists]))
    tidied = [
        Entries(listed.format, rows.slice(start, len(listed.lines)), notes=listed.notes)
        for listed, start in zip(lists, offsets.tolist(), strict=False)
    ]
    if "duration" in rows:
        bad = _unreadable(text.with_columns(list=row_numbers(offsets)), rows["duration"])
        for (number,), its in bad.partition_by("list", as_dict=True).items():
            _report_unreadable(tidied[number], its, "duration")
    return tidied


def typed(text: pl.DataFrame) -> pl.DataFrame:
    trim, convert = _conversions(tuple(text.columns))
    return text.select(trim).select(convert)


@lru_cache(maxsize=64)
def _conversions(columns: tuple[str, ...]) -> tuple[list[pl.Expr], list[pl.Expr]]:
    """Kept, because for a small file building them takes as long as running them."""
    places = {column: pl.nth(i) for i, column in enumerate(columns)}
    trim = [at if c == "line" else fields.trimmed(at) for c, at in places.items()]
    return trim, [_TYPES.get(c, fields.composed)(at).alias(c) for c, at in places.items()]


def skips(rows: pl.DataFrame, column: str, unit: str = "line") -> list[Skip]:
    """A count of the rows by the reason that `column` gives for them."""
    if rows[column].null_count() == rows.height:
        return []
    reasons = rows.select(column, "line").drop_nulls(column).group_by(column, maintain_order=True)
    counts = reasons.agg(pl.col("line").min(), pl.len())
    return [Skip(reason, line, count, unit) for reason, line, count in counts.iter_rows()]


def with_distinct_names(rows: pl.DataFrame) -> pl.DataFrame:
    """A second playlist called "Mix" becomes "Mix (2)"."""
    names: dict[object, str] = {}
    taken: set[str] = set()
    copies: dict[str, int] = {}
    for group, given in (
        rows.select("group", "playlist").unique("group", maintain_order=True).rows()
    ):
        name = stem = given or "Untitled"
        while name in taken:
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem} ({copies[stem]})"
        taken.add(name)
        names[group] = name
    playlist = pl.col("group").replace_strict(names, return_dtype=pl.String)
    return rows.with_columns(playlist=playlist if names else "playlist").drop("group")


def _with_times(rows: pl.DataFrame, entries: Entries, options: ReadOptions) -> pl.DataFrame:
    zone = "UTC" if entries.in_utc else options.timezone
    for column in ("time", "started", "date"):
        if column not in rows:
            continue
        if rows[column].null_count() == rows.height:
            rows = rows.with_columns(
                pl.lit(None, pl.Date if column == "date" else UTC).alias(column)
            )
        elif column == "date":
            distinct = rows[column].unique(maintain_order=True)  # Every play repeats its list's.
            days = parse_times(distinct, pattern=options.date_format).utc.dt.date()
            rows = rows.with_columns(rows[column].replace_strict(distinct, days))
        else:
            times = parse_times(
                rows[column], zone=zone, pattern=options.date_format, wall=entries.wall_clock
            )
            rows = rows.with_columns(times.utc)
            if times.assumed_utc and column == "time":
                entries.notes.append("its times name no zone and are read as UTC; see --timezone")
    return rows


def _unreadable(text: pl.DataFrame, parsed: pl.Series) -> pl.DataFrame:
    """The rows whose text gave no value."""
    bad = text.filter(parsed.is_null()).filter(fields.trimmed(pl.col(parsed.name)).is_not_null())
    # Exporters write zero, -1 and the year 1 for "unknown".
    has_content = ~pl.col(parsed.name).str.contains(r"^\s*(?:-1|[0:.]*|0001-.*)\s*$")
    return bad if parsed.name in _MUST_BE_READ else bad.filter(has_content)


def _report_unreadable(entries: Entries, bad: pl.DataFrame, column: str) -> None:
    if bad.is_empty():
        return
    line, value = bad["line"][0], bad[column][0][:40]
    example = f"{entries.unit} {line}: cannot read {value!r} as a {column}"
    if column in _MUST_BE_READ:
        raise InputError(example)
    entries.notes.append(f"{example}; left {bad.height:,} such empty")


def _report_columns(entries: Entries) -> None:
    """Say enough for a person to see that a column was mistaken, or missed."""
    rows = entries.rows
    if rows.is_empty() or not (entries.guessed or entries.unused):
        return
    filled = [c for c in _SHOWN if c in rows and rows[c].null_count() < rows.height]
    if entries.guessed and filled:
        row = (
            rows.head(100).sort(pl.col(filled[0]).is_null(), maintain_order=True).row(0, named=True)
        )
        cells = ", ".join(f"{c} {_shown(row[c])}" for c in filled if row[c] is not None)
        entries.notes.append(f"{entries.unit} {row['line']} was read as {cells}")
    if entries.unused and "title" in filled and "artist" not in filled and "omit" not in rows:
        entries.notes.append(
            f"its titles have no artist; if one of {', '.join(map(repr, entries.unused)):.200} "
            "holds it, give --column artist=NAME"
        )


def _shown(value: object) -> str:
    return f"{value:%Y-%m-%d %H:%M} UTC" if isinstance(value, datetime) else repr(str(value)[:60])
