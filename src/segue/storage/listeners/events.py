"""What a listener did: one event, and frames of them."""

import sqlite3
from dataclasses import dataclass, field
from datetime import UTC, datetime

import polars as pl

from segue.catalog.tables import number_rows
from segue.core.errors import InputError
from segue.storage.snapshot import Snapshot

KINDS = ("played", "skipped", "liked", "banned")
SUBJECTS = {"track": "title", "album": "album", "artist": "artist", "genre": "genre"}
"""What an event can be about, and the column that names it."""

_TEXTS = ("id", "kind", "subject", "track_id", "artist", "title", "album", "genre")
STORED = pl.Schema(
    dict.fromkeys(_TEXTS, pl.String())
    | dict.fromkeys(("time", "seconds"), pl.Float64())
    | dict.fromkeys(("station_id", "model", "reference", "origin"), pl.String())
)
"""`reference` is an MBID, ISRC or service's id of the track; `origin` is the imported format."""

INSERT = (
    f"INSERT INTO events (listener, {', '.join(STORED)}) VALUES (?{', ?' * len(STORED)}) "
    "ON CONFLICT DO NOTHING"
)
ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Event:
    kind: str
    subject: str = "track"
    track_id: str | None = None
    artist: str | None = None
    title: str | None = None
    album: str | None = None
    genre: str | None = None
    time: datetime | None = field(default_factory=lambda: datetime.now(UTC))
    seconds: float | None = None
    """How much was heard."""
    station_id: str | None = None
    model: str | None = None
    id: str | None = None
    """Chosen by a client, so that sending the event again changes nothing."""

    def __post_init__(self) -> None:
        for value, known in ((self.kind, KINDS), (self.subject, SUBJECTS)):
            if value not in known:
                raise InputError(f"an event cannot be {value!r}; choose from {', '.join(known)}")
        if not (self.track_id or getattr(self, SUBJECTS[self.subject])):
            raise InputError(f"the event names no {self.subject}")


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
