"""Which tracks are versions of one song, and which are on one release."""

import polars as pl

from segue.catalog.identity import album_key, artist_key, is_stock, song_key
from segue.catalog.tables import as_indices, column, number_rows
from segue.core.arrays import Indices

COMMON_ALBUM = (
    r"greatest|best|hits|collection|anthology|essential|^(?:live|gold|singles|unplugged)$"
)
NO_ALBUM = ["unknown", "unknownalbum", "nonalbumtracks"]


def song_codes(tracks: pl.DataFrame, leads: Indices) -> Indices:
    """A song is a lead artist and a title. With no title or a stock one, a track is its own."""
    title = column(tracks, "title")
    songs = tracks.select(song=pl.when(~is_stock(title)).then(song_key(title))).with_columns(
        lead=leads, untitled=pl.when(pl.col("song").is_null()).then(pl.int_range(pl.len()))
    )
    return number_rows(songs)[0]


def album_codes(tracks: pl.DataFrame, leads: Indices) -> Indices:
    """A release is a title and its album artist, or else its lead artist; -1 if unknown.

    Without an album artist, a title is a compilation when several artists have about one track
    each under it, unless it is a title that everyone uses.
    """
    texts = tracks.select(column(tracks, "album"), column(tracks, "album_artist"))
    rows, first = number_rows(texts)
    by = pl.col("album_artist")
    albums = texts[first].select(
        title=album_key(pl.col("album")).replace(NO_ALBUM, None),
        by=artist_key(by).fill_null(by),
    )
    artists = pl.col("lead").n_unique().over("title")
    compilation = (
        (artists >= 3)
        & (pl.len().over("title") < 2 * artists)
        & ~pl.col("title").str.contains(COMMON_ALBUM)
    )
    releases = (
        albums[rows]
        .with_columns(lead=leads)
        # Sources differ in what they give, so an artist's tracks share any album artist they have.
        .with_columns(by=pl.col("by").fill_null(pl.col("by").min().over("title", "lead")))
        .with_columns(lead=pl.when(pl.col("by").is_null() & ~compilation).then("lead"))
    )
    titled = pl.col("title").is_not_null()
    code = pl.when(titled).then(pl.Series(number_rows(releases)[0])).rank("dense").cast(pl.Int32)
    return as_indices(releases.select(code - 1).to_series())
