"""Finds which table a text holds, and reads it."""

import re
from collections import Counter
from dataclasses import replace

import polars as pl

from segue.core.errors import Choice
from segue.corpus.columns import COLUMN_OF, column_of, field_key, which_column
from segue.corpus.header_words import in_english
from segue.formats.entries import EXTRA, HEADING, Entries, field_names, mapped, skips
from segue.formats.options import ReadOptions
from segue.formats.parsing.delimited import Row, first_rows, read_cells, repeats, with_tabs
from segue.formats.parsing.fields import first
from segue.formats.parsing.joined import aligned
from segue.formats.parsing.labels import DASH, nearly_all, split_labels
from segue.formats.parsing.text import ForeignError, with_line_feeds
from segue.formats.readers import blocks, non_tracks, user_table
from segue.formats.table_formats import TABLE_FORMATS, TRANSLATED_EXPORTIFY, TableFormat

_PLAYLIST_KEYS = {"playlist", "playlistname"}
_JOINED_NAMES = {"artisttitle", "artisttrack", "artistsong", "streamtitle", "nowplaying"}
_SURPLUS = "more cells than the header has (a separator in a name needs quotes)"


def read_table(text: str, options: ReadOptions) -> Entries | None:
    """An export, else a user's own table, else None if no row looks like a header."""
    text = with_tabs(with_line_feeds(text))
    rows = list(first_rows(text))
    named = any(user_table.is_named(row.cells, options) for row in rows)
    named &= not _by_number(options)
    if not named and (found := _by_header(text, rows)):
        return found

    header = max(rows, key=lambda row: user_table.likeness(row.cells, options), default=None)
    usable = header is not None and user_table.names_tracks(header.cells, options)
    if not named and (found := _by_layout(text, rows, header if usable else None)):
        return found
    if header is None:
        return None
    if _by_number(options) and not usable:
        return _read_headless(text, _widest(rows), options)
    if not usable and (found := _with_joined_names(text, header, rows, options)):
        return found
    if not (usable or user_table.resembles(header.cells, options)):
        return None
    return _read_own(*blocks.read_below(text, header, rows), options)


def header_of(text: str) -> list[str]:
    """The row most like a header, to show in a message."""
    rows = list(first_rows(with_tabs(with_line_feeds(text))))
    return _widest(rows).cells if rows else []


def unknown_columns(cells: list[str]) -> ForeignError:
    """For a table whose first row has these cells, and may be a header or a track."""
    question = which_column("artist", cells, {})
    numbered = tuple(
        Choice(f"column {i}, which starts with the artist {cell[:40]!r}", {"artist": str(i)})
        for i, cell in enumerate(cells, 1)
    )
    by_number = "--column artist=1 --column title=2 or the like"
    if any(cell[:1].isdigit() for cell in cells):  # Headers are words.
        choices, advice = numbered, f"As it has no header, give {by_number}"
    else:
        choices = question.choices + numbered
        advice = "Name them with --column artist=NAME --column title=NAME, "
        advice += f"or if that row is a track, {by_number}"
    return ForeignError(
        "a table with no artist, title or track_id column; "
        f"it has {', '.join(map(repr, cells)):.200}. {advice}",
        question=question._replace(choices=choices),
    )


def _widest(rows: list[Row]) -> Row:
    """The first row of the most usual width, among those with several cells."""
    shapes = Counter((row.separator, len(row.cells)) for row in rows if len(row.cells) > 1)
    return max(rows, key=lambda row: (shapes[row.separator, len(row.cells)], len(row.cells)))


def _by_number(options: ReadOptions) -> bool:
    return bool(options.columns) and all(map(str.isdecimal, options.columns.values()))


def _read_headless(text: str, start: Row, options: ReadOptions) -> Entries:
    numbers = [str(i + 1) for i in range(len(start.cells))]
    entries = _read_own(read_cells(text, start, len(numbers)), numbers, options)
    entries.rows = entries.rows.drop((EXTRA + number for number in numbers), strict=False)
    entries.guessed = True
    return entries


