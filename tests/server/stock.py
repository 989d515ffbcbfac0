"""A small library in which a few artists dominate, and a check of the rules that shares no code."""

import random
import time
from collections import Counter
from itertools import groupby

import polars as pl

from segue.formats.read import read_sources
from segue.library.library import Library

WINDOW = 3 * 3600
GENRES = ("Rock", "Jazz", "Folk")
TRACKS = {
    f"t{artist}-{song}": {
        "artist": f"Band {artist}",
        "title": f"Song {artist}.{song}",
        "album": f"Album {artist}.{song // 6}",
        "genre": GENRES[artist % 3],
        "duration": 150.0 + 15 * song,
    }
    for artist in range(60)
    for song in range(12)
}


def playlists(count=150, seed=0):
    rng = random.Random(seed)
    rows = [("all", track) for track in TRACKS]
    for playlist in range(count):
        artists = range(playlist % 3, 60, 3)
        for artist in rng.choices(artists, [1 / (1 + a) ** 1.5 for a in artists], k=20):
            rows.append((f"list {seed}.{playlist}", f"t{artist}-{rng.randrange(12)}"))
    return pl.DataFrame([{"playlist": name, "track_id": t, **TRACKS[t]} for name, t in rows])


def stocked(folder):
    playlists().write_csv(folder / "playlists.csv")
    library = Library(folder / "library")
    library.add(read_sources([folder / "playlists.csv"]))
    library.model()
    return library


def breaches(heard):
    """The default rules broken by `heard`: track ids, or pairs of id and seconds on air."""
    aired = [(t, TRACKS[t]["duration"]) if isinstance(t, str) else t for t in heard]
    tracks = [TRACKS[track] for track, _ in aired]
    found = []
    for last, track in enumerate(tracks):
        first, between = last, 0
        while first > 0 and between <= WINDOW:
            first -= 1
            between += aired[first][1]
        for field, most in (("artist", 4), ("album", 3), ("title", 1)):
            if Counter(t[field] for t in tracks[first : last + 1])[track[field]] > most:
                found.append((last, f"{field} limit"))
        if track["artist"] in [t["artist"] for t in tracks[max(0, last - 3) : last]]:
            found.append((last, "artist spacing"))
    runs = [len(list(run)) for _, run in groupby(track["album"] for track in tracks)]
    return found + [(None, "album run")] * (max(runs, default=0) > 2)


def wait_until(found, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := found()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value
