"""Synthetic corpora with exactly the counts of well-known ones, cached in the temporary folder.

Popularity follows a Zipf-Mandelbrot law, and every track is played. Artists belong to scenes and
scenes to genres. A playlist draws most of its tracks from one scene and its genre, and sometimes
stays with an artist. Playlists are drawn independently, so none is a near-copy of another, and
their graphs have more edges than those of an augmented corpus of the same size.
"""

import os
import tempfile
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from filelock import FileLock

from segue.catalog.catalog import Catalog
from segue.core.arrays import offsets_of
from segue.corpus.corpus import Corpus

CACHE = Path(os.environ.get("SEGUE_BENCH_CACHE", Path(tempfile.gettempdir()) / "segue-synthetic"))
RECIPE = 1
"""Raise this when the recipe changes, so that no stale corpus is read."""

ARTISTS_PER_SCENE = 200
OUT_OF_GENRE = 0.1
"""The share of tracks whose genre is not their artist's."""
FROM_SCENE, FROM_GENRE = 0.55, 0.25
"""Shares of a playlist's tracks. The rest come from the whole catalog."""
SAME_ARTIST = 0.1


class Shape(NamedTuple):
    playlists: int
    plays: int
    tracks: int
    artists: int
    genres: int = 43

    def times(self, factor: float) -> "Shape":
        """More or fewer playlists, over a catalog that grows in proportion."""
        return Shape(*(round(count * factor) for count in self[:4]), self.genres)


PAPER = Shape(1_013_430, 19_000_000, 720_100, 174_566)
MILLION_PLAYLISTS = Shape(1_000_000, 66_346_428, 2_262_292, 295_860)


def synthetic_corpus(shape: Shape) -> Corpus:
    folder = CACHE / f"{zlib.crc32(repr((RECIPE, shape)).encode()):08x}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "done").exists():
            tracks, offsets, plays = _draw(shape, np.random.default_rng(0))
            tracks.write_parquet(folder / "tracks.parquet")
            np.savez(folder / "plays.npz", offsets=offsets, plays=plays)
            (folder / "done").touch()
    arrays = np.load(folder / "plays.npz")
    playlists = pl.select(playlist=pl.int_range(shape.playlists).cast(pl.String))
    catalog = Catalog(pl.read_parquet(folder / "tracks.parquet"))
    return Corpus(catalog, arrays["offsets"], arrays["plays"], playlists)


def _apportion(total: int, weights: np.ndarray, least: int = 1) -> np.ndarray:
    """Whole numbers, none below `least`, that sum to `total` and follow `weights`."""
    spare = total - least * len(weights)
    marks = np.round(np.cumsum(weights) / weights.sum() * spare).astype(np.int64)
    return least + np.diff(marks, prepend=0)


def _zipf(count: int, exponent: float, flat_head: float) -> np.ndarray:
    return (np.arange(1, count + 1) + flat_head) ** -exponent


def _draw(shape: Shape, rng: np.random.Generator) -> tuple[pl.DataFrame, np.ndarray, np.ndarray]:
    # Tracks are laid out by genre, then scene, then artist, so each of those is one range.
    scenes = max(shape.genres, shape.artists // ARTISTS_PER_SCENE)
    genre_sizes = _apportion(scenes, _zipf(shape.genres, 1.0, 1))
    scene_genre = np.repeat(np.arange(shape.genres), genre_sizes)
    artist_scene = np.arange(shape.artists) * scenes // shape.artists
    fame = rng.permutation(_zipf(shape.artists, 0.9, shape.artists / 1000))
    artist = np.repeat(np.arange(shape.artists), _apportion(shape.tracks, fame))
    scene = artist_scene[artist]
    genre = scene_genre[scene]

    appeal = np.sqrt(fame[artist]) * rng.lognormal(0, 1.5, shape.tracks)
    counts = np.empty(shape.tracks, np.int64)
    counts[np.argsort(-appeal)] = _apportion(shape.plays, _zipf(shape.tracks, 1.4, 500))
    offsets = offsets_of(_apportion(shape.plays, rng.gamma(4, size=shape.playlists), least=2))
    plays = _fill_playlists(offsets, counts, artist, scene, genre, rng)
    _play_every_track(plays, shape.tracks, rng)

    strays = rng.random(shape.tracks) < OUT_OF_GENRE
    genre = np.where(strays, rng.permutation(genre), genre)
    # Shuffle the numbers, as a real catalog is in no helpful order.
    order = rng.permutation(shape.tracks)
    tracks = pl.DataFrame({"artist": artist[order], "genre": genre[order]}).select(
        track_id=pl.format("t{}", pl.int_range(pl.len())),
        artist=pl.format("Artist {}", "artist"),
        title=pl.format("Song {}", pl.int_range(pl.len())),
        genre=pl.format("Genre {}", "genre"),
    )
    return tracks, offsets, np.argsort(order).astype(np.int32)[plays]


def _fill_playlists(offsets, counts, artist, scene, genre, rng) -> np.ndarray:
    """A track holds a ticket for each play it should get; a draw takes one from some range."""
    tickets = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    by_artist, by_scene, by_genre = (
        offsets_of(np.bincount(group, counts).astype(np.int64)) for group in (artist, scene, genre)
    )

    def draw(ranges, groups):
        return tickets[rng.integers(ranges[groups], ranges[groups + 1])]

    plays = np.empty(offsets[-1], np.int32)
    for first in range(0, len(offsets) - 1, 50_000):
        bounds = offsets[first : first + 50_001]
        homes = np.repeat(rng.choice(tickets, len(bounds) - 1), np.diff(bounds))
        drawn = rng.choice(tickets, len(homes))
        dice = rng.random(len(homes))
        local, akin = dice < FROM_SCENE, dice > 1 - FROM_GENRE
        drawn[local] = draw(by_scene, scene[homes[local]])
        drawn[akin] = draw(by_genre, genre[homes[akin]])
        stay = 1 + np.flatnonzero(rng.random(len(homes) - 1) < SAME_ARTIST)
        drawn[stay] = draw(by_artist, artist[drawn[stay - 1]])
        plays[bounds[0] : bounds[-1]] = drawn
    return plays


def _play_every_track(plays: np.ndarray, tracks: int, rng: np.random.Generator) -> None:
    while len(silent := np.flatnonzero(np.bincount(plays, minlength=tracks) == 0)):
        plays[rng.integers(len(plays), size=len(silent))] = silent
