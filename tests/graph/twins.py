"""The paper's definitions in plain Python, which the kernels are held to."""

import math
import random
from collections import Counter, defaultdict

import polars as pl

from segue.corpus.corpus import Corpus

DECAYS = {"exp": lambda gap: math.exp(1 - gap), "inverse": lambda gap: 1 / gap}


def similarity(playlists, decay="exp", horizon=20, weights=None, direction="forward"):
    f = DECAYS.get(decay, decay)
    s = defaultdict(float)
    for playlist, weight in zip(playlists, weights or [1] * len(playlists), strict=True):
        for i, a in enumerate(playlist):
            for gap, b in enumerate(playlist[i + 1 :][:horizon], 1):
                if weight and direction != "backward":
                    s[a, b] += weight * f(gap)
                if weight and direction != "forward":
                    s[b, a] += weight * f(gap)
    return dict(s)


def edges(graph):
    return {
        (source, int(target)): float(weight)
        for source in range(graph.size)
        for target, weight in zip(*graph.row(source), strict=True)
    }


class Walk:
    """`tracks` maps each id to its attributes."""

    def __init__(self, playlists, tracks, layers, weights=None, **settings):
        self.plays = Counter()
        for playlist, weight in zip(playlists, weights or [1] * len(playlists), strict=True):
            for track in playlist:
                self.plays[track] += weight
        self.paths = {t: (*(tracks[t][layer] for layer in layers), t) for t in self.plays}
        self.graphs = [
            similarity(
                [[self.paths[t][d] for t in p] for p in playlists], weights=weights, **settings
            )
            for d in range(len(layers) + 1)
        ]

    def chance(self, source, target, smoothed):
        if source is None:
            return self.plays[target] / self.plays.total()
        chance, wanted = 1, self.paths[target]
        for depth, s in enumerate(self.graphs):
            enabled = Counter()
            for track, path in self.paths.items():
                if path[:depth] == wanted[:depth]:
                    enabled[path[depth]] += self.plays[track]
            extra = smoothed / len({path[depth] for path in self.paths.values()})
            weights = {v: s.get((self.paths[source][depth], v), 0) + extra for v in enabled}
            if not any(weights.values()):
                weights = enabled
            chance *= weights[wanted[depth]] / sum(weights.values())
        return chance

    def law(self, source, model, smoothed=False):
        """In the order of the model's catalog."""
        return [self.chance(source, t, smoothed) for t in model.catalog.tracks["track_id"]]


def random_playlists(seed, tracks=14, playlists=9, longest=7):
    """With repeats, one-track playlists, dead ends, gaps and artists in several genres."""
    rng = random.Random(seed)
    catalog = {
        f"t{number}": {
            "genre": rng.choice(["rock", "pop", "jazz", None]),
            "artist": rng.choice(["Ann", "Bo", "Cy", "Di", None]),
            "decade": rng.choice(["60s", "70s"]),
        }
        for number in range(tracks)
    }
    ids = list(catalog)
    return [
        ids[:2],
        *(rng.choices(ids, k=rng.randint(1, longest)) for _ in range(playlists)),
    ], catalog


def frame_of(playlists, tracks, weights=None):
    return pl.DataFrame(
        [
            {"playlist": f"p{number}", "track_id": track, "title": track, **tracks[track]}
            | ({"weight": float(weights[number])} if weights else {})
            for number, playlist in enumerate(playlists)
            for track in playlist
        ],
        infer_schema_length=None,
    )


def corpus_of(playlists, tracks, weights=None):
    return Corpus.from_frame(frame_of(playlists, tracks, weights))
