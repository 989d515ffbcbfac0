"""What a catalog's columns add to the blend, where most tracks have been played once or never."""

from collections.abc import Iterator

import numpy as np

import segue
from benchmarks.harness import Figure, real_corpus
from segue.catalog.catalog import Catalog
from segue.core.arrays import row_numbers

SEEDS = (1, 2, 3)
TRAINING_SHARE, POSITIONS = 0.8, 1000
NAMES = ("track_id", "artist", "title", "album")


def run(seeds: tuple[int, ...] = SEEDS) -> Iterator[Figure]:
    corpus = real_corpus("spotify_songs")
    bare = segue.Corpus(
        Catalog(corpus.tracks.select(NAMES)), corpus.offsets, corpus.plays, corpus.playlists
    )
    known, unknown = (np.exp(np.mean([_loss(c, seed) for seed in seeds])) for c in (corpus, bare))
    yield Figure(
        "spotify_songs: perplexity with its attributes over that without",
        known / unknown,
        at_most=0.6,
        detail=f"{known:,.0f} against {unknown:,.0f}",
    )


def _loss(corpus: segue.Corpus, seed: int) -> float:
    """Every track stays in the catalog, so the test's unplayed ones count."""
    rng = np.random.default_rng(seed)
    train, test = map(
        corpus.select, np.split(rng.permutation(len(corpus)), [int(TRAINING_SHARE * len(corpus))])
    )
    later = np.flatnonzero(np.arange(len(test.plays)) > test.offsets[row_numbers(test.offsets)])
    positions = np.sort(rng.permutation(later)[:POSITIONS])
    blend = segue.fit(train, styles=False).predictor
    return -blend.judge(test.offsets, test.plays, positions).log_probability.mean()
