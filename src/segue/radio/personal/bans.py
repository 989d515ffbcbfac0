"""A listener's bans, found anew in each catalog, so that they outlast merges and refits."""

import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.covering import songs_named
from segue.radio.filters import Bans
from segue.radio.personal.event import SUBJECTS


def bans_of(catalog: Catalog, events: pl.DataFrame) -> Bans:
    bans = Bans(catalog)
    add_bans(bans, catalog, events)
    return bans


def add_bans(bans: Bans, catalog: Catalog, events: pl.DataFrame) -> None:
    """From `complete` events. A track is banned by name too, as it may come with another id."""
    banned = events.filter(pl.col("kind") == "banned")
    for ban in banned.iter_rows(named=True):
        subject = ban["subject"]
        if name := ban.get("track_id" if subject == "track" else SUBJECTS.get(subject, subject)):
            bans.add(subject, name, ban["artist"])
    named = banned.filter(subject="track").drop_nulls(["artist", "title"])
    # One that is here, and was banned with its album, is one "Intro" and not all of the artist's.
    is_absent = pl.Series(catalog.lookup(named["track_id"]) < 0)
    if (named := named.filter(is_absent | pl.col("album").is_null())).height:
        for track_id in catalog.tracks["track_id"].gather(songs_named(catalog, named)):
            bans.add("track", track_id)
