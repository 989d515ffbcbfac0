import numpy as np
import polars as pl
import pytest

from segue.corpus.corpus import Corpus
from segue.models.blend.model import Blend

SCENES, SCENE_TRACKS = 8, 60


@pytest.fixture(scope="session")
def corpus_of():
    """Builds a corpus from playlists of track numbers; track `i` is row `i` of its catalog."""

    def build(playlists, size, weights=None, **attributes):
        tracks = pl.DataFrame(
            {"track_id": [f"t{i}" for i in range(size)], "title": [f"T{i}" for i in range(size)]}
        ).with_columns(pl.Series(name, values, pl.String) for name, values in attributes.items())
        weights = weights or [1.0] * len(playlists)
        rows = [(f"p{p}", f"t{t}", weights[p]) for p, ts in enumerate(playlists) for t in ts]
        plays = pl.DataFrame(rows, ["playlist", "track_id", "weight"], orient="row")
        return Corpus.from_frame(plays, tracks)

    return build


@pytest.fixture(scope="session")
def scenes(corpus_of):
    """Each playlist keeps to one scene, and an even track is mostly followed by the next one."""
    rng, playlists = np.random.default_rng(0), []
    for number in range(240):
        playlist = []
        for pair in rng.permutation(SCENE_TRACKS // 2)[:8] + number % SCENES * SCENE_TRACKS // 2:
            playlist += [2 * pair, 2 * pair + 1][: 1 + (rng.random() < 0.9)]
        playlists.append(playlist)
    size = SCENES * SCENE_TRACKS
    return corpus_of(
        playlists,
        size,
        artist=[f"A{i // 5}" for i in range(size)],
        genre=[f"G{i // (2 * SCENE_TRACKS)}" for i in range(size)],
    )


@pytest.fixture(scope="session")
def blend(scenes):
    return Blend.fit(scenes)
