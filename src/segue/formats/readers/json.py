"""Finds which format a JSON document is in, and reads it a batch at a time."""

import gc
import json
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

import msgspec
import polars as pl

from segue.core.errors import InputError
from segue.formats.entries import Entries, Fields, field_names, mapped
from segue.formats.json_formats import JSON_FORMATS, JsonFormat
from segue.formats.limits import check_lines, check_rows
from segue.formats.options import ReadOptions
from segue.formats.parsing.delimited import check_shape
from segue.formats.parsing.records import descend, flatten, has, text_column
from segue.formats.parsing.text import ForeignError, lines_of
from segue.formats.readers import user_table
from segue.formats.reading import Skip

_BATCH = 20_000
_BLOCK = 1 << 20
"""Characters of an array that are parsed at once."""
_SAMPLE = 50
_SPACE = re.compile(r"\s*")
_BETWEEN = re.compile(r"\s*(?:(,)\s*)?")
_OPENING = re.compile(r'\{\s*"[^"]{0,100}"')
_ONE_PER_LINE = re.compile(r"\s*\{[^\r\n]*\},?[ \t]*[\r\n]\s*\S")
_DECODER = json.JSONDecoder(strict=False)


class Batch(NamedTuple):
    items: list[Any]
    """Top-level values."""
    numbers: Sequence[int]
    """The line or the number of each."""


def read_json(text: str, options: ReadOptions) -> Entries:
    """One value, an array of them, or one to a line."""
    damaged: list[int] = []
    by_line = _ONE_PER_LINE.match(text)
    if by_line:
        check_lines(text, options)
    batches = _lines(text, damaged) if by_line else _batched(chain.from_iterable(_values(text)))
    try:
        with _uncollected():
            entries = _read(batches, None, options)
    except RecursionError:
        raise InputError("its JSON is nested too deeply") from None
    entries.unit = "line" if by_line else "entry"
    if damaged:
        entries.skipped.append(Skip("a line that is not JSON", damaged[0], len(damaged)))
    return entries


def read_parsed(document: Any, format: str | None, options: ReadOptions) -> Entries:
    """As `read_json`, for what is parsed already. `format` names one of `JSON_FORMATS`."""
    items = document if type(document) is list else [document]
    return replace(_read(_batched(iter(items)), format, options), unit="entry")


def _batched(items: Iterator[Any]) -> Iterator[Batch]:
    start = 1
    while batch := list(islice(items, _BATCH)):
        yield Batch(batch, range(start, start + len(batch)))
        start += len(batch)


def _lines(text: str, damaged: list[int]) -> Iterator[Batch]:
    lines = lines_of(text.rstrip())
    for start in range(0, len(lines), _BATCH):
        some = lines[start : start + _BATCH]
        if len(items := _at_once(",".join(some))) == len(some):
            yield Batch(items, range(start + 1, start + 1 + len(some)))
            continue
        sound = {}
        for number, line in enumerate(some, start + 1):
            if line := line.rstrip(", \t"):
                try:
                    sound[number] = _DECODER.decode(line)
                except ValueError:
                    damaged.append(number)
        if sound:
            yield Batch(list(sound.values()), list(sound))


def _values(text: str) -> Iterator[list[Any]]:
    """The items of a top-level array some at a time, so that they are never all in memory."""
    try:
        at = _past(_SPACE, text, 0).end()
        while at < len(text):
            if text[at] == "[":
                at = yield from _array(text, _past(_SPACE, text, at + 1).end())
            else:
                value, at = _DECODER.raw_decode(text, at)
                yield [value]
            at = _past(_SPACE, text, at).end()
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno}: the JSON is damaged or cut short ({error.msg})"
        ) from None
    except ValueError:
        raise InputError("its JSON has a number of thousands of digits") from None


def _array(text: str, at: int) -> Generator[list[Any], None, int]:
    """The items from `at` on. Returns the place after the closing bracket.

    A block ends where another item seems to open as the first did. One that is cut inside an item,
    or is damaged, cannot be parsed, and its items are taken one by one.
    """
    opening = _OPENING.match(text, at)
    end = at + _BLOCK // 64  # A short array is not worth the copy of a block.
    while not text.startswith("]", at):
        items = []
        if opening and at >= end:
            end = text.find(opening[0], at + _BLOCK)
            end = end if end > 0 else len(text)
            block = text[at:end].rstrip()[:-1]  # Less the comma or bracket that follows.
            items = _at_once(block)
        if items:
            at += len(block)
        else:
            item, at = _DECODER.raw_decode(text, at)
            items = [item]
        yield items
        gap = _past(_BETWEEN, text, at)
        at = gap.end()
        if not gap[1] and not text.startswith("]", at):
            raise json.JSONDecodeError("Expecting ',' or ']'", text, at)
    return at + 1


def _at_once(values: str) -> list[Any]:
    """Values with commas between them; none unless all are strictly sound."""
    try:
        return msgspec.json.decode(f"[{values}]", type=list)
    except ValueError:
        return []


