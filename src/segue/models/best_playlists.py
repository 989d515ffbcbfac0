"""The post's first version: play the playlists that match best, one after another."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from segue.catalog.catalog import Catalog
from segue.core.arrays import (
    Array,
    Arrays,
    Floats,
    Indices,
    prefixed,
    section,
    take_rows,
)
from segue.corpus.corpus import Corpus
from segue.models.base import Candidates, Predictor
from segue.models.hmm import Playlists
from segue.search.index import PlaylistIndex

RECENT = 100
OFFERED = 24
STEEPNESS = 1e-6
"""Each track's chance over that of the one before it, so a station takes the first that it may."""


class BestPlaylists(Predictor):
    """The queue is the tracks of the matching playlists, best playlist first, each track once.

    It goes on from the last track of the history, or from its top if that is not in it. The match
    is to a listener's profile, through `over`, or else to the artists of the history.
    """

    name = "best-playlists"

    def __init__(
        self,
        catalog: Catalog,
        playlists: Playlists,
        corpus_index: PlaylistIndex,
        chosen: Indices | None = None,
    ) -> None:
        self.catalog, self.playlists, self.corpus_index = catalog, playlists, corpus_index
        self.offsets, self.plays, _ = playlists
        self._chosen = None if chosen is None else self._queue_of(chosen)

    @classmethod
    def fit(cls, corpus: Corpus) -> Self:
        artist = corpus.catalog.attribute("artist")
        index = PlaylistIndex.build(corpus.offsets, artist.codes[corpus.plays], artist.size)
        return cls(corpus.catalog, Playlists(corpus.offsets, corpus.plays, corpus.weights), index)

    def over(self, playlists: Indices) -> Self:
        """The model that plays these playlists in this order."""
        if not len(playlists):
            return self
        return type(self)(self.catalog, self.playlists, self.corpus_index, playlists)

    def scores(self, history: Indices) -> Floats:
        scores, coming = np.zeros(len(self.catalog)), self._coming(history)
        scores[coming] = 1 / np.arange(1, len(coming) + 1)
        return scores

    def propose(self, history: Indices, rng: np.random.Generator) -> Candidates:
        if len(history) or self._chosen is not None:
            tracks = self._coming(history)[:OFFERED]
        else:
            owner = np.searchsorted(self.offsets, rng.integers(len(self.plays)), "right") - 1
            tracks = self._queue_of(np.array([owner]))[:OFFERED]
        return Candidates(tracks, np.power(STEEPNESS, np.arange(len(tracks))))

    def explain(self, history: Indices, track: int) -> str:
        if not len(history) and self._chosen is None:
            return "a fresh start"
        if track not in self._coming(history):
            return "the matching playlists have run out"
        whose = "what came before" if self._chosen is None else "your taste"
        return f"in a playlist that matches {whose}"

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        index = prefixed("index", self.corpus_index.to_arrays())
        return {}, prefixed("playlists", self.playlists._asdict()) | index

    @classmethod
    def restore(cls, catalog: Catalog, settings: Mapping[str, Any], arrays: Arrays) -> Self:
        index = PlaylistIndex.from_arrays(section("index", arrays))
        return cls(catalog, Playlists(**section("playlists", arrays)), index)

    def _coming(self, history: Indices) -> Indices:
        """The queue from where the history leaves it, less what the history has played."""
        queue = self._chosen
        if queue is None:
            artists = self.catalog.attribute("artist").codes
            query = np.bincount(artists[history[-RECENT:] if len(history) else self.plays])
            wanted = np.flatnonzero(query)
            queue = self._queue_of(self.corpus_index.best(wanted, query[wanted])[0])
        if len(history) and len(place := np.flatnonzero(queue == history[-1])):
            queue = np.roll(queue, -place[0])
        return queue[~np.isin(queue, history)]

    def _queue_of(self, playlists: Array) -> Indices:
        tracks = take_rows(self.offsets, self.plays, playlists)[1]
        return tracks[np.sort(np.unique(tracks, return_index=True)[1])]
