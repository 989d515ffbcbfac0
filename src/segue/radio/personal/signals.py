"""A listener's events, translated once from names and times into a catalog's numbers."""

from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.identity import artist_key, main_credit

DAY = 86_400
WEIGHTS = {
    "played track": 1.0,
    "skipped track": -0.5,
    "liked track": 3.0,
    "liked album": 5.0,
    "liked artist": 10.0,
}
AIRED_WEIGHT = 0.3
"""Of a play that a station chose. At full weight a radio would soon be following itself."""
TEXTS = ("kind", "subject", "track_id", "artist", "title", "album", "genre", "station_id", "model")


class Signal(NamedTuple):
    """One event. The artist is the lead artist; -1 is a track or artist that is not known."""

    track: int
    artist: int
    second: float
    """Since 1970; NaN if undated."""
    weight: float
    played: bool


class Signals(NamedTuple):
    frame: pl.DataFrame
    """Oldest first: the fields of `Signal`, and `chosen`, false for what a station picked."""
    strangers: pl.Series
    """Artists that the catalog lacks. Their codes follow the catalog's own."""


def complete(events: pl.DataFrame) -> pl.DataFrame:
    """The events with every column, oldest first. Where no subject is given it is the track."""
    absent = {name: None for name in (*TEXTS, "time") if name not in events}
    return (
        events.with_columns(**absent)
        .head(events.height)  # A frame with no columns would gain a row.
        .select(pl.col(TEXTS).cast(pl.String), pl.col("time").cast(pl.Datetime("us", UTC)))
        .with_columns(pl.col("subject").fill_null("track"))
        .sort("time", maintain_order=True)
    )


def signals_of(catalog: Catalog, events: pl.DataFrame) -> Signals:
    """What `complete` events say about taste."""
    deed = pl.concat_str("kind", "subject", separator=" ")
    events = events.with_columns(weight=deed.replace_strict(WEIGHTS, default=None))
    events = events.drop_nulls("weight")
    tracks = catalog.lookup(events["track_id"])
    lead = catalog.attribute("artist")
    artists = np.full(len(tracks), -1, np.int32)
    artists[tracks >= 0] = lead.codes[tracks[tracks >= 0]]
    artists[artists == lead.unknown] = -1
    named, strangers = _artists_by_name(catalog, events["artist"].filter(artists < 0))
    artists[artists < 0] = named
    played, chosen = pl.col("kind") == "played", pl.col("station_id").is_null()
    frame = events.select(
        track=pl.Series(np.where((events["subject"] == "track").to_numpy(), tracks, -1)),
        artist=pl.Series(artists),
        second=(pl.col("time").dt.epoch("ms") / 1000).fill_null(np.nan),
        weight=pl.when(played & ~chosen).then(AIRED_WEIGHT).otherwise("weight"),
        played=played,
        chosen=chosen,
    )
    return Signals(frame, strangers)


def second_of(time: datetime | None) -> float:
    """By default, now. A time without a zone is UTC."""
    time = time or datetime.now(UTC)
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()


def day_of(time: datetime | None) -> int:
    return int(second_of(time) // DAY)


def _artists_by_name(catalog: Catalog, credits: pl.Series) -> tuple[pl.Series, pl.Series]:
    if credits.null_count() == len(credits):
        return pl.repeat(-1, len(credits), eager=True), credits.clear()
    names = credits.unique(maintain_order=True).to_frame("credit")
    names = names.with_columns(name=main_credit(pl.col("credit")))
    names = names.with_columns(
        key=artist_key(pl.col("name")), code=pl.Series(catalog.codes("artist", names["name"]))
    )
    strangers = names.filter(pl.col("code") < 0, pl.col("key").is_not_null())
    strangers = strangers.unique("key", keep="first", maintain_order=True)
    numbered = strangers.select("key").with_row_index("number", catalog.credits.size)
    names = names.join(numbered, on="key", how="left")
    codes = names.select(pl.coalesce("number", "code").cast(pl.Int32)).to_series()
    return credits.replace_strict(names["credit"], codes, default=-1), strangers["name"]
