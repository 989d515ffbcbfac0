"""Album order as weak playlists, so that a folder of music gives a model by itself."""

import polars as pl

from segue.catalog.identity import album_key, artist_key, main_credit
from segue.catalog.tables import column
from segue.core.arrays import Mask

ALBUM_WEIGHT = 0.1
"""An album mostly says that an artist follows the same artist, which a radio has little use for."""

_DISC_FOLDER = r"(?i)[/\\](?:cd|dis[ck]) ?\d+$"


def album_playlists(held: pl.DataFrame, played: Mask) -> pl.DataFrame:
    """A playlist for each album that has a track which no real playlist plays.

    `held` has the entries of holdings, with their `track`, `owned` and `file`. Files without an
    album go by their folder.
    """
    folder = pl.col("file").str.replace(r"[/\\][^/\\]*$", "").str.replace(_DISC_FOLDER, "")
    album, number = column(held, "album"), column(held, "track_number").cast(pl.Int64)
    # A compilation has one folder but many artists.
    by = pl.coalesce(
        folder, artist_key(column(held, "album_artist")), artist_key(main_credit(pl.col("artist")))
    )
    ordered = held.filter(pl.col("owned") | (album.is_not_null() & number.is_not_null()))
    return (
        ordered.select(
            "track",
            "file",
            playlist=pl.coalesce(album, folder, "artist", pl.lit("")),
            album=album_key(album),
            by=by,
            disc=column(held, "disc_number").cast(pl.Int64).fill_null(1),
            number=number,
            played=pl.Series(played[ordered["track"].to_numpy()]),
        )
        # The same album may be both in a folder and on a server.
        .sort(pl.col("file").is_null(), maintain_order=True)
        .filter(pl.col("file").is_not_null() | pl.col("track").is_first_distinct())
        .sort("by", "album", "disc", "number", "file", nulls_last=True, maintain_order=True)
        .group_by("by", "album", maintain_order=True)
        .agg(
            pl.col("playlist").first(),
            pl.col("played").all(),
            tracks=pl.col("track").unique(maintain_order=True),
        )
        .filter(~pl.col("played"))
        .select("playlist", "tracks", weight=pl.repeat(ALBUM_WEIGHT, pl.len()))
    )
