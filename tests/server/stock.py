"""A small library in which a few artists dominate, and the rule checker over its tracks."""

import random
from functools import partial

import polars as pl

from segue.formats.read import read_sources
from segue.library.library import Library
from tests import rule_checker
from tests.waiting import until

WINDOW = rule_checker.THREE_HOURS + 0.001
"""On air, two tracks that are exactly three hours apart still count together."""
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
    library.predictor()
    return library


def breaches(heard):
    """The default rules broken by `heard`: track ids, or pairs of id and seconds on air."""
    aired = [(t, TRACKS[t]["duration"]) if isinstance(t, str) else t for t in heard]
    plays = [
        rule_checker.Play(*({TRACKS[t][name]} for name in ("artist", "album", "title")), seconds)
        for t, seconds in aired
    ]
    crowded = [
        (position, "artist spacing")
        for position, play in enumerate(plays)
        if play.artist in [other.artist for other in plays[max(0, position - 3) : position]]
    ]
    return rule_checker.breaches(plays, WINDOW) + crowded


wait_until = partial(until, seconds=120)
