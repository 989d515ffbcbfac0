"""Imported histories and favourites, less what the listener's record already holds."""

import json
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from segue.catalog.identity import album_key, artist_key, name_key
from segue.catalog.linking import CODES, IDENTIFYING, NAMES, links_of, tidied
from segue.catalog.tables import column, number_rows
from segue.core.arrays import Array
from segue.formats.reading import Reading
from segue.importing.lasting_ids import BY_NAME
from segue.importing.staging import stacked
from segue.radio.personal.event import KINDS, MOST_PLAYS, SUBJECTS
from segue.storage.database import Database
from segue.storage.listeners.events import current_ids, fetch_events, with_ids
from segue.storage.snapshot import Snapshot

SAME_PLAY_SECONDS = 90
"""Services differ this much over when one play began: some keep only the minute."""

_BATCH = 50_000
_ROUNDS = 10
_HEARD = pl.col("kind").is_in(["played", "skipped"])


class Unrecorded(NamedTuple):
    new: pl.DataFrame
    repeats: pl.DataFrame
    """The id of each `event` that a further `source` has too."""


def batches(events: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Few enough at a time to compare in memory, each reading's in order of time.

    The undated stay together, as they are counted off.
    """
    order = events.select(pl.arg_sort_by("reading", "time", maintain_order=True)).to_series()
    dated = events["time"].gather(order).is_not_null().arg_true()
    for start, stop in pairwise([0, *dated[_BATCH::_BATCH], events.height]):
        yield events[order[start:stop].sort()]


def as_events(readings: list[Reading], snapshot: Snapshot) -> pl.DataFrame:
    """The usable events in the stored columns, with the number of their `reading`."""
    rows = stacked([reading.events for reading in readings])
    texts = rows.select(column(rows, name) for name in (*IDENTIFYING, "album", "genre"))
    numbers, first = number_rows(texts)
    entries = tidied(texts[first])
    links = links_of(entries)
    external = snapshot["external"]
    # What the library knows now, by the surest link; or else the id that the name would get.
    known = pl.coalesce(
        "track_id",
        *(snapshot.aliased(links[name]) for name in CODES),
        pl.col("external_id").replace_strict(
            external["external_id"], external["track_id"], default=None, return_dtype=pl.String
        ),
        *(_if_known(links[name], snapshot) for name in NAMES),
        links["by_name"],
    )
    described = entries.select(
        "artist",
        "title",
        "album",
        "genre",
        track_id=known,
        reference=pl.coalesce(links[name] for name in CODES),
    )
    formats = pl.Series([reading.format for reading in readings])
    sources = pl.Series([reading.source for reading in readings])
    time = pl.col("time").dt.epoch("us") / 1e6 if "time" in rows else pl.lit(None, pl.Float64)
    of_track = pl.col("subject") == "track"
    named = pl.any_horizontal(
        of_track & pl.col("track_id").is_not_null(),
        *((pl.col("subject") == s) & pl.col(name).is_not_null() for s, name in SUBJECTS.items()),
    )
    return (
        rows.select(
            "reading",
            column(rows, "kind").fill_null("played"),
            column(rows, "subject").fill_null("track"),
            pl.col("seconds") if "seconds" in rows else pl.lit(None, pl.Float64).alias("seconds"),
            time=time,
            origin=formats.gather(rows["reading"]),
            source=sources.gather(rows["reading"]),
        )
        .hstack(described[numbers])
        .with_columns(pl.when(of_track).then(pl.col("track_id", "reference")))
        .filter(named & pl.col("kind").is_in(KINDS))
    )


def unrecorded(
    events: pl.DataFrame, database: Database, listener: str, snapshot: Snapshot
) -> Unrecorded:
    """The events that neither the store nor an earlier reading has."""
    stored = current_ids(_stored_near(events, database, listener), snapshot)
    everything = pl.concat(
        [stored.with_columns(reading=pl.lit(-1, pl.Int32)), events], how="diagonal", rechunk=False
    ).with_row_index("row")
    everything = everything.with_columns(twin=_twins(everything))
    read = everything.slice(stored.height)
    is_new = pl.col("twin") == pl.col("row")
    new = with_ids(read.filter(is_new).sort("time", maintain_order=True))

    kept = [rows.select("row", "id", "source") for rows in (everything.head(stored.height), new)]
    repeats = (
        read.filter(~is_new)
        .select("twin", "source")
        .unique()
        .join(pl.concat(kept), left_on="twin", right_on="row", suffix="_kept")
        .filter(pl.col("source") != pl.col("source_kept"))
    )
    return Unrecorded(new, repeats.select("source", event="id"))


def _stored_near(events: pl.DataFrame, database: Database, listener: str) -> pl.DataFrame:
    """Those that the events may repeat. A scrobble should not cost a pass over a whole history."""
    hours = (events["time"].drop_nulls() // 3600 * 3600).unique().to_list()
    theirs = "SELECT rowid FROM events WHERE listener = ?1"
    near = [
        "SELECT e.rowid FROM json_each(?2) AS hour CROSS JOIN events AS e WHERE listener = ?1 "
        "AND time BETWEEN hour.value - ?3 AND hour.value + 3600 + ?3"
    ]
    if events["time"].has_nulls():
        near.append(f"{theirs} AND time IS NULL")
    if not events.select(_HEARD.all()).item():
        near.append(f"{theirs} AND kind IN ('liked', 'banned')")
    condition = f"rowid IN ({' UNION ALL '.join(near)})"
    with database.connection() as db:
        return fetch_events(db, condition, listener, json.dumps(hours), SAME_PLAY_SECONDS)


def _twins(events: pl.DataFrame) -> Array:
    """For each event, the `row` of the one that stands for it, which may be its own."""
    time = pl.col("time")
    events = events.select(
        "row",
        "time",
        "reading",
        pl.col("origin").fill_null(""),
        about=_subjects(events),
        heard=_HEARD,
        # Liking twice says no more than liking once, and nor does a play at the same instant.
        opinion=pl.when(~_HEARD).then("kind"),
        second=pl.when(_HEARD).then(time.floor()),
    )
    # Plays without a time stand for a count, so equal ones are counted off.
    counted = pl.col("heard") & time.is_null()
    nth = pl.when(counted).then(counted.cum_sum().over("reading", "about").clip(1, MOST_PLAYS))
    numbers, first = number_rows(events.select("about", "opinion", "second", nth=nth))
    twins = first[numbers]

    plays = events[first].filter("heard").select("row", "about", "time", "origin", "reading")
    plays = plays.drop_nulls().sort("time", maintain_order=True)
    for origin in events.filter(pl.col("reading") >= 0)["origin"].unique(maintain_order=True)[::-1]:
        echoes = _echoes(plays, origin)
        stands_for = np.arange(len(twins), dtype=np.int32)
        stands_for[echoes["row"].to_numpy()] = echoes["other"].to_numpy()
        twins = stands_for[twins]
        plays = plays.join(echoes, on="row", how="anti", maintain_order="left")
    return twins.astype(np.uint32)


def _if_known(names: pl.Series, snapshot: Snapshot) -> pl.Series:
    aliased = snapshot.aliased(names)
    known = names.zip_with(names.is_in(snapshot["tracks"]["track_id"].implode()), aliased)
    return snapshot.aliased(BY_NAME + names).fill_null(known)


def _subjects(events: pl.DataFrame) -> pl.Series:
    """One number for each track, album, artist or genre."""
    names = events.select(
        "subject",
        "track_id",
        pl.when(pl.col("subject") != "track").then(pl.col("artist", "album", "genre")),
    )
    numbers, first = number_rows(names)
    keys = names[first].with_columns(
        artist=artist_key(pl.col("artist")),
        album=album_key(pl.col("album")),
        genre=name_key(pl.col("genre")),
    )
    return pl.Series(number_rows(keys)[0][numbers])


def _echoes(plays: pl.DataFrame, origin: str) -> pl.DataFrame:
    """The `row` of each new play of this format that another format has, and that `other` row."""
    ours = plays.filter(pl.col("origin") == origin, pl.col("reading") >= 0)
    others = plays.filter(pl.col("origin") != origin).select("about", "time", other="row")
    echoes = []
    # Two of ours may be nearest to one of theirs; the loser may still have another within reach.
    for _ in range(_ROUNDS):
        near = ours.join_asof(
            others,
            on="time",
            by="about",
            strategy="nearest",
            tolerance=SAME_PLAY_SECONDS,
            check_sortedness=False,
        ).drop_nulls("other")
        pairs = near.unique("other", keep="first")
        echoes.append(pairs.select("row", "other"))
        if pairs.height == near.height:
            break
        ours = near.join(pairs, on="row", how="anti", maintain_order="left").drop("other")
        others = others.join(pairs, on="other", how="anti", maintain_order="left")
    return pl.concat(echoes)
