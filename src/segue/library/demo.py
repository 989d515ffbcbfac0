"""The bundled demo corpus: model-made sets of well-known tracks, joined into playlists."""

import random
import tomllib
from importlib.resources import files

import polars as pl

from segue.formats.reading import Reading

SOURCE = "demo"
TAKES = 2
"""How many playlists run from one set into another."""
KEPT = 0.8
SHUFFLE = 2.5
"""How many places a track may slip, so that no two playlists agree on every step."""


def demo_plays() -> pl.DataFrame:
    """One row per play, the same on every call."""
    sets = tomllib.loads(files(__package__).joinpath("demo.toml").read_text("utf-8"))
    chance = random.Random(0).random
    rows = []
    for name, first in sets.items():
        playlists = {name: [(label, first["genre"]) for label in first["tracks"]]}
        for other in first["leads_to"]:
            both = playlists[name] + [(t, sets[other]["genre"]) for t in sets[other]["tracks"]]
            for take in range(1, TAKES + 1):
                kept = [(i + SHUFFLE * chance(), t) for i, t in enumerate(both) if chance() < KEPT]
                playlists[f"{name} into {other} {take}"] = [track for _, track in sorted(kept)]
        for playlist, tracks in playlists.items():
            rows += [(playlist, *label.split(" - ", 1), genre) for label, genre in tracks]
    return pl.DataFrame(rows, ["playlist", "artist", "title", "genre"], orient="row")


def demo_reading() -> Reading:
    return Reading(SOURCE, "demo corpus", demo_plays())
