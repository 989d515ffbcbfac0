import numpy as np
import polars as pl
import pytest

from segue.corpus.corpus import Corpus


@pytest.fixture(scope="session")
def frame_of():
    """A row per play of these playlists; each keyword is a column with a value per playlist."""

    def build(playlists, **columns):
        return pl.DataFrame(
            {"playlist": f"p{p}", "track_id": f"t{track}", "artist": f"A{track // 3}"}
            | {"title": f"Song {track}"}
            | {name: values[p] for name, values in columns.items()}
            for p, tracks in enumerate(playlists)
            for track in tracks
        )

    return build


@pytest.fixture(scope="session")
def corpus_of(frame_of):
    return lambda playlists, **columns: Corpus.from_frame(frame_of(playlists, **columns))


@pytest.fixture(scope="session")
def scenes():
    """120 playlists. Each keeps to one of four sets of 30 tracks, and climbs by 1 to 3."""
    rng = np.random.default_rng(0)
    return [
        (30 * (p % 4) + (rng.integers(30) + rng.integers(1, 4, 10).cumsum()) % 30).tolist()
        for p in range(120)
    ]
