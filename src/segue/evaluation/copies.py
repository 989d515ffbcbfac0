"""The training playlists as one model gets to see them."""

from dataclasses import replace

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.corpus.corpus import Corpus


def ids_only(corpus: Corpus) -> Corpus:
    """With no names, attributes, curators or dates."""
    nothing = pl.lit(None, pl.String)
    tracks = corpus.listed.tracks.select("track_id", artist=nothing, title=nothing)
    playlists = corpus.playlists.select(n for n in ("playlist", "weight") if n in corpus.playlists)
    return Corpus(Catalog(tracks), corpus.offsets, corpus.plays, playlists)


def read_only(corpus: Corpus) -> Corpus:
    """A copy whose arrays refuse a write. What cannot refuse is at least shared with no one.

    Segue's own models get the original, since numba would compile them again for such arrays.
    """
    copy = replace(
        corpus,
        listed=corpus.listed.take(np.arange(len(corpus.listed))),
        offsets=corpus.offsets.copy(),
        plays=corpus.plays.copy(),
        playlists=corpus.playlists.clone(),
        times=None if corpus.times is None else corpus.times.clone(),
    )
    for array in (copy.offsets, copy.plays, copy.play_counts, copy.weights):
        array.flags.writeable = False
    return copy
