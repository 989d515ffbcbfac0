"""All that the database holds about one listener, in little memory however much it is."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from segue.storage.database import Database

ROWS_AT_ONCE = 2_000
_LEFT_OUT = ("digest", "listener")

_as_json = partial(json.dumps, ensure_ascii=False)


def json_of(database: Database, listener: str) -> Iterator[str]:
    """The pieces of one object, which has the `listener` and a list of rows for each table."""
    yield '{"listener": ' + _as_json(listener)
    for table, condition in _belongings(database):
        yield f', "{table}": ['
        for number, rows in enumerate(_pages(database, table, condition, listener)):
            yield (", " if number else "") + _as_json(rows)[1:-1]
        yield "]"
    yield "}\n"


def _pages(
    database: Database, table: str, condition: str, listener: str
) -> Iterator[list[dict[str, Any]]]:
    """Each is a query of its own, so that a slow reader holds up nothing in the database."""
    columns = [c for c in _names(database, "table_info", table) if c not in _LEFT_OUT]
    key = _names(database, "index_info", table) or ["rowid"]
    order, marks = ", ".join(key), ", ".join("?" * len(key))
    # With an index, each page would sort all of their rows.
    select = f"SELECT {', '.join(columns)}, {order} FROM {table} NOT INDEXED WHERE {condition}"
    later, last = "", ()
    while rows := database.query(
        f"{select} {later} ORDER BY {order} LIMIT {ROWS_AT_ONCE}", [listener, *last]
    ):
        yield [dict(zip(columns, row, strict=False)) for row in rows]
        later, last = f"AND ({order}) > ({marks})", rows[-1][len(columns) :]


def _names(database: Database, pragma: str, table: str) -> list[str]:
    return [name for (name,) in database.query(f"SELECT name FROM pragma_{pragma}(?)", [table])]


def _belongings(database: Database) -> list[tuple[str, str]]:
    """Each table that a removal reaches through foreign keys, and the test for their rows."""
    tables = [("listeners", "name = ?")]
    for parent, condition in tables:
        children = database.query(
            'SELECT t.name, k."from", (SELECT name FROM pragma_table_info(?1) WHERE pk) '
            "FROM sqlite_master AS t, pragma_foreign_key_list(t.name) AS k "
            "WHERE t.type = 'table' AND k.\"table\" = ?1",
            [parent],
        )
        tables.extend(
            (table, f"{column} IN (SELECT {key} FROM {parent} WHERE {condition})")
            for table, column, key in children
        )
    return tables
