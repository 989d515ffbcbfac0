"""Tables that were joined end to end, where a later header has its columns in another order."""

import polars as pl

from segue.core.errors import InputError
from segue.corpus.columns import column_of, field_key
from segue.formats.parsing.delimited import Row

MAX_HEADERS = 100
_USUAL = {"artist": "artist(?: name)?|performer", "title": "(?:title|track|song)(?: name| title)?"}

Places = tuple[int | None, ...]
"""Where a block has each column of the first header."""


def aligned(cells: pl.DataFrame, header: Row, fixed: pl.Series | None = None) -> pl.DataFrame:
    """The rows of `read_cells` as if every header were the first. Those that are `fixed` stay."""
    names = [str(i) for i in range(len(header.cells))]
    headers = _headers(cells, header)
    if all(places == tuple(range(len(names))) for places in headers.values()):
        return cells
    starts = pl.DataFrame([(*row, n) for n, row in enumerate(headers)], orient="row")
    starts.columns = [*names, "block"]
    starts = starts.cast(dict.fromkeys(names, pl.String))
    start = cells.join(starts, names, "left", nulls_equal=True, maintain_order="left")["block"]
    is_header = start.is_not_null()
    is_lone = cells.select(pl.all_horizontal(pl.col(names[1:]).fill_null("") == "")).to_series()
    stays = is_lone & is_header.shift(-1, fill_value=False)  # The title of the next block.
    block = start.forward_fill().set(stays if fixed is None else stays | fixed, None)

    def column(i: int) -> pl.Expr:
        place = block.replace_strict(
            {n: places[i] for n, places in enumerate(headers.values())},
            default=i,
            return_dtype=pl.Int64,
        )
        moved = pl.coalesce(
            pl.when(place == p).then(pl.col(str(p))) for p in {i, *place.unique().drop_nulls()}
        )
        return pl.when(is_header).then(pl.lit(header.cells[i])).otherwise(moved).alias(str(i))

    return cells.with_columns(map(column, range(len(names))))


def _headers(cells: pl.DataFrame, header: Row) -> dict[tuple[str | None, ...], Places]:
    """Each different row that is a header, with its places."""
    keys = _keys(header.cells)
    telling = [key for key in _USUAL if key in keys]
    if len(telling) < 2:
        telling = [key for key in keys if key][:2]
    if len(telling) < 2:
        return {}
    rows = cells.select(map(str, range(len(keys))))
    for key in telling:
        words = "|".join([pl.escape_regex(header.cells[keys.index(key)]), _USUAL.get(key, "")])
        named = pl.all().str.contains(rf"(?i)^[\s\ufeff]*(?:{words.rstrip('|')})\s*$")
        rows = rows.filter(pl.any_horizontal(named))
    rows = rows.filter(~pl.any_horizontal(pl.all().str.contains(r"^\s*\d").fill_null(False)))

    found = {}
    for row in rows.unique(maintain_order=True).iter_rows():
        theirs = _keys([cell or "" for cell in row])
        places = tuple(theirs.index(key) if key and key in theirs else None for key in keys)
        moved = any(places[keys.index(key)] != keys.index(key) for key in telling)
        # A song may be called "Song", so where the names keep their places the rest must tell.
        is_known = all(not key or key in keys or column_of(key) for key in theirs)
        if set(telling) <= set(theirs) and (moved or is_known):
            found[row] = tuple(range(len(keys))) if theirs == keys else places
        if len(found) > MAX_HEADERS:
            raise InputError(f"it has over {MAX_HEADERS} different headers; split it into files")
    return found


def _keys(cells: list[str]) -> list[str]:
    """What each cell names. Where two mean one column, as "Track" and "Title" may, their words."""
    meant = [column_of(cell) for cell in cells]
    return [
        column if column and meant.count(column) == 1 else field_key(cell)
        for column, cell in zip(meant, cells, strict=True)
    ]
