"""The paper's augmentation: near-copies of each playlist in place of the original."""

import numpy as np
import polars as pl

from segue.core.arrays import offsets_of
from segue.corpus.corpus import Corpus

COPIES = 10


def augment(corpus: Corpus, rng: np.random.Generator) -> Corpus:
    """Nine copies of each playlist that each lack one random track, then one rotated at random.

    Playlist `p` becomes playlists `10p` to `10p + 9`. A playlist of one track is copied whole,
    since nothing would be left of it. Augment after splitting: copies on both sides would leak.
    """
    originals = np.repeat(np.arange(len(corpus)), COPIES)
    lengths = np.diff(corpus.offsets)[originals]
    shortened = (np.arange(len(originals)) % COPIES < COPIES - 1) & (lengths > 1)
    offsets = offsets_of(lengths - shortened)
    # Any track may go, but a pivot at 0 would leave the playlist as it is.
    cuts = rng.integers(np.where(shortened, 0, 1), np.maximum(lengths, 2)).clip(max=lengths)

    # Each copy is two runs of the original: around the cut, or from it and then up to it.
    starts = corpus.offsets[originals]
    head, tail = (starts, cuts), (starts + cuts + shortened, lengths - cuts - shortened)
    runs = np.stack([np.where(shortened, head, tail), np.where(shortened, tail, head)], axis=-1)
    run_starts, run_lengths = runs.reshape(2, -1)
    places = np.repeat(run_starts - offsets_of(run_lengths)[:-1], run_lengths)
    places += np.arange(len(places))

    name = pl.format("{} #{}", "playlist", pl.int_range(pl.len()) % COPIES + 1)
    playlists = corpus.playlists[originals].with_columns(playlist=name)
    return Corpus(corpus.listed, offsets, corpus.plays[places], playlists)
