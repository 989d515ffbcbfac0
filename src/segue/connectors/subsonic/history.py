"""What a Subsonic server knows of a person: their stars, and a count of plays for each song."""

import polars as pl

from segue.catalog.catalog import UNKNOWN_DURATION
from segue.catalog.identity import recording_key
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
_STARS = "stars"
_NAMES = ("artist", "album", "title")
_SUBTITLE = r"\s+(?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\])$"


def follow_stars(run: Run, starred: Json, *, again: bool = True) -> None:
    """Make the stars likes, and take back the likes of what is no longer starred.

    Without `again`, nothing is done if they are the same as last time.
    """
    listener, reading = run.needs_listener("a star"), _stars(starred)
    now = set(reading.events.select(pl.concat_str("subject", *_NAMES, ignore_nulls=True))[:, 0])
    if (before := run.state.get(_STARS)) is None:
        # Stars that were synced before they were followed cannot be told from removed ones.
        likes = run.store.listeners.events(listener, kind="liked", origin=reading.format)
        run.store.listeners.retract(listener, "liked", likes["id"])
    elif now == set(before) and not again:
        return
    elif not now.issuperset(before):
        # A like that another source has too stays, as that one's.
        run.store.histories.remove(listener, [reading.source])
    run.add_events(reading)
    run.state.update({_STARS: sorted(now)})


def _stars(starred: Json) -> Reading:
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
    tracks = _with_held(counted, listeners.events(listener, kind="played")).with_columns(
        dated=pl.col("last").is_not_null() & ~pl.col("has_last")
    )
    short = pl.col("count") - pl.col("held")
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


def _with_held(counted: pl.DataFrame, plays: pl.DataFrame) -> pl.DataFrame:
    """With how many plays of each track are `held`, and whether its last is one (`has_last`).

    Navidrome adds a subtitle to a song's title, but not when it scrobbles. So the plays of the
    bare title count too, as far as no song of that title needs them.
    """
    title = pl.col("title")
    plays = plays.select(
        "track_id", second=pl.col("time").dt.epoch("s"), name=recording_key(pl.col("artist"), title)
    )
    bare = recording_key(pl.col("artist"), title.str.replace(_SUBTITLE, ""))
    counted = counted.with_columns(name=pl.when(title.str.contains(_SUBTITLE)).then(bare))
    own = counted.join(plays.drop("name"), "track_id")
    of_bare = counted.join(plays, "name").filter(pl.col("track_id") != pl.col("track_id_right"))

    apart = (pl.col("second") - pl.col("last")).abs()
    last = pl.concat([own, of_bare], how="diagonal").filter(apart <= pl.col("duration") + SAME_PLAY)
    needed = plays.join(counted.select("track_id", "count"), "track_id", how="left")
    is_spare = pl.int_range(pl.len()).over("track_id") >= pl.col("count").fill_null(0)
    spare = needed.filter(is_spare).group_by("name").agg(spare=pl.len().cast(pl.Int64))
    tracks = (
        counted.join(own["track_id"].value_counts(name="held"), "track_id", how="left")
        .join(spare, "name", how="left")
        .with_columns(pl.col("held", "spare").fill_null(0).cast(pl.Int64))
    )
    short = (pl.col("count") - pl.col("held")).clip(0)
    left = (pl.col("spare") - (short.cum_sum().over("name") - short)).clip(0)
    return tracks.with_columns(
        held=pl.col("held") + left, has_last=pl.col("track_id").is_in(last["track_id"].implode())
    )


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
