"""Fits the blend's prior on simulated small libraries: `python -m benchmarks.fit_prior`.

It prints the table of `segue.models.blend.likeness.prior`. The seeds are not the benchmark's.
"""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import segue
from benchmarks.drawn_collection import Collection
from benchmarks.drawn_library import DrawnLibrary
from benchmarks.harness import real_corpus
from segue.models.blend.folds import Case
from segue.models.blend.likeness.learning import Lesson, lesson, refined
from segue.models.blend.likeness.prior import PRIOR, kind_of, prior_of

SEEDS = range(100, 104)
SOURCES = ("yes_complete", "spotify_songs")
PLAYLISTS = (0, 3, 12, 100, 1000)
CASES = 400
UNHEARD_OF = 1e4
AHEAD = 10
"""A radio should suit its start for a while, so a case's track comes up to this far on."""
SET = {
    # The cases leave out the history's own artists, whom a station's rules keep apart.
    "repeat": (-6, 0),
    "credits": (0.75, 0),
    "album": (0.75, 0),
    # Long lists leave the work to "circle", but a short one has only this, and must beat the map.
    "related": (2, 0.5),
    # The drawn collections have few or none of these.
    "compilations": (0.5, 0),
    "value": (0.4, 0.1),
    "excess": (-1, 0),
    "owned": (3, 0),
}
START = dict.fromkeys(PRIOR, (0, 0)) | {"sequence": (0, 1)}
STANDINGS = ("size", "renown", "plays", "unplayed")
FLOORS = dict.fromkeys(PRIOR, (0, 0)) | dict.fromkeys(STANDINGS, (-np.inf, -np.inf))
"""Likeness never counts against a track."""


def lessons(source: str, seed: int, folder: Path) -> Iterator[Lesson]:
    columns = real_corpus(source).tracks.drop("track_id").columns
    collection = Collection(real_corpus(source), seed, tuple(columns) if seed % 2 else None)
    drawn = DrawnLibrary(collection, folder)
    related = collection.related()
    yield taught(drawn, styles=False)
    yield taught(drawn, related=related)
    for count in PLAYLISTS:
        if drawn.add_playlists(count) > count / 2 or not count:
            yield taught(drawn)
        if count == 12:
            yield taught(drawn, related=related)


def taught(drawn: DrawnLibrary, **settings: object) -> Lesson:
    blend, numbers = segue.fit(drawn.library.corpus(), **settings).predictor, drawn.numbers()
    rng, cases = drawn.collection.rng, []
    runs = drawn.collection.playlists(CASES, drawn.collection.judging, shortest=3)
    for number in rng.integers(len(runs), size=CASES):
        run = numbers[runs[number]]
        stop = rng.integers(1, len(run))
        history = run[max(0, stop - rng.geometric(0.3)) : stop]
        cases.append(Case(history, rng.choice(run[stop : stop + AHEAD])))
    law = replace(blend.likeness, weights={name: prior_of(name) for name in blend.likeness.weights})
    found = lesson(law, blend.from_playlists, cases, np.ones(len(blend.catalog), bool), rng)
    artists = blend.catalog.attribute("artist").codes
    heard = np.array(
        [np.isin(artists[t], artists[c.history]) for c, t in zip(cases, found.tracks, strict=True)]
    )
    found.log_weights[heard] = -UNHEARD_OF
    kinds = np.array(
        [[kind_of(name) == kind for kind in PRIOR] for name in found.names], np.float32
    )
    _, *parts = found._replace(terms=found.terms @ kinds)
    return Lesson(list(PRIOR), *(part[~heard[:, 0]] for part in parts))


def pooled() -> Lesson:
    found: list[Lesson] = []
    for source in SOURCES:
        for seed in SEEDS:
            with tempfile.TemporaryDirectory() as folder:
                found += lessons(source, seed, Path(folder))
    _, *parts = zip(*found, strict=True)
    return Lesson(list(PRIOR), *map(np.concatenate, parts))


if __name__ == "__main__":
    for name, (cold, warm) in (refined(pooled(), START, 10, FLOORS) | SET).items():
        print(f'    "{name}": ({cold:.2f}, {warm:.2f}),')
