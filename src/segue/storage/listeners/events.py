"""Events as the database holds them."""

import secrets
import sqlite3
from collections.abc import Collection

import polars as pl

from segue.catalog.tables import column, number_rows
from segue.storage.snapshot import Snapshot

_TEXTS = ("id", "kind", "subject", "track_id", "artist", "title", "album", "genre")
STORED = pl.Schema(
    dict.fromkeys(_TEXTS, pl.String())
    | dict.fromkeys(("time", "seconds"), pl.Float64())
    | dict.fromkeys(("station_id", "model", "reference", "origin", "source"), pl.String())
)
"""`reference` is an MBID, ISRC or service's id of the track. An imported event has the format of
its `source` as its `origin`."""

INSERT = (
    f"INSERT INTO events (listener, {', '.join(STORED)}) VALUES (?{', ?' * len(STORED)}) "
    "ON CONFLICT DO NOTHING"
)
ROWS_AT_ONCE = 20_000
_ROWS_IN_A_STATEMENT = 200


def with_ids(events: pl.DataFrame) -> pl.DataFrame:
    # Ids that ascend are appended to their index, which is much the fastest way to grow it.
    ids = f"{secrets.token_hex(4)}-" + pl.int_range(pl.len()).cast(pl.String).str.zfill(7)
    return events.with_columns(id=ids)


def insert_events(db: sqlite3.Connection, listener: str, events: pl.DataFrame) -> int:
    """Store a frame that has some of the columns of `STORED`. Returns how many had a new id.

    Python's binding of values costs more than SQLite's work on them. So a statement takes many
    rows, and a value that they all share is bound once.
    """
    events = events if "id" in events else with_ids(events)
    events = events.select(column(events, name) for name in STORED).cast(STORED)
    before = db.total_changes
    for batch in events.iter_slices(ROWS_AT_ONCE):
        shared = {c.name: c[0] for c in batch if c.name != "id" and c.eq_missing(c[:1]).all()}
        own = batch.drop(*shared)
        cells: list[object] = [None] * (own.height * own.width)
        for place, values in enumerate(own):
            cells[place :: own.width] = values.to_list()
        names = ", ".join(["listener", *shared, *own.columns])
        row = ", ".join([*(f"?{i + 1}" for i in range(len(shared) + 1)), *"?" * own.width])
        for start in range(0, own.height, _ROWS_IN_A_STATEMENT):
            part = cells[start * own.width : (start + _ROWS_IN_A_STATEMENT) * own.width]
            rows = ", ".join([f"({row})"] * (len(part) // own.width))
            db.execute(
                f"INSERT OR IGNORE INTO events ({names}) VALUES {rows}",
                [listener, *shared.values(), *part],
            )
    return db.total_changes - before


def fetch_events(
    db: sqlite3.Connection, condition: str, *parameters: object, without: Collection[str] = ()
) -> pl.DataFrame:
    """Stored events, a batch at a time, so that a long history is never all Python objects."""
    schema = pl.Schema({name: kind for name, kind in STORED.items() if name not in without})
    cursor = db.execute(f"SELECT {', '.join(schema)} FROM events WHERE {condition}", parameters)
    batches = [schema.to_frame()]
    while rows := cursor.fetchmany(ROWS_AT_ONCE):
        batches.append(pl.DataFrame(rows, schema, orient="row"))
    return pl.concat(batches, rechunk=True)


def current_ids(events: pl.DataFrame, snapshot: Snapshot) -> pl.DataFrame:
    """Give each event the id that its track has now. The track may have come after the event."""
    if events.is_empty() or snapshot["aliases"].is_empty():
        return events
    numbers, first = number_rows(events.select("reference", "track_id"))
    reference, track_id = events["reference"].gather(first), events["track_id"].gather(first)
    by_id = snapshot.aliased(track_id).fill_null(track_id)
    ids = snapshot.aliased(reference).fill_null(by_id)
    return events.with_columns(track_id=ids.gather(numbers))
