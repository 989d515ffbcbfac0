"""Small tools between Polars frames and dense NumPy codes."""

import io
from functools import cached_property

import numpy as np
import polars as pl

from segue.core.arrays import Array, Indices, Offsets, offsets_of, row_numbers


class Table:
    """A frame, or its Parquet bytes. Each is made from the other only when it is asked for."""

    def __init__(self, content: pl.DataFrame | Array) -> None:
        self._content = content

    @cached_property
    def frame(self) -> pl.DataFrame:
        if isinstance(self._content, pl.DataFrame):
            return self._content.rechunk()
        return pl.read_parquet(self._content.tobytes()).rechunk()

    @property
    def packed(self) -> Array:
        if not isinstance(self._content, pl.DataFrame):
            return self._content
        buffer = io.BytesIO()
        self._content.write_parquet(buffer, compression="lz4", statistics=False)
        return np.frombuffer(buffer.getbuffer(), np.uint8)


def column(frame: pl.DataFrame, name: str) -> pl.Expr:
    """A column as text; all null if the frame lacks it."""
    if name in frame:
        return pl.col(name).cast(pl.String)
    return pl.repeat(None, pl.len(), dtype=pl.String).alias(name)


def plain_name(name: str) -> str:
    """A column's name, changed only if Polars would take it for a pattern."""
    return f"_{name}" if name == "*" or (name[:1], name[-1:]) == ("^", "$") else name


def as_indices(numbers: pl.Series) -> Indices:
    """A writable array, since numba compiles again for a read-only one. Null becomes -1."""
    return numbers.cast(pl.Int32).fill_null(-1).to_numpy(writable=True)


def number_rows(frame: pl.DataFrame) -> tuple[Indices, Indices]:
    """Number the distinct rows as they first appear: each row's number, and each number's row."""
    if frame.is_empty():
        return np.empty(0, np.int32), np.empty(0, np.int32)
    telling = [values for values in frame if not _is_constant(values)]
    if len(telling) == 1:
        only = telling[0]
        if only.dtype == pl.String:
            # Categories of its own, so that the strings are freed with the column.
            only = only.cast(pl.Categorical(pl.Categories.random()))
        only = only.to_physical()
        if only.dtype.is_integer() and only.is_between(0, 4 * len(only)).all():
            return renumber(as_indices(only) + 1)
    keys = pl.DataFrame({str(place): values for place, values in enumerate(telling or frame)})
    first = keys.with_row_index("row").select(pl.col("row").first().over(keys.columns))
    return renumber(first.to_series().to_numpy())


def _is_constant(values: pl.Series) -> bool:
    """Only where that is quick to tell."""
    if values.has_nulls() or not values.dtype.is_integer():
        return values.null_count() == len(values)
    return values.min() == values.max()


def renumber(labels: Array) -> tuple[Indices, Indices]:
    """`number_rows` for small integers that are not negative."""
    size = int(labels.max(initial=0)) + 1
    first = np.full(size, len(labels), np.int32)
    np.minimum.at(first, labels, np.arange(len(labels), dtype=np.int32))
    rows = np.sort(first[first < len(labels)])
    numbers = np.empty(size, np.int32)
    numbers[labels[rows]] = np.arange(len(rows))
    return numbers[labels], rows


def first_known(frame: pl.DataFrame, groups: Indices, first_rows: Indices) -> pl.DataFrame:
    """A row per group, with the first value in each column that is not null."""
    columns = []
    for values in frame:
        rows = first_rows
        if 0 < values.null_count() < len(values):
            known = as_indices(values.is_not_null().arg_true())
            rows = np.full(len(first_rows), len(values), np.int32)
            np.minimum.at(rows, groups[known], known)
            rows = np.where(rows < len(values), rows, first_rows)
        columns.append(values.gather(rows))
    return pl.DataFrame(columns)


def find_sorted(keys: pl.Series, codes: Indices, wanted: pl.Series) -> Indices:
    """The code beside each wanted key among sorted keys, or -1."""
    if keys.is_empty() or wanted.is_empty():
        return np.full(len(wanted), -1, np.int32)
    places = np.minimum(keys.search_sorted(wanted, "left").to_numpy(), len(keys) - 1)
    found = keys.gather(places).eq_missing(wanted).to_numpy()
    return np.where(found, codes[places], np.int32(-1))


def flattened(lists: pl.Series) -> tuple[Offsets, Indices]:
    """A column of lists, none of them empty, as a ragged array."""
    return offsets_of(lists.list.len().to_numpy()), as_indices(lists.explode())


def nested(offsets: Offsets, values: Indices) -> pl.Series:
    """The inverse of `flattened`."""
    rows = pl.Series(row_numbers(offsets))
    frame = pl.DataFrame({"row": rows.set_sorted(), "values": values})
    return frame.group_by("row", maintain_order=True).agg("values")["values"]
