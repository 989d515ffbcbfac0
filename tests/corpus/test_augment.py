import numpy as np
import polars as pl

from segue.corpus.augment import augment
from segue.corpus.corpus import Corpus


def corpus_of(lengths):
    names = np.repeat(np.arange(len(lengths)), lengths).astype(str)
    ids = np.arange(len(names)).astype(str)
    return Corpus.from_frame(pl.DataFrame({"playlist": names, "track_id": ids, "curator": names}))


def test_nine_copies_lack_one_track_and_the_tenth_is_rotated():
    corpus = corpus_of([5, 2, 9])
    copies = augment(corpus, np.random.default_rng(0))
    assert len(copies) == copies.playlists["playlist"].n_unique() == 30
    assert copies.playlists["curator"].to_list() == ["0"] * 10 + ["1"] * 10 + ["2"] * 10
    for number in range(30):
        original, copy = corpus.playlist(number // 10).tolist(), copies.playlist(number).tolist()
        if number % 10 < 9:
            assert copy in [original[:i] + original[i + 1 :] for i in range(len(original))]
        else:
            assert copy in [original[i:] + original[:i] for i in range(1, len(original))]


def test_every_removal_and_pivot_occurs():
    corpus = corpus_of([4]).select(np.zeros(50, int))
    copies = augment(corpus, np.random.default_rng(0))
    assert len({tuple(copies.playlist(number)) for number in range(len(copies))}) == 4 + 3


def test_a_playlist_of_one_track_is_copied_whole():
    copies = augment(corpus_of([1, 3]), np.random.default_rng(0))
    assert [copies.playlist(number).tolist() for number in range(10)] == [[0]] * 10