def _with_joined_names(
    text: str, header: Row, rows: list[Row], options: ReadOptions
) -> Entries | None:
    """A table that has "Artist - Title" in one column, as a stream's log does."""
    keys = map(field_key, header.cells)
    meant = ["title" if key in _JOINED_NAMES else column_of(key) for key in keys]
    is_first = header.line == _widest(rows).line
    is_joined = len(meant) > 1 and "title" in meant and "artist" not in meant
    if not (is_first and is_joined) or options.related or "artist" in options.columns:
        return None
    place = str(meant.index("title"))
    cells, names = blocks.read_below(text, header, rows)
    labels = cells[place].fill_null("").to_list()
    if not nearly_all([bool(DASH.search(label)) for label in labels]):
        return None
    split = pl.DataFrame(
        split_labels(labels), dict.fromkeys((str(len(names)), place), pl.String), orient="row"
    )
    names = [*names, "artist"]
    names[int(place)] = "title"
    cells = cells.with_columns(split).select(*map(str, range(len(names))), "line", "surplus")
    return replace(_read_own(cells, names, options), guessed=True)


def _read_own(cells: pl.DataFrame, header: list[str], options: ReadOptions) -> Entries:
    skipped = skips(cells.select("line", skip=pl.when("surplus").then(pl.lit(_SURPLUS))), "skip")
    cells = cells.filter(~pl.col("surplus"))
    entries = user_table.read_own(cells.drop("line", "surplus"), header, cells["line"], options)
    entries.skipped += skipped
    return entries


def _by_header(text: str, rows: list[Row]) -> Entries | None:
    for row in rows:
        keys = [field_key(cell) for cell in row.cells]
        english = [in_english(key) or key for key in keys]
        for format in TABLE_FORMATS:
            if format.signature and set(format.signature.split()) <= set(keys):
                return _read_export(text, format, row, _known(format, keys), headed=True)
        # With English headers, the same columns would be a user's own table.
        is_foreign = "artist" not in map(COLUMN_OF.get, keys)
        if is_foreign and set(TRANSLATED_EXPORTIFY.signature.split()) <= set(english):
            keys = _known(TRANSLATED_EXPORTIFY, keys)
            entries = _read_export(text, TRANSLATED_EXPORTIFY, row, keys, headed=True)
            return replace(entries, guessed=True)
    return None


def _known(format: TableFormat, keys: list[str]) -> list[str]:
    """Each key as it is if the format reads it, and otherwise as the format would call it."""
    read = set(field_names(format.fields))
    lacking = {english: name for name in sorted(read - set(keys)) if (english := in_english(name))}
    return [key if key in read else lacking.get(in_english(key) or "", key) for key in keys]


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
            entries = _read_export(text, format, start, layout, headed=bool(headers))
            return replace(entries, guessed=not format.wall_clock)
    return None


def _read_export(
    text: str, format: TableFormat, start: Row, keys: list[str], *, headed: bool
) -> Entries:
    # A spreadsheet that saves such a file again adds the quotes that the exporter leaves out.
    quoted = format.quoted or start.separator != "\t" or start.text.startswith('"')
    cells = read_cells(text, start, len(keys), quoted=quoted)
    if headed:
        cells = aligned(cells, start).slice(1).filter(~repeats(start))
    if format.wall_clock:  # Rockbox repeats its "#" lines when logs are joined.
        is_comment = pl.col("0").str.contains("^#(?:AUDIOSCROBBLER/|TZ/|CLIENT/|ARTIST$)")
        cells = cells.filter(~is_comment.fill_null(False))
    columns = {key: str(i) for i, key in reversed(list(enumerate(keys)))}
    records = cells.select(**{k: v for k, v in columns.items() if k != "line"}, line="line")
    # People join the exports of several playlists, and add a column to tell them apart.
    joined = {"playlist": first("playlist", "playlistname")} if _PLAYLIST_KEYS & set(keys) else {}
    rows = mapped(records, {**joined, **format.fields})
    reasons = [pl.when(cells["surplus"]).then(pl.lit(_SURPLUS)), *({"skip"} & set(rows.columns))]
    reasons.append(pl.when(non_tracks.is_total()).then(pl.lit(HEADING)))
    read = field_names(format.fields) if headed else keys
    wall_clock = format.wall_clock and "#TZ/UTC" not in text[: start.offset]
    return Entries(
        format.name,
        rows.with_columns(skip=pl.coalesce(reasons)),
        in_utc=not wall_clock,
        wall_clock=wall_clock,
        settle=format.settle,
        unused=[cell for cell, key in zip(start.cells, keys, strict=False) if key not in read],
    )
