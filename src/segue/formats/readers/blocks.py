"""Logs that come in blocks, each with a header of its own under a heading that names a show."""

import polars as pl

from segue.corpus.columns import column_of, field_key
from segue.corpus.play_columns import SHOWS
from segue.formats.entries import with_distinct_names
from segue.formats.parsing.delimited import Row, read_cells, repeats
from segue.formats.parsing.fields import trimmed
from segue.formats.parsing.joined import aligned

_LABELS = {
    "show": (*SHOWS, "playlist", "playlistname", "playlisttitle"),
    "date": ("date", "playlistdate", "showdate", "airdate"),
    "start": ("onair", "start", "starttime"),
    "curator": ("dj", "djname", "host", "presenter"),
}


def read_below(text: str, header: Row, first_rows: list[Row]) -> tuple[pl.DataFrame, list[str]]:
    """The rows under the header, and its cells. What headings say is added to both."""
    above = [r for r in first_rows if r.line < header.line and r.separator == header.separator]
    width = len(header.cells)
    if labels := [row for row in above[:-1] if _are_labels(row)]:
        cells, told = _under_labels(text, labels[0], header)
    else:
        cells = aligned(read_cells(text, header, width), header)
        cells, told = _under_titles(cells, header, first_rows)
    has = {column_of(cell) or field_key(cell) for cell in header.cells}
    added = [values for values in told if values.name not in has]
    columns = [*cells.select(map(str, range(width))), *added]
    numbered = [values.alias(str(i)) for i, values in enumerate(columns)]
    names = [*header.cells, *(values.name for values in added)]
    return pl.DataFrame([*numbered, cells["line"], cells["surplus"]]), names


def _places(labels: Row) -> dict[str, str]:
    keys = [field_key(cell) for cell in labels.cells]
    found = ((name, i) for name, known in _LABELS.items() for i, k in enumerate(keys) if k in known)
    return {name: str(i) for name, i in reversed(list(found))}


def _are_labels(row: Row) -> bool:
    """And not one label beside its value, as in "Date,2024-03-13" or "Show,Breakfast"."""
    found = _places(row).keys()
    is_worded = not any(cell[:1].isdigit() for cell in row.cells)
    return is_worded and len(found) > 1 and not found.isdisjoint({"show", "date"})


def _under_labels(text: str, labels: Row, header: Row) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A row of labels and a row of values describe each show."""
    width = len(header.cells)
    cells = read_cells(text, labels, max(width, len(labels.cells)))
    is_labels = cells.select(repeats(labels)).to_series().scatter(0, True)
    is_values = is_labels.shift(fill_value=False) & ~is_labels
    told = cells.select(
        **{name: trimmed(pl.col(place)) for name, place in _places(labels).items()}
    )[is_values.arg_true()]
    parts = [name for name in ("show", "date", "start") if name in told]
    told = told.with_columns(playlist=pl.concat_str(parts, separator=" ", ignore_nulls=True))
    told = with_distinct_names(told.with_row_index("group")).drop("start", strict=False)

    beyond = (trimmed(pl.col(str(i))).is_not_null() for i in range(width, len(labels.cells)))
    cells = cells.with_columns(surplus=pl.any_horizontal("surplus", *beyond))
    cells = aligned(cells, header, is_labels | is_values)
    kept = ~(is_labels | is_values | cells.select(repeats(header)).to_series())
    return cells.filter(kept), told[is_values.cum_sum().filter(kept) - 1]


def _under_titles(
    cells: pl.DataFrame, header: Row, first_rows: list[Row]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A line of text names each show. One that is the same on every page names none."""
    is_header = cells.select(repeats(header)).to_series().scatter(0, True)
    above = [row for row in first_rows if row.line < header.line]
    if is_header.sum() == 1 or not above:
        return cells.filter(~is_header), pl.DataFrame()
    others = (trimmed(pl.col(str(i))).is_null() for i in range(1, len(header.cells)))
    is_title = cells.select(pl.all_horizontal(True, *others)).to_series()
    is_title &= is_header.shift(-1, fill_value=False)
    kept = ~(is_header | is_title)
    titles = pl.Series([above[-1].text.strip(f'" \r{header.separator}')])
    titles.append(cells["0"].filter(is_title).str.strip_chars())
    # Page numbers aside.
    if len(titles) < is_header.sum() or titles.str.replace(r"(?i)page \d+", "").n_unique() == 1:
        return cells.filter(kept), pl.DataFrame()
    told = with_distinct_names(titles.to_frame("playlist").with_row_index("group"))
    return cells.filter(kept), told[is_header.cum_sum().filter(kept) - 1]
