"""The paper's models: random walks on similarity graphs, coupled across layers."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from segue.catalog.catalog import Catalog
from segue.core import progress
from segue.core.arrays import Array, Arrays, Floats, Indices, Offsets, prefixed, section
from segue.core.errors import InputError, NotFoundError
from segue.graph.counting.playlists import Playlists
from segue.graph.decay import DEFAULT_DECAY, DEFAULT_HORIZON, Decay
from segue.graph.graph import Graph
from segue.graph.similarity import Direction
from segue.models.base import Candidates, Judgement, playlist_starts
from segue.models.scalable import ScalablePredictor
from segue.models.walks import likelihood, ranking, walking
from segue.models.walks.alias import Table, build_table
from segue.models.walks.layers import Layer, stack_layers
from segue.models.walks.stepping import draw_steps

TRACK = "track"
DEFAULT_LAYERS = ("genre", "artist")
SMOOTHINGS = ("normalised", "paper")
DRAWS = 48
EDGES_PER_STEP = 5000
"""Alias tables for about this many edges cost as much as one step taken without them."""
CHEAP_EDGES = 1 << 25
"""Tables for so many edges take about a second, which even short walks soon repay."""


class CoupledWalk(ScalablePredictor):
    """A step moves each layer in turn, coarse to fine, to a value that those above allow.

    The catalog holds the played tracks, sorted by their values in the layers.
    """

    normalised = True
    first_order = True
    direction: ClassVar[Direction] = "forward"

    def __init__(self, catalog: Catalog, layers: Mapping[str, Layer], smoothing: str) -> None:
        self.catalog, self.smoothing = catalog, smoothing
        self._as_printed = smoothing == "paper"
        self.layers = tuple(layers)
        """Their names, from coarse to fine. The last is "track"."""
        self._layers = tuple(layers.values())

    def graph(self, layer: str = TRACK) -> Graph:
        """Between the codes of `catalog.attribute(layer)`, or between tracks."""
        if layer not in self.layers:
            raise NotFoundError(
                f"{self.name} has no layer {layer!r}, only {', '.join(self.layers)}"
            )
        return self._layers[self.layers.index(layer)].graph

    def scores(self, history: Indices) -> Floats:
        if len(history) == 0:
            plays = self._layers[-1].plays.astype(np.float64)
            return plays / float(plays.sum())
        return likelihood.probabilities(self._layers, int(history[-1]), self._as_printed)

    def propose(self, history: Indices, rng: np.random.Generator) -> Candidates:
        last = int(history[-1]) if len(history) else None
        return Candidates(*draw_steps(self._layers, last, DRAWS, rng), drawn=True)

    def explain(self, history: Indices, track: int) -> str:
        """Names the finest layer that has an edge for this step."""
        if len(history):
            last = int(history[-1])
            if self.graph().weight(last, track):
                relation = "next to" if self.direction == "both" else "follows"
                return f"{relation} {self.catalog.label(last)} in playlists"
            for name, layer in zip(self.layers[-2::-1], self._layers[-2::-1], strict=True):
                source, target = int(layer.codes[last]), int(layer.codes[track])
                before, after = self.catalog.names(name).gather([source, target])
                if before and after and layer.graph.weight(source, target):
                    return f"{name} {after} follows {before} in playlists"
        # Weak evidence, such as album order, counts for less than one play.
        if self._layers[-1].plays[track] < 1:
            return "has hardly been played yet"
        return "drawn by how often it is played"

    def walk(self, count: int, length: int, rng: np.random.Generator) -> Indices:
        edges = sum(len(layer.graph.targets) for layer in self._layers)
        if edges <= max(CHEAP_EDGES, count * length * EDGES_PER_STEP):
            return walking.walk(self._tables, count, length, rng)
        walks = np.empty((count, length), np.int32)
        for walk in walks:
            track = None
            for step in range(length):
                walk[step] = track = int(draw_steps(self._layers, track, 1, rng)[0][0])
        return walks

    def log_probabilities(self, offsets: Offsets, plays: Indices, positions: Offsets) -> Floats:
        """The `log_probability` of `judge`, without the cost of ranking."""
        plays = np.require(plays, np.int32, ["C", "W"])
        steps = plays[positions - 1], plays[positions]
        logs = likelihood.log_probabilities(self._layers, *steps, self._as_printed)
        opens = playlist_starts(offsets, positions) == positions
        logs[opens] = np.log(self.scores(plays[:0])[plays[positions[opens]]])
        return logs

    def judge(self, offsets: Offsets, plays: Indices, positions: Offsets) -> Judgement:
        if self._as_printed:
            return super().judge(offsets, plays, positions)
        plays, positions = np.require(plays, np.int32, ["C", "W"]), np.asarray(positions, np.int64)
        starts = playlist_starts(offsets, positions)
        later = starts < positions
        chances = np.empty(len(positions))
        rank, fresh_rank = np.empty((2, len(positions)), np.int32)
        found = ranking.ranks(self._layers, plays, starts[later], positions[later])
        chances[later], rank[later], fresh_rank[later] = found
        if not later.all():
            shares = self.scores(plays[:0])
            chances[~later] = shares[plays[positions[~later]]]
            behind = np.sort(shares).searchsorted(chances[~later])
            rank[~later] = fresh_rank[~later] = len(shares) - behind
        return Judgement(np.log(chances), rank, fresh_rank)

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        arrays: dict[str, Array] = {}
        for depth, layer in enumerate(self._layers):
            arrays |= prefixed(f"layer{depth}", layer.to_arrays())
        return {"layers": list(self.layers), "smoothing": self.smoothing}, arrays

    @classmethod
    def restore(cls, catalog: Catalog, settings: Mapping[str, Any], arrays: Arrays) -> Self:
        names = enumerate(settings["layers"])
        layers = {name: Layer.from_arrays(section(f"layer{d}", arrays)) for d, name in names}
        return cls(catalog, layers, settings.get("smoothing", SMOOTHINGS[0]))

    @classmethod
    def _fit(
        cls,
        playlists: Playlists,
        attributes: Sequence[str],
        decay: Decay,
        horizon: int | None,
        smoothing: str,
    ) -> Self:
        if smoothing not in SMOOTHINGS:
            raise InputError(f"smoothing must be {' or '.join(SMOOTHINGS)}, not {smoothing!r}")
        everything, plays = playlists.catalog, playlists.play_counts
        order = np.flatnonzero(plays > 0)
        if len(order) < 2:
            raise InputError(f"{cls.name} needs two played tracks; the playlists have {len(order)}")
        with progress.task("Grouping tracks"):
            keys = [everything.attribute(name).codes[order] for name in reversed(attributes)]
            order = order[np.lexsort(keys)] if keys else order
            catalog = everything.take(order)
        codes = [catalog.attribute(name).codes for name in attributes]
        codes.append(np.arange(len(order), dtype=np.int32))
        numbers = np.zeros(len(everything), np.int32)
        numbers[order] = codes[-1]
        codings = [(own[numbers], int(own.max()) + 1) for own in codes]
        graphs = playlists.similarities(codings, decay, horizon, cls.direction)
        layers = stack_layers(graphs, codes, plays[order])
        return cls(catalog, dict(zip((*attributes, TRACK), layers, strict=True)), smoothing)

    @cached_property
    def _tables(self) -> tuple[Table, ...]:
        with progress.task("Preparing to walk"):
            return tuple(build_table(layer, layer is self._layers[-1]) for layer in self._layers)


class Hierarchical(CoupledWalk):
    """A walk over attributes and then tracks: by default genre, artist and track."""

    name = "hierarchical"

    @classmethod
    def fit_playlists(
        cls,
        playlists: Playlists,
        *,
        layers: Sequence[str] | None = None,
        decay: Decay = DEFAULT_DECAY,
        horizon: int | None = DEFAULT_HORIZON,
        smoothing: str = SMOOTHINGS[0],
    ) -> Self:
        return cls._fit(
            playlists, _attributes(layers, playlists.catalog), decay, horizon, smoothing
        )


class MultiHop(CoupledWalk):
    """A walk over tracks alone."""

    name = "multi-hop"

    @classmethod
    def fit_playlists(
        cls,
        playlists: Playlists,
        *,
        decay: Decay = DEFAULT_DECAY,
        horizon: int | None = DEFAULT_HORIZON,
        smoothing: str = SMOOTHINGS[0],
    ) -> Self:
        return cls._fit(playlists, (), decay, horizon, smoothing)


class SingleHop(CoupledWalk):
    """A walk over tracks that were neighbours, in either order (Ragno, Burges and Herley, 2005)."""

    name = "single-hop"
    direction = "both"

    @classmethod
    def fit_playlists(cls, playlists: Playlists, *, smoothing: str = SMOOTHINGS[0]) -> Self:
        return cls._fit(playlists, (), DEFAULT_DECAY, 1, smoothing)


def _attributes(layers: Sequence[str] | None, catalog: Catalog) -> list[str]:
    """The layers above the track."""
    if layers is None:
        return [name for name in DEFAULT_LAYERS if catalog.has(name)]
    if not isinstance(layers, list | tuple) or not all(isinstance(name, str) for name in layers):
        raise InputError(f"layers must be a list of names, such as ['genre'], not {layers!r}")
    names = list(layers[:-1] if layers and layers[-1] in (TRACK, "track_id") else layers)
    if len({*names, TRACK}) <= len(names):
        raise InputError(f"layers must all differ, with {TRACK} last if at all, not {layers!r}")
    return names
