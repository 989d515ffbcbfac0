"""Playlists that their source marks private, and whose they are."""

from dataclasses import replace

import polars as pl

from segue.catalog.tables import column
from segue.formats.reading import Failure, Reading

UNCLAIMED = ""
"""The owner of a private playlist that was imported for no listener."""


def owner(playlists: pl.DataFrame) -> pl.Expr:
    """Of each playlist; null for a shared one."""
    named = column(playlists, "playlist_listener").fill_null(UNCLAIMED)
    return pl.when(column(playlists, "playlist_private") == "yes").then(named).alias("owner")


def owners(playlists: pl.DataFrame) -> pl.DataFrame:
    return playlists.select(owner(playlists)).drop_nulls().unique().sort("owner")


def claimed(reading: Reading | Failure, listener: str | None) -> Reading | Failure:
    """With its private playlists made the listener's."""
    if isinstance(reading, Failure) or "playlist_private" not in reading.plays:
        return reading
    whose = pl.when(pl.col("playlist_private") == "yes").then(pl.lit(listener, pl.String))
    return replace(reading, plays=reading.plays.with_columns(playlist_listener=whose))
