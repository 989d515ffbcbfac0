"""A corpus of one person's own listening, for a library that has nothing else to learn from."""

import polars as pl

from segue.corpus.corpus import Corpus
from segue.formats.options import ReadOptions
from segue.formats.sequences import cut


def listening_corpus(events: pl.DataFrame) -> Corpus | None:
    """Their unbroken stretches of listening, and their favourites; None if there are too few."""
    tracks = events.filter(pl.col("subject") == "track", pl.col("kind").is_in(["played", "liked"]))
    if tracks["track_id"].n_unique() < 2:
        return None
    heard = (pl.col("kind") == "played") & pl.col("time").is_not_null()
    sequences = cut(tracks.filter(heard), ReadOptions().gap_minutes, "listening")
    others = tracks.filter(~heard).with_columns(playlist=pl.lit("favourites"))
    plays = pl.concat([sequences, others])
    columns = ("playlist", "track_id", "artist", "title", "album", "genre")
    return Corpus.from_frame(plays.select(*columns, owned=False))
