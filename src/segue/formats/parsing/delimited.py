"""Text with a row to a line and separators between the cells."""

import csv
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from segue.core.errors import InputError

SEPARATORS = ",\t;|"
MAX_COLUMNS = 2_000
MAX_TITLE_ROWS = 50
_HEAD_CHARACTERS = 100_000
_BLOCK = re.compile(r"(?s:.{1,4000000}+)[^\n]*+\n?")
_RULE = re.compile(r"[-=]{3}[-= ]*")
_RULED = re.compile(rf"\n*+((?=[^\n]*\S  +\S)[^\n{SEPARATORS}]++)\n{_RULE.pattern}\n")


class Row(NamedTuple):
    """One way to read one of the first lines of a file."""

    line: int
    offset: int
    """Where the line starts in the text."""
    text: str
    separator: str
    cells: list[str]


def first_rows(text: str) -> Iterator[Row]:
    """Each of the first lines that is not blank, split by each separator that it has."""
    offset = 0
    lines = text[:_HEAD_CHARACTERS].split("\n", MAX_TITLE_ROWS)[:MAX_TITLE_ROWS]
    for number, line in enumerate(lines, 1):
        plain = line.replace("\r", " ")
        for separator in [s for s in SEPARATORS if s in line] or ",":
            cells = next(csv.reader([plain], delimiter=separator, skipinitialspace=True), [])
            if any(cell.strip() for cell in cells):
                yield Row(number, offset, line, separator, [cell.strip() for cell in cells])
        offset += len(line) + 1


def read_cells(text: str, start: Row, width: int, *, quoted: bool = True) -> pl.DataFrame:
    """The rows from `start` on that are not blank: `line`, then cells named "0", "1" and so on.

    `surplus` says whether a row has more than `width` cells.
    """
    body = text[start.offset :]
    lines = body.count("\n") + 1
    check_shape(lines, width, len(body))
    if quoted and '"' in body:
        body = _quoted_properly(body, start.separator)
    names = [str(i) for i in range(width + 2)]
    cells = pl.read_csv(
        body.encode(errors="replace"),
        has_header=False,
        separator=start.separator,
        quote_char='"' if quoted else None,
        schema=dict.fromkeys(names, pl.String),
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
    )
    line = pl.int_range(pl.len(), dtype=pl.Int64) + start.line
    if cells.height < lines - body.endswith("\n"):
        breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        line += breaks.cum_sum() - breaks
    filled = pl.col(names).str.strip_chars().str.len_bytes() > 0
    surplus = pl.any_horizontal(pl.col(names[width:]).str.strip_chars() != "").fill_null(False)
    rows = cells.with_columns(line=line, surplus=surplus).filter(pl.any_horizontal(filled))
    return rows.drop(names[width:])


def repeats(row: Row) -> pl.Expr:
    """Whether a row of `read_cells` is this one again, as when files are joined end to end."""
    named = [(str(i), cell) for i, cell in enumerate(row.cells) if 0 < len(cell) < 200][:4]
    same = (pl.col(i).str.contains(rf"(?i)^[\s\ufeff]*{pl.escape_regex(c)}\s*$") for i, c in named)
    return pl.all_horizontal(bool(named), *same).fill_null(False)


def with_tabs(text: str) -> str:
    """Columns that are lined up with spaces, under a header and a rule, with tabs between them."""
    if not (head := _RULED.match(text[:_HEAD_CHARACTERS])):
        return text
    starts = [cell.start() for cell in re.finditer(r"\S+(?: \S+)*", head[1])]
    check_shape(text.count("\n"), len(starts), len(text))
    cuts = [slice(start, end) for start, end in pairwise([*starts, None])]
    lines = ("" if _RULE.fullmatch(line) else line for line in text.split("\n"))
    return "\n".join("\t".join(line[cut].strip() for cut in cuts) for line in lines)


def check_shape(rows: int, width: int, characters: int) -> None:
    """Refuse a table that is nearly all absent cells, which cost memory and no bytes."""
    if width > MAX_COLUMNS:
        raise InputError(f"it has {width:,} columns; the limit is {MAX_COLUMNS:,}")
    if rows * width > max(10_000_000, 2 * characters):
        raise InputError(f"most of its {rows:,} rows lack most of its {width:,} columns")


def _quoted_properly(text: str, separator: str) -> str:
    """Quote the cells in which a quote is just a character, as in `12" Mix`.

    Polars would take such a quote to open a cell that runs over the following lines.
    """
    ends = rf"\x{ord(separator):02x}\n"
    cell = rf'(?:"(?:[^"]|"")*"\r?|[^"{ends}]*)'
    # Polars would need five times the text's size to take it whole.
    sound = rf"\A{cell}(?:[{ends}]{cell})*\z"
    if all(pl.Series([block[0]]).str.contains(sound).item() for block in _BLOCK.finditer(text)):
        return text

    def requote(match: re.Match[str]) -> str:
        return match[1] or '"' + match[2].replace('"', '""') + '"'

    proper = rf' *+("(?:[^"]++|"")*+")[ \r]*+(?![^{ends}])'
    return re.sub(rf'(?<![^{ends}])(?:{proper}|([^"{ends}]*+"[^{ends}]*+))', requote, text)
