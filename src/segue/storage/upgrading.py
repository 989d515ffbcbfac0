"""The corpus of format version 1, worked out again by today's rules.

That version made one track of all namesakes. Where one splits, its id, and so its history, stays
with the audio that was played for it, and its bans reach every part.
"""

import os
import sqlite3
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from segue.catalog.identity import artist_key, is_stock, main_credit, song_key
from segue.catalog.linking import LINKS
from segue.catalog.tables import column
from segue.importing.addresses import without_secrets
from segue.importing.assembly import Assembly
from segue.importing.contents import Contents
from segue.importing.lasting_ids import places
from segue.importing.tables import NO_TABLES
from segue.storage.listeners.events import current_ids, fetch_events, insert_events
from segue.storage.snapshot import Snapshot


class Upgrade(NamedTuple):
    tables: dict[str, pl.DataFrame]
    parts: pl.DataFrame
    """The id that each track `was` part of, and its own `track_id`."""


def upgraded(before: Snapshot) -> Upgrade:
    old = Contents.of(before)
    entries = old.entries.drop(LINKS, strict=False).with_columns(
        without_secrets(old.entries["location"]),
        by_name=pl.lit(None, pl.String),
        was=_old_ids(old, before),
    )
    # That version read fewer tags, so the next scan must open every file again.
    holdings = old.holdings.with_columns(reread=pl.col("file").is_not_null())
    marked = replace(old, entries=entries, holdings=holdings).settled()
    was = marked.entries.select(column(marked.entries, "was")).to_series()
    contents = replace(marked, entries=marked.entries.drop("was", strict=False))

    # A name whose key has changed must still lead from the old id to the new.
    names = pl.DataFrame({"alias": contents.entries["by_name"], "track_id": was}).drop_nulls()
    known = pl.concat([before["aliases"]["alias"], before["tracks"]["track_id"]])
    names = names.filter(~pl.col("alias").is_in(known.implode())).unique("alias", keep="first")
    played = _played(contents, was, before)
    remembered = NO_TABLES | {
        "tracks": before["tracks"],
        "audio": before["audio"],
        "aliases": pl.concat([before["aliases"], names]),
        "issued": places(contents.entries, played).with_columns(played["track_id"]),
    }
    assembly = Assembly(contents, remembered)
    # A playlist's path that was taken for the wrong file was never part of that file's track.
    sure = contents.entries["location"].is_null().scatter(contents.holdings["entry"], True)
    parts = pl.DataFrame({"was": was, "track_id": assembly.ids}).filter(sure)
    return Upgrade(assembly.tables(), parts.drop_nulls().unique(maintain_order=True))


def extend_bans(
    db: sqlite3.Connection, before: Snapshot, after: Snapshot, parts: pl.DataFrame
) -> None:
    """Ban each track that a ban covered, and that is no longer the banned song."""
    song = pl.struct(artist_key(main_credit(pl.col("artist"))), song_key(pl.col("title")))
    listeners = db.execute("SELECT DISTINCT listener FROM events WHERE kind = 'banned'").fetchall()
    if not listeners:
        return
    songs = before["tracks"].select(was="track_id", song=song)
    parted = (
        parts.join(after["tracks"].select("track_id", "artist", "title"), on="track_id")
        .filter(pl.col("was").is_duplicated() | is_stock(pl.col("title")))
        .join(songs, on="was")
        .drop("was")
    )
    for (listener,) in listeners:
        bans = fetch_events(db, "listener = ? AND kind = 'banned' AND subject = 'track'", listener)
        covered = (
            current_ids(bans, before)
            .select("kind", "subject", "time", was="track_id")
            .join(songs, on="was")
            .join(parted, on="song")
            .join(current_ids(bans, after), on="track_id", how="anti")
            .unique("track_id")
            .sort("track_id")
        )
        insert_events(db, listener, covered)


def _old_ids(old: Contents, before: Snapshot) -> pl.Series:
    """The id of the track that each entry belonged to."""
    entries = old.entries.select(
        column(old.entries, name) for name in ("track_id", "location", "external_id", "by_name")
    )
    found = (
        pl.col(name).replace_strict(
            before[table][name], before[table]["track_id"], default=None, return_dtype=pl.String
        )
        for table, name in (("audio", "location"), ("external", "external_id"))
    )
    ids = pl.coalesce("track_id", *found, before.aliased(entries["by_name"]), "by_name")
    return entries.select(ids).to_series()


def _played(contents: Contents, was: pl.Series, before: Snapshot) -> pl.DataFrame:
    """The holding that was streamed for each `track_id`: its last file, or else its last song."""
    held = contents.holdings.with_columns(track_id=was.gather(contents.holdings["entry"]))
    turns = before["audio"].select(file="location").with_row_index("turn")
    held = held.filter(contents.audible()).join(turns, on="file", how="left")
    # Where a folder has been renamed, the last file was dead, and its copy stands for it.
    rivals = held.filter(pl.col("track_id").is_duplicated())["file"].drop_nulls()
    there = pl.col("file").is_in([file for file in rivals if os.path.exists(file)])  # noqa: PTH110
    return held.sort(there, "turn", "entry").unique("track_id", keep="last", maintain_order=True)
