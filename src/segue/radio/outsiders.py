"""How a track that is not in the catalog counts against those that are."""

from typing import NamedTuple

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.identity import album_key, song_key
from segue.core.arrays import Indices


class Kinship(NamedTuple):
    artists: Indices
    song: int
    """The catalog's code for it, or -1; likewise `album`."""
    album: int


def kinship(catalog: Catalog, artist: str | None, title: str | None, album: str | None) -> Kinship:
    artists = catalog.credited(artist, title)
    theirs = np.flatnonzero(np.isin(catalog.attribute("artist").codes, artists[:1]))
    shared = []
    for column, name, key, codes in (
        ("title", title, song_key, catalog.songs),
        ("album", album, album_key, catalog.albums),
    ):
        code = -1
        if name and len(theirs) and catalog.has(column):
            names = pl.concat([pl.Series([name]), catalog.tracks[column][theirs].cast(pl.String)])
            keys = names.to_frame("name").select(key(pl.col("name"))).to_series()
            if (same := keys[1:].eq_missing(keys[0]).arg_true()).len() and keys[0]:
                code = int(codes[theirs[same[0]]])
        shared.append(code)
    return Kinship(artists, *shared)
