"""A small music world with a planted answer: playlists keep to one of four genres, mostly."""

from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np
import polars as pl

from segue.corpus.corpus import Corpus
from segue.models.registry import fit_predictor
from segue.radio.personal.listener import Listener

NOW = datetime(2026, 6, 1, 12, tzinfo=UTC)
GENRES = ("folk", "jazz", "metal", "soul")
ARTISTS, TRACKS = 50, 8


def track(genre, artist, number=0):
    return f"{genre}-{artist}-{number}"


@cache
def plays():
    rng = np.random.default_rng(0)
    rows = []
    for playlist in range(400):
        for _ in range(20):
            genre = GENRES[playlist % 4 if rng.random() < 0.97 else rng.integers(4)]
            artist, number = rng.integers(ARTISTS), rng.integers(TRACKS)
            guest = " feat. Gus Guest" if (artist, number) in ((0, 0), (1, 0)) else ""
            credit, title = f"{genre} {artist}{guest}", f"Song {number} of {artist}"
            rows.append((str(playlist), track(genre, artist, number), credit, title, genre))
    return pl.DataFrame(rows, ["playlist", "track_id", "artist", "title", "genre"], orient="row")


@cache
def model(name="blend", without=()):
    return fit_predictor(Corpus.from_frame(plays().drop(without)), name)


def event(kind="played", track_id=None, days=30, **fields):
    time = None if days is None else NOW - timedelta(days=days)
    return {"kind": kind, "track_id": track_id, "time": time, **fields}


def heard(genre, artists=range(20), days=30, each=3):
    """Plays that are hours apart, so that they make no sequences."""
    tracks = [track(genre, artist, number) for artist in artists for number in range(1, each + 1)]
    return [event("played", track_id, days + i / 24) for i, track_id in enumerate(tracks)]


def frame(events):
    return pl.DataFrame(events, infer_schema_length=None)


def listener(events, name="blend", **options):
    return Listener(model(name, **options), frame(events), NOW)


def aired(station, n=100):
    picks = station.next(n)
    tracks = station.catalog.tracks[[pick.track for pick in picks]]
    return tracks.with_columns(
        reason=pl.Series([pick.reason for pick in picks]),
        style=pl.col("track_id").str.split("-").list.first(),
        number=pl.col("track_id").str.split("-").list.get(1).cast(int),
    )


def first_picks(person, steering=None, stations=150):
    """The very next pick of many stations."""
    return pl.concat(aired(person.station(steering, seed=seed), 1) for seed in range(stations))


def share(rows, style):
    return (rows["style"] == style).mean()
