"""The blend as a predictor."""

import threading
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Arrays, Floats, Indices, Offsets, Weights, prefixed, section
from segue.corpus.corpus import Corpus
from segue.models.base import Candidates, Predictor, best_of
from segue.models.blend.evidence import Evidence, Layers, gather, pieces
from segue.models.blend.network import Network
from segue.models.blend.scout import Scout
from segue.models.blend.training import Learned, learn
from segue.search.index import PlaylistIndex

UNPLAYED = 0.5
"""The plays that a track in no playlist is credited with."""
HEAD = 64
"""No track from outside the shortlist ranks this high, so `top` need not look at them."""
BLOCK = 4096


class Blend(Predictor):
    name = "blend"
    normalised = True

    def __init__(
        self, catalog: Catalog, evidence: Evidence, learned: Learned, origins: Indices
    ) -> None:
        self.catalog = catalog
        self.evidence = evidence
        self.learned = learned
        self.origins = origins
        self._threads = threading.local()

    @classmethod
    def fit(cls, corpus: Corpus) -> Self:
        from threadpoolctl import threadpool_limits

        offsets, origins = pieces(corpus.offsets)
        plays, weights = np.require(corpus.plays, np.int32, "CW"), corpus.weights[origins]
        layers = Layers.of(corpus.catalog)
        # The matrices are small, and how BLAS splits a sum among threads changes its last bits.
        with threadpool_limits(1, "blas"):
            learned = learn(offsets, plays, weights, layers)
            evidence = gather(offsets, plays, weights, layers, UNPLAYED)
        return cls(corpus.catalog, evidence, learned, origins)

    def scores(self, history: Indices) -> Floats:
        tracks, chances, context = self._shortlist(history)
        size = len(self.evidence.nodes)
        scores = np.zeros(size)
        if len(tracks) < size:
            for start in range(0, size, BLOCK):
                features = self._scout.outline(np.arange(start, min(start + BLOCK, size)))
                scores[start : start + BLOCK] = self.learned.tail.logits(features, context)
            scores[tracks] = -np.inf
            scores = _spread(np.exp(scores - scores.max()), chances[-1], self._ceiling(chances))
        scores[tracks] = chances[:-1]
        return scores

    def top(self, history: Indices, n: int) -> tuple[Indices, Floats]:
        if n <= HEAD:
            tracks, chances, _ = self._shortlist(history)
            if self._ceiling(chances) < 1:
                best = np.lexsort((tracks, -chances[:-1]))[:n]
                return tracks[best], chances[best]
        return super().top(history, n)

    def propose(self, history: Indices, rng: np.random.Generator) -> Candidates:
        tracks, chances, _ = self._shortlist(history)
        return Candidates(tracks, chances[:-1])

    @property
    def offsets(self) -> Offsets:
        return self.evidence.offsets

    @property
    def plays(self) -> Indices:
        return self.evidence.plays.view(np.int32)

    @cached_property
    def corpus_index(self) -> PlaylistIndex:
        """The playlists of `offsets` and `plays`, by artist."""
        evidence = self.evidence
        offsets = evidence.index_offsets[len(evidence.nodes) :]
        playlists = evidence.index_playlists.view(np.int32)[offsets[0] :]
        impacts = evidence.index_impacts[offsets[0] :]
        return PlaylistIndex(offsets - offsets[0], playlists, impacts, len(evidence.weights))

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        mixture, ranker, tail = self.learned
        arrays = {"mixture": mixture, "origins": self.origins}
        for name, part in ("evidence", self.evidence), ("ranker", ranker), ("tail", tail):
            arrays |= prefixed(name, part._asdict())
        return {}, arrays

    @classmethod
    def restore(cls, catalog: Catalog, settings: Mapping[str, Any], arrays: Arrays) -> Self:
        ranker, tail = (Network(**section(name, arrays)) for name in ("ranker", "tail"))
        learned = Learned(arrays["mixture"], ranker, tail)
        return cls(catalog, Evidence(**section("evidence", arrays)), learned, arrays["origins"])

    @property
    def _scout(self) -> Scout:
        if not hasattr(self._threads, "scout"):
            self._threads.scout = Scout(self.evidence, self.learned.mixture)
        scout: Scout = self._threads.scout
        return scout

    def _shortlist(self, history: Indices) -> tuple[Indices, Floats, Weights]:
        """Tracks, their probabilities followed by that of all others together, and the context."""
        tracks, features, context = self._scout.survey(history)
        logits = self.learned.ranker.logits(features, context).astype(np.float64)
        if len(tracks) == len(self.evidence.nodes):
            logits[-1] = -np.inf
        chances = np.exp(logits - logits.max())
        chances /= chances.sum()
        return tracks, chances, context

    def _ceiling(self, chances: Floats) -> float:
        """The most that a track outside the shortlist may have; 1 if they are too few to cap."""
        others = len(self.evidence.nodes) - len(chances) + 1
        if others == 0:
            return 0
        ceiling = 0.999 * float(np.partition(chances[:-1], -HEAD)[-HEAD])
        return ceiling if ceiling * others > 2 * chances[-1] else 1


def _spread(shares: Floats, mass: float, ceiling: float) -> Floats:
    """Scale to sum to `mass`, with whatever would pass `ceiling` going to the others."""
    shares *= mass / shares.sum()
    while shares.max() > ceiling:
        full = shares >= ceiling
        shares[full] = 0
        shares *= (mass - ceiling * np.count_nonzero(full)) / shares.sum()
        shares[full] = ceiling
    return shares
