"""Nested records, from JSON or XML, as flat frames of text.

A path names a value by its keys, with dots between them: "artist.name". A list on the way stands
for its first item, unless the key is a number.
A path that starts with "../" is looked up in the record's parent, and "../#" is the
parent's number.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import compress, repeat
from types import NoneType
from typing import Any

import numpy as np
import polars as pl

from segue.core.arrays import Array

PARENT = "../"
LONGEST_SHARED = 1_000
"""Characters kept of a text that every record repeats, such as a playlist's name."""


def descend(items: Sequence[Any], path: str) -> tuple[list[Any], list[Any]]:
    """Every record at `path`, through any lists on the way, and the parent of each."""
    records = list(items)
    if list in set(map(type, items)):
        records = [r for item in items for r in (item if type(item) is list else [item])]
    parents = records
    for key in filter(None, path.split(".")):
        holders, records, parents = records, [], []
        for holder in holders:
            value = holder.get(key) if type(holder) is dict else None
            if value is not None:
                found = value if type(value) is list else [value]
                records += found
                parents += [holder] * len(found)
    return records, parents


def flatten(
    records: Sequence[Any], paths: Iterable[str], parents: Sequence[Any] = ()
) -> pl.DataFrame:
    """A column of text for each path, and `line`, which counts the records from 1."""
    own = _Values(records)
    nulls = pl.Series([None], dtype=pl.String).new_from_index(0, len(records))

    @cache
    def of_parents() -> tuple[_Values, Array]:
        """Each parent once, and its number for each record. Those of one are next to each other."""
        every = parents or [None] * len(records)
        is_new = np.diff(np.fromiter(map(id, every), np.int64), prepend=0) != 0
        return _Values(list(compress(every, is_new.tolist()))), np.cumsum(is_new) - 1

    def column(path: str) -> pl.Series:
        if not path.startswith(PARENT):
            return text_column(own.at(path)) if own.at(path) else nulls
        distinct, numbers = of_parents()
        if path == PARENT + "#":
            return pl.Series(numbers).cast(pl.String)
        values = distinct.at(path.removeprefix(PARENT))
        texts = [(_text(value) or "")[:LONGEST_SHARED] or None for value in values]
        return text_column(texts).gather(numbers) if texts else nulls

    columns = {path: column(path) for path in paths}
    return pl.DataFrame({**columns, "line": pl.Series(np.arange(1, len(records) + 1))})


class _Values:
    """What each of some records has at a path. It is empty where no record has the path."""

    def __init__(self, records: Sequence[Any]) -> None:
        self._found = {"": records}
        self._keys: dict[str, set[str] | None] = {}

    def at(self, path: str) -> Sequence[Any]:
        if path not in self._found:
            # Keys that are addresses have dots of their own, so they stand in brackets.
            above, _, key = path.rpartition(".[" if path[-1] == "]" else ".")
            self._found[path] = self._below(above, key.removesuffix("]"))
        return self._found[path]

    def _below(self, above: str, key: str) -> Sequence[Any]:
        holders = self.at(above)
        if above not in self._keys:
            are_plain = set(map(type, holders)) <= {dict}
            self._keys[above] = set().union(*holders) if are_plain else None
        if (keys := self._keys[above]) is None:
            return [h.get(key) if type(h) is dict else _in_list(h, key) for h in holders]
        return list(map(dict.get, holders, repeat(key))) if key in keys else ()


def text_column(values: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {NoneType}
    if kinds in ({int}, {bool}):
        with suppress(TypeError, OverflowError):  # A number past 64 bits.
            return pl.Series(values, dtype=pl.Int64 if int in kinds else pl.Boolean).cast(pl.String)
    if not kinds <= {str}:
        values = [v if v is None or type(v) is str else _text(v) for v in values]
    try:
        return pl.Series(values, dtype=pl.String)
    except (TypeError, UnicodeError):  # JSON can spell half of a surrogate pair.
        return pl.Series(
            [t and t.encode(errors="replace").decode() for t in values], dtype=pl.String
        )


def has(record: Any, parent: Any, path: str) -> bool:
    """Whether the path is there, even if it holds null; with "=text", whether it holds that."""
    path, _, wanted = path.partition("=")
    holder = parent if path.startswith(PARENT) else record
    for key in path.removeprefix(PARENT).split("."):
        if type(holder) is not dict or key not in holder:
            return False
        holder = holder[key]
    return not wanted or bool(holder == wanted)


def _in_list(holder: Any, key: str) -> Any:
    if type(holder) is not list or not holder:
        return None
    if key.isdecimal():
        return holder[int(key)] if int(key) < len(holder) else None
    return holder[0].get(key) if type(holder[0]) is dict else None


def _text(value: Any) -> str | None:
    if type(value) is list:
        return "; ".join(v for v in value if type(v) is str)
    if type(value) is bool:
        return "true" if value else "false"
    if value is None or type(value) in (dict, bytes) or value != value:
        return None
    return str(value).removesuffix(".0") if type(value) is float else str(value)