@contextmanager
def _uncollected() -> Iterator[None]:
    """JSON has no cycles, and the search for them among its objects takes as long as parsing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _past(pattern: re.Pattern[str], text: str, at: int) -> re.Match[str]:
    found = pattern.match(text, at)
    assert found  # Both patterns match nothing, too.
    return found


def _read(batches: Iterator[Batch], wanted: str | None, options: ReadOptions) -> Entries:
    first = next(batches, Batch([], []))
    items = first.items
    _refuse_error_reply(items)
    for format in JSON_FORMATS:
        if wanted in (None, format.name) and (parts := _parts_in(items, format, bool(wanted))):
            return _read_format(chain([first], batches), format, parts, items[0], options)
    if (path := _table_path(items, options)) is not None:
        return _read_table(chain([first], batches), path, options)
    if _is_empty(items):
        return Entries("JSON", pl.DataFrame(schema={"line": pl.Int64}))
    keys = ", ".join(map(repr, islice(items[0], 8))) if type(items[0]) is dict else ""
    raise ForeignError("JSON in no format that Segue reads" + (keys and f"; it has {keys:.200}"))


def _refuse_error_reply(items: list[Any]) -> None:
    if len(items) == 1 and type(reply := items[0]) is dict and (error := reply.get("error")):
        said = error.get("message") if type(error) is dict else reply.get("message", error)
        raise InputError(f"it holds a service's error reply and no music: {str(said)[:200]!r}")


def _parts_in(items: list[Any], format: JsonFormat, trusted: bool) -> dict[str, Fields]:
    def fits(path: str) -> bool:
        sample = islice(zip(*descend(items[:_SAMPLE], path), strict=True), _SAMPLE)
        wanted = [either.split("|") for either in format.signature.split()]
        return any(all(any(has(*pair, f) for f in fields) for fields in wanted) for pair in sample)

    parts = {path: fields for path, fields in format.parts.items() if fits(path)}
    return parts or {
        p: f for p, f in format.parts.items() if trusted and p and descend(items, p)[0]
    }


def _read_format(
    batches: Iterable[Batch],
    format: JsonFormat,
    parts: dict[str, Fields],
    document: Any,
    options: ReadOptions,
) -> Entries:
    frames: list[pl.DataFrame] = []
    count = 0
    for batch in batches:
        for path, fields in parts.items():
            records, parents = descend(batch.items, path)
            check_rows(count + len(records), options)
            if format.reshape:
                records = [format.reshape(record) for record in records]
            frame = mapped(flatten(records, field_names(fields), parents), fields)
            frame = frame.with_columns(line=_numbers(batch, path, len(records), count))
            if "group" in frame:
                frame = frame.with_columns(group=f"{count} " + pl.col("group"))
            frames.append(frame)
            count += len(records)
    rows = pl.concat(frames, how="diagonal")
    if format.about:
        about = mapped(flatten([document], field_names(format.about)), format.about).drop("line")
        rows = rows.with_columns(pl.lit(c.item(), pl.String).alias(c.name) for c in about)
    entries = Entries(format.name, rows, settle=format.settle)
    if type(document) is dict and format.name.startswith("Deezer"):
        total = document.get("nb_tracks", document.get("total"))
        if type(total) is int and total > count:
            entries.notes.append(f"it holds {count:,} of the list's {total:,} entries")
    return entries


def _numbers(batch: Batch, path: str, records: int, before: int) -> pl.Series:
    if not path and records == len(batch.items):
        return pl.Series(batch.numbers, dtype=pl.Int64)
    return pl.int_range(before + 1, before + records + 1, eager=True)


def _table_path(items: list[Any], options: ReadOptions) -> str | None:
    """Where the rows of a user's own table are: at the top, or in a list inside one object."""
    inside = list(islice(items[0], _SAMPLE)) if len(items) == 1 and type(items[0]) is dict else []
    headers = {path: _keys(descend(items[:_SAMPLE], path)[0][:_SAMPLE]) for path in ["", *inside]}
    for path, header in headers.items():
        if user_table.names_tracks(header, options):
            return path
    return "" if len(items) > 1 and user_table.resembles(headers[""], options) else None


def _keys(records: list[Any]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(r for r in records if type(r) is dict)))


def _read_table(batches: Iterable[Batch], path: str, options: ReadOptions) -> Entries:
    frames: list[pl.DataFrame] = []
    lines: list[pl.Series] = []
    header: dict[str, str] = {}
    count = filled = 0
    for batch in batches:
        found, _ = descend(batch.items, path)
        check_rows(count + len(found), options)
        records = [record if type(record) is dict else {} for record in found]
        keys = _keys(records)
        for key in keys:
            header.setdefault(key, str(len(header)))
        lines.append(_numbers(batch, path, len(records), count))
        count, filled = count + len(records), filled + sum(map(len, records))
        check_shape(count, len(header), 10 * filled)
        columns = {header[key]: text_column([r.get(key) for r in records]) for key in keys}
        frames.append(pl.DataFrame({"line": lines[-1], **columns}))
    cells = pl.concat(frames, how="diagonal")
    names = text_column(list(header)).to_list()
    return user_table.read_own(cells.drop("line"), names, cells["line"], options, guarded=False)


def _is_empty(items: list[Any]) -> bool:
    """Whether this is a list of nothing, in the place where some format keeps its records."""
    paths = {path for format in JSON_FORMATS for path in format.parts if path}
    for path in paths:
        above, _, key = path.rpartition(".")
        if any(type(h) is dict and h.get(key) == [] for h in descend(items[:_SAMPLE], above)[0]):
            return True
    return not items
