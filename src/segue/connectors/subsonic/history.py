"""What a Subsonic server knows of a person: their stars, and a count of plays for each song."""

import polars as pl

from segue.catalog.catalog import UNKNOWN_DURATION
from segue.connectors.collection import described
from segue.connectors.run import Run
from segue.connectors.subsonic.client import listed
from segue.connectors.subsonic.songs import song_rows
from segue.core.http import Json
from segue.formats import entries
from segue.formats.parsing.fields import ordinal
from segue.formats.parsing.records import flatten
from segue.formats.parsing.times import parse_times
from segue.formats.reading import Reading
from segue.radio.personal.event import MOST_PLAYS

SAME_PLAY = 120
"""Seconds, beyond a track's length, within which two reports are of one play."""


def stars(starred: Json) -> Reading:
    songs = song_rows(listed(starred, "song")).filter(pl.col("skip").is_null())
    albums = flatten(listed(starred, "album"), ["artist", "name", "starred"])
    artists = flatten(listed(starred, "artist"), ["name", "starred"])
    parts = {
        "track": described("subsonic", songs).with_columns(songs["starred"]),
        "album": entries.typed(albums.select("artist", "starred", album="name")),
        "artist": entries.typed(artists.select("starred", artist="name")),
    }
    events = pl.concat(
        [p.with_columns(subject=pl.lit(s)) for s, p in parts.items()], how="diagonal"
    )
    events = events.with_columns(
        kind=pl.lit("liked"),
        time=parse_times(events["starred"], zone="UTC").utc,
        seconds=pl.lit(None, pl.Float64),
    )
    return Reading("subsonic:stars", "subsonic", events=events.drop("starred"))


def top_up_plays(run: Run, listener: str, songs: pl.DataFrame) -> None:
    """Add plays until the listener has as many of each track as the server counts.

    Counting what they have, from any source, keeps a scrobbled play from being added again.
    Only the last play of a song has a time.
    """
    counted = _counted(run, songs)
    if counted.is_empty():
        return
    listeners = run.store.listeners
    held = listeners.events(listener, kind="played").join(counted, "track_id")
    apart = (pl.col("time").dt.epoch("s") - pl.col("last")).abs()
    held = held.group_by("track_id").agg(
        held=pl.len(), has_last=(apart <= pl.col("duration") + SAME_PLAY).any()
    )
    tracks = counted.join(held, "track_id", how="left").with_columns(
        dated=pl.col("last").is_not_null() & ~pl.col("has_last").fill_null(False)
    )
    short = pl.col("count") - pl.col("held").fill_null(0)
    plays = (
        tracks.with_columns(nth=pl.int_ranges(pl.max_horizontal(short, "dated")))
        .filter(pl.col("nth").list.len() > 0)
        .explode("nth")
        .with_columns(
            kind=pl.lit("played"),
            subject=pl.lit("track"),
            time=pl.when(pl.col("dated") & (pl.col("nth") == 0)).then("last"),
            origin=pl.lit("subsonic"),
            source=pl.lit("subsonic:plays"),
        )
    )
    run.tally["new events"] += listeners.insert(listener, plays)


def _counted(run: Run, songs: pl.DataFrame) -> pl.DataFrame:
    """A row for each played track. Two files of one recording are one track."""
    songs = songs.with_columns(count=ordinal(pl.col("play_count"))).drop_nulls("count")
    played = described("subsonic", songs).with_columns(
        songs["count"],
        external_id=songs["id"],
        last=parse_times(songs["played"], zone="UTC").utc.dt.epoch("s"),
    )
    return (
        played.join(run.store.snapshot().external_ids("subsonic"), "external_id")
        .group_by("track_id", maintain_order=True)
        .agg(
            pl.col("artist", "title", "album").first(),
            pl.col("duration").fill_null(UNKNOWN_DURATION).max(),
            pl.col("count").cast(pl.Int64).sum().clip(upper_bound=MOST_PLAYS),
            pl.col("last").max(),
        )
    )
