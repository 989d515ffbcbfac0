"""A listener's bans, found anew in each catalog, so that they outlast merges and refits."""

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.identity import song_key
from segue.radio.filters import Bans, tracks_with


def bans_of(catalog: Catalog, events: pl.DataFrame) -> Bans:
    """From `complete` events. A track is banned by name too, as it may come with another id."""
    bans = Bans(catalog)
    banned = events.filter(pl.col("kind") == "banned")
    for subject, column in (("track", "track_id"), *((s, s) for s in ("artist", "album", "genre"))):
        for name in banned.filter(pl.col("subject") == subject)[column].drop_nulls():
            bans.add(subject, name)
    named = banned.filter(pl.col("subject") == "track").drop_nulls(["artist", "title"])
    if named.height:
        for track_id in _same_songs(catalog, named):
            bans.add("track", track_id)
    return bans


def _same_songs(catalog: Catalog, named: pl.DataFrame) -> pl.Series:
    credited = [catalog.credited(artist) for artist in named["artist"]]
    wanted = pl.DataFrame(
        {
            "lead": np.concatenate(credited),
            "title": named["title"].gather(
                np.repeat(np.arange(named.height), list(map(len, credited)))
            ),
        }
    )
    theirs = np.flatnonzero(tracks_with(catalog, "artist", wanted["lead"].to_numpy()))
    candidates = catalog.tracks.select("track_id", "title")[theirs].with_columns(
        lead=pl.Series(catalog.attribute("artist").codes[theirs])
    )
    song = song_key(pl.col("title").cast(pl.String))
    found = candidates.with_columns(song=song).join(
        wanted.with_columns(song=song), on=["lead", "song"], how="semi"
    )
    return found["track_id"]
