"""Events as the database holds them."""

import secrets
import sqlite3
from collections.abc import Iterator
from typing import Any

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


def with_ids(events: pl.DataFrame) -> pl.DataFrame:
    # Ids that ascend are appended to their index, which is much the fastest way to grow it.
    ids = f"{secrets.token_hex(4)}-" + pl.int_range(pl.len()).cast(pl.String).str.zfill(7)
    return events.with_columns(id=ids)


def as_rows(events: pl.DataFrame) -> Iterator[tuple[Any, ...]]:
    events = events if "id" in events else with_ids(events)
    events = events.select(column(events, name) for name in STORED)
    for batch in events.cast(STORED).iter_slices(ROWS_AT_ONCE):
        yield from zip(*(values.to_list() for values in batch), strict=True)


def fetch_events(db: sqlite3.Connection, condition: str, *parameters: object) -> pl.DataFrame:
    """Stored events, a batch at a time, so that a long history is never all Python objects."""
    cursor = db.execute(f"SELECT {', '.join(STORED)} FROM events WHERE {condition}", parameters)
    batches = [STORED.to_frame()]
    while rows := cursor.fetchmany(ROWS_AT_ONCE):
        batches.append(pl.DataFrame(rows, STORED, orient="row"))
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
