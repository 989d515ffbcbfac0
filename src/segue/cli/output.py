"""Results on standard output."""

import shutil
import sys
from typing import TYPE_CHECKING

from segue.cli.options import TableFormat
from segue.core.wording import CONTROLS

if TYPE_CHECKING:
    import polars as pl

GUTTER = 2
NARROWEST_TEXT = 24


def printable(text: str) -> str:
    """On one line, and with nothing in it that a terminal would obey."""
    return CONTROLS.sub(" ", text)


def print_text(text: str) -> None:
    """The contents of a file, in UTF-8 whatever the terminal's own encoding."""
    sys.stdout.flush()
    unwritten = memoryview(text.encode())
    # Under PYTHONUNBUFFERED a write to a full disk stops short, and only the next one fails.
    while unwritten:
        unwritten = unwritten[sys.stdout.buffer.write(unwritten) :]
    sys.stdout.buffer.flush()


def print_rows(rows: "pl.DataFrame", format: TableFormat = "table") -> None:
    if format == "table":
        print_text(_table(rows))
    else:
        from segue.formats.write import render

        print_text(render(rows, format))


def print_sections(
    captions: dict[str, str], tables: "list[pl.DataFrame]", format: TableFormat
) -> None:
    """Each table under its caption; or as data, all in one, with its key as their `section`."""
    import polars as pl

    sections = dict(zip(captions, tables, strict=True))
    if format != "table":
        rows = (t.select(pl.lit(s).alias("section"), pl.all()) for s, t in sections.items())
        print_rows(pl.concat(rows, how="diagonal"), format)
        return
    for place, (section, table) in enumerate(sections.items()):
        print_text("\n" * (place > 0) + captions[section] + ("\n" if table.height else ": none\n"))
        if table.height:
            print_rows(table)


def _table(rows: "pl.DataFrame") -> str:
    from rich.cells import cell_len, set_cell_size

    columns = [[printable(column.name), *map(_cell, column.to_list())] for column in rows]
    widths = [max(map(cell_len, cells)) for cells in columns]
    if sys.stdout.isatty():
        _squeeze(widths, shutil.get_terminal_size().columns)

    def pad(text: str, width: int, right: bool) -> str:
        spare = width - cell_len(text)
        if spare < 0:
            return set_cell_size(text, width - 1) + "…"
        return " " * spare + text if right else text + " " * spare

    numeric = [dtype.is_numeric() for dtype in rows.dtypes]
    lines = (
        (" " * GUTTER).join(map(pad, row, widths, numeric)) for row in zip(*columns, strict=True)
    )
    return "".join(f"{line.rstrip()}\n" for line in lines)


def _squeeze(widths: list[int], room: int) -> None:
    """Trim the widest columns until the table fits, or until that would make them unreadable."""
    while sum(widths) + GUTTER * (len(widths) - 1) > room and max(widths) > NARROWEST_TEXT:
        widths[widths.index(max(widths))] -= 1


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 10_000 else f"{value:,.0f}"
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    return "" if value is None else printable(str(value))
