"""Tracks that other playlists put close to the latest ones."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from segue.core.arrays import Array, Arrays, Indices, Offsets, Weights, prefixed
from segue.core.jit import kernel
from segue.corpus.corpus import Corpus
from segue.graph.similarity import Direction, similarity
from segue.models.rivals.rival import QUERY_DEFAULTS, QUERY_GRID, WINDOWS, Rival

SHRINKAGE = 3
"""Added to a row's sum, so that a track that was played once does not speak as loudly as a hit."""


class SequentialRules(Rival):
    """Sums the rows of the latest `window` tracks, weighted `age ** -recency`.

    A row is what follows a track plus `backward` times what precedes it, within `horizon` places
    and weighted 1/gap, over `(its sum + SHRINKAGE) ** damping`.
    """

    name = "sequential-rules"
    fitted = frozenset({"horizon"})
    defaults: ClassVar[Mapping[str, float]] = {
        "horizon": 20,
        "backward": 1.0,
        "damping": 0.7,
        **QUERY_DEFAULTS,
        "window": 20,
        "recency": 1.0,
    }
    grid: ClassVar[Mapping[str, tuple[Any, ...]]] = {
        **QUERY_GRID,
        "window": WINDOWS,
        "damping": (0.0, 0.15, 0.3, 0.5, 0.7, 1.0, 1.3, 1.6, 2.0, 3.0),
        "backward": (0.0, 0.25, 0.5, 1.0, 2.0),
        "horizon": (1, 2, 5, 10, 20, 40, 80, 160),
    }

    @classmethod
    def learn(cls, corpus: Corpus, settings: Mapping[str, Any]) -> Arrays:
        horizon = settings["horizon"]
        after, before = _rules(corpus, horizon, "forward"), _rules(corpus, horizon, "backward")
        return prefixed("after", after) | prefixed("before", before)

    def score_batch(self, plays: Indices, starts: Offsets, ends: Offsets) -> Weights:
        scores = np.zeros((len(ends), len(self.catalog)), np.float32)
        ages = np.arange(1, min(self.settings["window"], len(plays)) + 1, dtype=np.float32)
        by_age = ages ** -self.settings["recency"]
        for side, share in (("after", 1.0), ("before", self.settings["backward"])):
            graph = (self.arrays[f"{side}.{part}"] for part in ("offsets", "targets", "weights"))
            if share:
                _add_rows(scores, plays, starts, ends, by_age * share, self._scales, *graph)
        return scores

    @cached_property
    def _scales(self) -> Weights:
        sums = self.arrays["after.sums"] + self.settings["backward"] * self.arrays["before.sums"]
        return np.asarray((sums + SHRINKAGE) ** -self.settings["damping"], np.float32)


def _rules(corpus: Corpus, horizon: int, direction: Direction) -> dict[str, Array]:
    size = len(corpus.listed)
    graph = similarity(
        corpus.offsets, corpus.plays, size, decay="inverse", horizon=horizon, direction=direction
    )
    filled = np.flatnonzero(np.diff(graph.offsets))
    sums = np.zeros(size)
    sums[filled] = np.add.reduceat(graph.weights, graph.offsets[filled])
    return {**graph.to_arrays(), "sums": sums}


@kernel
def _add_rows(
    scores: Weights,
    plays: Indices,
    starts: Offsets,
    ends: Offsets,
    by_age: Weights,
    scales: Weights,
    offsets: Offsets,
    targets: Indices,
    weights: Weights,
) -> None:
    for i in range(len(ends)):
        row = scores[i]
        for age in range(min(len(by_age), ends[i] - starts[i])):
            track = plays[ends[i] - 1 - age]
            scale = by_age[age] * scales[track]
            # Unsigned, which spares numba its check for negative indices in the hottest loop.
            for edge in range(np.uint64(offsets[track]), np.uint64(offsets[track + 1])):
                row[np.uint32(targets[edge])] += scale * weights[edge]
