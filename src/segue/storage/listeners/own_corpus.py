"""A corpus of one person's own listening, for a library that has little else to learn from."""

import polars as pl

from segue.corpus.corpus import Corpus
from segue.formats.options import ReadOptions
from segue.formats.sequences import cut


def listening_corpus(tracks: pl.DataFrame) -> Corpus | None:
    """From plays and likes of tracks: unbroken stretches of listening, and the favourites."""
    if tracks.is_empty():
        return None
    heard = (pl.col("kind") == "played") & pl.col("time").is_not_null()
    sequences = cut(tracks.filter(heard), ReadOptions().gap_minutes, "listening")
    others = tracks.filter(~heard).with_columns(playlist=pl.lit("favourites"))
    plays = pl.concat([sequences, others])
    columns = ("playlist", "track_id", "artist", "title", "album", "genre")
    return Corpus.from_frame(plays.select(*columns, owned=False))
