"""A user's own table, one row per play, whatever it is stored in."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from segue.catalog.values import SEPARATOR, SEVERAL
from segue.core.errors import InputError
from segue.corpus.columns import HEADERS, column_of, field_key, find_columns, which_column
from segue.corpus.header_words import in_english
from segue.formats.entries import EXTRA, PRIVATE, Entries
from segue.formats.options import ReadOptions
from segue.formats.parsing import fields
from segue.formats.parsing.labels import FORMULA_START
from segue.formats.readers import log_times, related
from segue.formats.readers.non_tracks import with_skips

FORMAT = "table"

_KINDS = ["played", "skipped", "liked", "banned", "catalogued"]
_EVENT_COLUMNS = ("kind", "subject", "started", "seconds", "private")
_SHOWN = {"artist", "title", "time"}


def likeness(cells: Sequence[str], options: ReadOptions) -> tuple[bool, int]:
    """How much a row looks like a header. A title row may use one of the words, too."""
    return names_tracks(cells, options), len(_columns_in(cells, options))


def names_tracks(header: Sequence[str], options: ReadOptions) -> bool:
    found = _columns_in(header, options)
    return {"artist", "related"} <= found if options.related else _names_tracks(found)


def _names_tracks(found: set[str]) -> bool:
    return {"artist", "title"} <= found or "track_id" in found or {"playlist", "location"} <= found


def resembles(header: Sequence[str], options: ReadOptions) -> bool:
    """Whether a header that names no tracks was still meant to."""
    usual = {field_key(cell) for cell in header} & {"playlist", "artist", "title"}
    return len(usual) > 1 or is_named(header, options) or options.related


def is_named(header: Sequence[str], options: ReadOptions) -> bool:
    """Whether the user's `columns` speak of this table, and not of another in the same import."""
    return bool(set(map(field_key, header)) & set(map(field_key, options.columns.values())))


def agrees(header: Sequence[str], layout: Sequence[str]) -> bool:
    """Whether a header has the artist and title where a format without one has them."""
    ours, theirs = map(column_of, header), map(column_of, layout)
    return {"artist", "title"} <= {a for a, b in zip(ours, theirs, strict=False) if a == b}


def read_frame(frame: pl.DataFrame, options: ReadOptions) -> Entries:
    """A table whose cells have types, as in Parquet."""
    texts = {name: _as_text(column) for name, column in frame.to_dict().items()}
    kept = {name: text for name, text in texts.items() if text is not None}
    cells = pl.DataFrame({str(i): text for i, text in enumerate(kept.values())})
    lines = pl.int_range(1, frame.height + 1, eager=True)
    return replace(read_own(cells, list(kept), lines, options, guarded=False), unit="row")


def read_own(
    cells: pl.DataFrame,
    header: Sequence[str],
    lines: pl.Series,
    options: ReadOptions,
    *,
    guarded: bool = True,
) -> Entries:
    """`cells` is text, a column for each name in `header`."""
    if options.related:
        return related.read_pairs(cells, header, lines, options)
    chosen = _choose(header, options)
    is_timed = options.history and {"time", "playlist"} <= chosen.keys()
    if is_timed and field_key(header[chosen["playlist"]]).startswith("session"):
        del chosen["playlist"]  # A listener's sessions are their history, not playlists to share.
    if guarded:
        marked = (column for column in cells if column.str.starts_with("'").any())
        cells = cells.with_columns(c.str.replace(f"^'({FORMULA_START})", "$1") for c in marked)
    columns = {name: cells.to_series(i) for name, i in chosen.items()}
    for i, cell in enumerate(header):
        if (name := cell.strip().lower()) and i not in chosen.values() and name not in chosen:
            columns.setdefault(EXTRA + name, cells.to_series(i))
    # A plain "Time" is a length to players, and a clock to logs.
    is_vague = (
        "time" in chosen and _is_vague(header[chosen["time"]]) and "time" not in options.columns
    )
    rows = _with_events(pl.DataFrame({"line": lines, **columns}))
    if "duration_ms" in rows:
        length = fields.milliseconds(pl.col("duration_ms"))
        rows = rows if "duration" in rows else rows.with_columns(duration=length)
        rows = rows.drop("duration_ms")
    return Entries(
        FORMAT,
        with_skips(log_times.with_time(rows, options, may_be_length=is_vague)),
        in_utc=False,
        guessed=any(_is_guess(c, header[chosen[c]], options) for c in _SHOWN & chosen.keys()),
        unused=[cell for i, cell in enumerate(header) if cell and i not in chosen.values()],
    )


def _is_vague(header: str) -> bool:
    return in_english(field_key(header)) == "time"


def _is_guess(column: str, header: str, options: ReadOptions) -> bool:
    return field_key(header) != column and column not in options.columns


def _columns_in(cells: Sequence[str], options: ReadOptions) -> set[str]:
    if options.related:
        return set(related.places_in(cells, options))
    keys = {field_key(cell) for cell in cells}
    given = {column for column, header in options.columns.items() if field_key(header) in keys}
    return given | {column for column in map(column_of, cells) if column}


def _choose(header: Sequence[str], options: ReadOptions) -> dict[str, int]:
    """The place in the header of each column that Segue knows."""
    keys = [field_key(cell) for cell in header]
    has = "it has " + (", ".join(repr(cell[:40]) for cell in header[:30] if cell) or "none")
    chosen: dict[str, int] = {}
    meant = is_named(header, options) or not names_tracks(header, options)
    for column, wanted in options.columns.items() if meant else ():
        if column not in HEADERS:
            raise InputError(f"--column takes one of {', '.join(HEADERS)}, not {column!r}")
        if field_key(wanted) not in keys:
            raise InputError(f"no column {wanted!r}; {has}")
        chosen[column] = header.index(wanted) if wanted in header else keys.index(field_key(wanted))
    chosen = find_columns(header, chosen)
    if not _names_tracks(set(chosen)):
        missing = "artist" if "title" in chosen else "title"
        free = [cell for i, cell in enumerate(header) if i not in chosen.values()]
        raise InputError(
            f"no {missing} column, and no track_id; {has}. Name it with --column {missing}=NAME",
            question=which_column(missing, free, options.columns),
        )
    return chosen


def _with_events(rows: pl.DataFrame) -> pl.DataFrame:
    """Take back the columns that `convert` writes for a history."""
    if EXTRA + "kind" not in rows:
        return rows
    kinds = rows[EXTRA + "kind"].str.strip_chars().replace("", None).drop_nulls()
    if kinds.is_empty() or not kinds.is_in(_KINDS).all():
        return rows
    rows = rows.rename({EXTRA + name: name for name in _EVENT_COLUMNS}, strict=False)
    if "private" in rows:
        omit = fields.cases((fields.is_true(pl.col("private")), PRIVATE))
        rows = rows.with_columns(omit=omit).drop("private")
    return rows


def _as_text(column: pl.Series) -> pl.Series | None:
    """None for a column that has no text form."""
    if isinstance(column.dtype, pl.List) and column.dtype.inner == pl.String:
        return column.list.join(
            SEPARATOR if field_key(column.name).rstrip("s") in SEVERAL else ", "
        )
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object):
        return None
    if column.dtype == pl.Duration:
        column = column.dt.total_milliseconds() / 1000
    if column.dtype.is_float():
        # pandas stores whole numbers as floats when some are missing.
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String)
