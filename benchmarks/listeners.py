"""Simulated listeners. Each one's history is a few of a corpus's playlists."""

from collections import Counter
from datetime import UTC, datetime

import numpy as np
import polars as pl

from segue.corpus.corpus import Corpus
from segue.models.base import Predictor
from segue.radio.personal.listener import Listener
from segue.radio.station import Airing

NOW = datetime(2026, 1, 1, tzinfo=UTC)
SESSION = 30


def history(corpus: Corpus, seed: int, playlists: int) -> pl.DataFrame:
    """Random playlists, each heard on a day of the last two years."""
    rng = np.random.default_rng(seed)
    heard = corpus.select(rng.choice(np.flatnonzero(np.diff(corpus.offsets) >= 20), playlists))
    days = np.repeat(rng.integers(7, 730, playlists), np.diff(heard.offsets))
    minutes = 4 * (np.arange(len(days)) - np.repeat(heard.offsets[:-1], np.diff(heard.offsets)))
    time = NOW + pl.duration(minutes=pl.Series(minutes - days * 24 * 60))
    return corpus.tracks[heard.plays].select("track_id", kind=pl.lit("played"), time=time)


def commonest_genre(model: Predictor, events: pl.DataFrame, seed: int) -> str:
    """Of their own radio, so that a dislike of it matters."""
    picks = Listener(model, events, NOW).station(seed=seed).next(200)
    genres = model.catalog.tracks["genre"].gather([pick.track for pick in picks])
    return Counter(genres.drop_nulls()).most_common(1)[0][0]


def skips(
    model: Predictor,
    events: pl.DataFrame,
    disliked: str,
    seed: int,
    *,
    feedback: bool,
    noise: float,
) -> np.ndarray:
    """Which tracks of a session they skip: the genre's, except when they act at odds by `noise`."""
    listener, log = Listener(model, events, NOW), []
    station, rng = listener.station(seed=seed), np.random.default_rng(seed)
    tracks = model.catalog.tracks
    for _ in range(SESSION):
        track = station.next()[0].track
        skipped = (tracks["genre"][track] == disliked) != (rng.random() < noise)
        log.append(Airing(tracks["track_id"][track], skipped=skipped))
        if feedback:
            listener.hear("skipped" if skipped else "played", "track", log[-1].track_id)
            station.replay(log)
    return np.array([airing.skipped for airing in log])
