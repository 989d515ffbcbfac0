"""Finds which table a text holds, and reads it."""

import re

import polars as pl

from segue.corpus.columns import field_key
from segue.formats.entries import Entries, mapped, skips
from segue.formats.options import ReadOptions
from segue.formats.parsing.delimited import Row, first_rows, read_cells
from segue.formats.parsing.fields import first
from segue.formats.parsing.text import with_line_feeds
from segue.formats.readers import user_table
from segue.formats.table_formats import TABLE_FORMATS, TableFormat

_PLAYLIST_KEYS = {"playlist", "playlistname"}
_SURPLUS = "more cells than the header has (a separator in a name needs quotes)"


def read_table(text: str, options: ReadOptions) -> Entries | None:
    """An export, else a user's own table, else None if no row looks like a header."""
    text = with_line_feeds(text)
    rows = list(first_rows(text))
    named = any(user_table.is_named(row.cells, options) for row in rows)
    if not named:
        for row in rows:
            keys = [field_key(cell) for cell in row.cells]
            for format in TABLE_FORMATS:
                if format.signature and set(format.signature.split()) <= set(keys):
                    return _read_export(text, format, row, keys, headed=True)

    header = max(rows, key=lambda row: user_table.likeness(row.cells, options), default=None)
    usable = header is not None and user_table.names_tracks(header.cells, options)
    if not named and (found := _by_layout(text, rows, header if usable else None)):
        return found
    if header is None or not (usable or user_table.resembles(header.cells, options)):
        return None
    cells = _below(header, read_cells(text, header, len(header.cells)))
    skipped = skips(cells.select("line", skip=pl.when("surplus").then(pl.lit(_SURPLUS))), "skip")
    cells = cells.filter(~pl.col("surplus"))
    entries = user_table.read_own(
        cells.drop("line", "surplus"), header.cells, cells["line"], options
    )
    entries.skipped += skipped
    return entries


def header_of(text: str) -> list[str]:
    """The row most like a header, to show in a message."""
    return max((row.cells for row in first_rows(with_line_feeds(text))), key=len, default=[])


def _by_layout(text: str, rows: list[Row], header: Row | None) -> Entries | None:
    """An export whose header is absent, translated or home-made."""
    for row in rows:
        for format in TABLE_FORMATS:
            if not format.layout or not re.match(format.pattern, "\t".join(row.cells)):
                continue
            layout = format.layout.split()
            if header and not user_table.agrees(header.cells, layout):
                continue
            # Above may stand titles, a header, or a track that was playing and so has no time.
            above = [r for r in rows if r.separator == row.separator and r.line < row.line]
            above = [r for r in above if sum(map(bool, r.cells)) >= len(layout) - 1]
            headers = [r for r in above if sum(map(bool, r.cells)) >= len(layout)]
            if headers and format.headless:
                continue
            start = headers[-1] if headers else above[0] if above else row
            layout += [""] * (len(start.cells) - len(layout))
            return _read_export(text, format, start, layout, headed=bool(headers))
    return None


def _read_export(
    text: str, format: TableFormat, start: Row, keys: list[str], *, headed: bool
) -> Entries:
    # A spreadsheet that saves such a file again adds the quotes that the exporter leaves out.
    quoted = format.quoted or start.separator != "\t" or start.text.startswith('"')
    cells = read_cells(text, start, len(keys), quoted=quoted)
    if headed:
        cells = _below(start, cells)
    if format.wall_clock:  # Rockbox repeats its "#" lines when logs are joined.
        is_comment = pl.col("0").str.contains("^#(?:AUDIOSCROBBLER/|TZ/|CLIENT/|ARTIST$)")
        cells = cells.filter(~is_comment.fill_null(False))
    columns = {key: str(i) for i, key in reversed(list(enumerate(keys)))}
    records = cells.select(**{k: v for k, v in columns.items() if k != "line"}, line="line")
    # People join the exports of several playlists, and add a column to tell them apart.
    joined = {"playlist": first("playlist", "playlistname")} if _PLAYLIST_KEYS & set(keys) else {}
    rows = mapped(records, {**joined, **format.fields})
    reasons = [pl.when(cells["surplus"]).then(pl.lit(_SURPLUS)), *({"skip"} & set(rows.columns))]
    wall_clock = format.wall_clock and "#TZ/UTC" not in text[: start.offset]
    return Entries(
        format.name,
        rows.with_columns(skip=pl.coalesce(reasons)),
        in_utc=not wall_clock,
        wall_clock=wall_clock,
        settle=format.settle,
    )


def _below(header: Row, cells: pl.DataFrame) -> pl.DataFrame:
    """Without the header, which files that were joined end to end repeat."""
    cells = cells.slice(1)
    named = [(str(i), cell) for i, cell in enumerate(header.cells) if cell][:4]
    same = (pl.col(i).str.strip_chars(" \t\ufeff") == cell for i, cell in named)
    return cells.filter(~pl.all_horizontal(same).fill_null(False))
