"""Nested records, from JSON or XML, as flat frames of text.

A path names a value by its keys, with dots between them: "artist.name". A list on the way stands
for its first item, unless the key is a number.
A path that starts with "../" is looked up in the record's parent, and "../#" is the
parent's number.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import polars as pl

PARENT = "../"
LONGEST_SHARED = 1_000
"""Characters kept of a text that every record repeats, such as a playlist's name."""


def descend(items: Sequence[Any], path: str) -> tuple[list[Any], list[Any]]:
    """Every record at `path`, through any lists on the way, and the parent of each."""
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
    found: dict[str, Sequence[Any]] = {"": records, PARENT: parents or [None] * len(records)}
    found[PARENT + "#"] = _numbers(parents) if parents else [0] * len(records)

    def values_at(path: str) -> Sequence[Any]:
        if path not in found:
            root = PARENT if path.startswith(PARENT) else ""
            # Keys that are addresses have dots of their own, so they stand in brackets.
            above, _, key = path.removeprefix(root).rpartition(".[" if path[-1] == "]" else ".")
            holders = values_at(root + above)
            key = key.removesuffix("]")
            found[path] = [h.get(key) if type(h) is dict else _in_list(h, key) for h in holders]
        return found[path]

    def column(path: str) -> pl.Series:
        values = values_at(path)
        if path.startswith(PARENT):
            # Each parent's value is made text once, however many records share it.
            distinct = {id(value): value for value in values}
            texts = {key: (_text(value) or "")[:LONGEST_SHARED] for key, value in distinct.items()}
            values = [texts[id(value)] or None for value in values]
        return text_column(values)

    columns = {path: column(path) for path in paths}
    return pl.DataFrame({**columns, "line": pl.int_range(1, len(records) + 1, eager=True)})


def text_column(values: Sequence[Any]) -> pl.Series:
    texts = [v if v is None or type(v) is str else _text(v) for v in values]
    try:
        return pl.Series(texts, dtype=pl.String)
    except (TypeError, UnicodeError):  # JSON can spell half of a surrogate pair.
        return pl.Series(
            [t and t.encode(errors="replace").decode() for t in texts], dtype=pl.String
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


def _numbers(parents: Sequence[Any]) -> list[int]:
    """The records of one parent are next to each other."""
    return list(accumulate((a is not b for a, b in pairwise(parents)), initial=0))


def _text(value: Any) -> str | None:
    if type(value) is list:
        return "; ".join(v for v in value if type(v) is str)
    if type(value) is bool:
        return "true" if value else "false"
    if value is None or type(value) in (dict, bytes) or value != value:
        return None
    return str(value).removesuffix(".0") if type(value) is float else str(value)
