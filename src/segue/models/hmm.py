"""The post's model: artists follow one another, and each artist gives one of its tracks."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from segue.catalog.catalog import Catalog
from segue.core.arrays import (
    Array,
    Arrays,
    Floats,
    Indices,
    Offsets,
    Weights,
    offsets_of,
    prefixed,
    row_numbers,
    section,
    take_rows,
)
from segue.corpus.corpus import Corpus
from segue.graph.similarity import similarity
from segue.models.base import Predictor
from segue.search.index import PlaylistIndex


class Chain(NamedTuple):
    """Counts over the artists of some playlists. Here they are states, numbered densely."""

    artists: Indices
    """The catalog's code of each state, ascending."""
    successor_offsets: Offsets
    """One row per state, then a last row that holds every state with its frequency."""
    successors: Indices
    transitions: Floats
    track_offsets: Offsets
    tracks: Indices
    emissions: Floats
    closed: Array
    """Whether a state is in a loop with no way out to the rest of the graph."""

    def state_of(self, artist: int) -> int:
        """For an artist that is not here, the row of frequencies."""
        state = int(np.searchsorted(self.artists, artist))
        known = state < len(self.artists) and self.artists[state] == artist
        return state if known else len(self.artists)

    def row(self, state: int) -> slice:
        return slice(self.successor_offsets[state], self.successor_offsets[state + 1])


class Playlists(NamedTuple):
    offsets: Offsets
    plays: Indices
    weights: Weights


class Hmm(Predictor):
    name = "hmm"
    normalised = True
    first_order = True

    def __init__(
        self, catalog: Catalog, chain: Chain, playlists: Playlists, corpus_index: PlaylistIndex
    ) -> None:
        self.catalog, self.chain = catalog, chain
        self.playlists, self.corpus_index = playlists, corpus_index

    @classmethod
    def fit(cls, corpus: Corpus) -> Self:
        artist = corpus.catalog.attribute("artist")
        playlists = Playlists(corpus.offsets, corpus.plays, corpus.weights)
        index = PlaylistIndex.build(corpus.offsets, artist.codes[corpus.plays], artist.size)
        return cls(corpus.catalog, _count(playlists, artist.codes), playlists, index)

    def over(self, playlists: Array) -> "Hmm":
        """The model of just these playlists, over the same catalog."""
        offsets, plays, weights = self.playlists
        chosen = Playlists(*take_rows(offsets, plays, playlists), weights[playlists])
        if not len(chosen.plays):
            return self
        return Hmm(self.catalog, _count(chosen, self._artist_of), self.playlists, self.corpus_index)

    def state_after(self, history: Indices) -> int:
        return self.chain.state_of(self._artist_of[history[-1]] if len(history) else -1)

    def scores(self, history: Indices) -> Floats:
        chain, state = self.chain, self.state_after(history)
        size = len(chain.artists)
        artists = np.full(size, 1 / size if state < size else 0.0)
        artists[chain.successors[chain.row(state)]] += chain.transitions[chain.row(state)]
        artists /= artists.sum() * chain.transitions[chain.row(size)]
        scores = np.zeros(len(self.catalog))
        scores[chain.tracks] = np.repeat(artists, np.diff(chain.track_offsets)) * chain.emissions
        return scores

    def walk(self, count: int, length: int, rng: np.random.Generator) -> Indices:
        chain = self.chain
        transitions = running_shares(chain.successor_offsets, chain.transitions)
        emissions = running_shares(chain.track_offsets, chain.emissions)
        by_frequency = len(chain.artists)
        has_successors = np.diff(chain.successor_offsets) > 0
        walks, states = np.empty((count, length), np.int32), np.full(count, by_frequency)
        for step in range(length):
            states = chain.successors[_draw_each(chain.successor_offsets, transitions, states, rng)]
            walks[:, step] = chain.tracks[_draw_each(chain.track_offsets, emissions, states, rng)]
            states = np.where(has_successors[states], states, by_frequency)
        return walks

    def explain(self, history: Indices, track: int) -> str:
        state, following = self.state_after(history), self.chain.state_of(self._artist_of[track])
        follows = following in self.chain.successors[self.chain.row(state)]
        return self.reasons(np.array([state if follows else len(self.chain.artists)]))[0]

    def reasons(self, states: Array) -> list[str]:
        """The reason for a step from each of these states, or from the row of frequencies."""
        artists = self.chain.artists
        distinct, places = np.unique(states, return_inverse=True)
        names = self.catalog.names("artist")[artists[distinct[distinct < len(artists)]]].to_list()
        texts = [f"its artist follows {n} in playlists" if n else "is in playlists" for n in names]
        return list(map([*texts, "a fresh start"].__getitem__, places.tolist()))

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return {}, (
            prefixed("chain", self.chain._asdict())
            | prefixed("playlists", self.playlists._asdict())
            | prefixed("index", self.corpus_index.to_arrays())
        )

    @classmethod
    def restore(cls, catalog: Catalog, settings: Mapping[str, Any], arrays: Arrays) -> Self:
        return cls(
            catalog,
            Chain(**section("chain", arrays)),
            Playlists(**section("playlists", arrays)),
            PlaylistIndex.from_arrays(section("index", arrays)),
        )

    @cached_property
    def _artist_of(self) -> Indices:
        return self.catalog.attribute("artist").codes


def running_shares(offsets: Offsets, weights: Floats) -> Floats:
    """Running totals from 0 over ragged rows, to draw from by bisection."""
    # Each row is scaled to sum to 1 first, or light rows would vanish beside heavy ones.
    rows = row_numbers(offsets)
    return np.append(0, np.cumsum(weights / np.bincount(rows, weights)[rows]))


def _draw_each(offsets: Offsets, totals: Floats, rows: Array, rng: np.random.Generator) -> Array:
    low, high = offsets[rows], offsets[rows + 1]
    places: Array = totals.searchsorted(rng.uniform(totals[low], totals[high]), "right") - 1
    return places.clip(low, high - 1)


def _count(playlists: Playlists, artist_of: Indices) -> Chain:
    offsets, plays, weights = playlists
    counts: Array = np.bincount(plays, np.repeat(weights, np.diff(offsets)), len(artist_of))
    tracks = np.flatnonzero(counts > 0)
    tracks = tracks[np.argsort(artist_of[tracks], kind="stable")]
    artists, sizes = np.unique(artist_of[tracks], return_counts=True)
    state_of = np.zeros(len(artist_of), np.int32)
    state_of[tracks] = np.repeat(np.arange(len(artists)), sizes)
    graph = similarity(offsets, state_of[plays], len(artists), horizon=1, weights=weights)
    track_offsets = offsets_of(sizes)
    frequencies = np.add.reduceat(counts[tracks], track_offsets[:-1])
    return Chain(
        artists,
        np.append(graph.offsets, graph.offsets[-1] + len(artists)),
        np.append(graph.targets, np.arange(len(artists), dtype=np.int32)),
        np.append(graph.weights, frequencies),
        track_offsets,
        tracks.astype(np.int32),
        counts[tracks],
        _closed_loops(graph.offsets, graph.targets),
    )


def _closed_loops(offsets: Offsets, targets: Indices) -> Array:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    size = len(offsets) - 1
    edges = csr_array((np.ones(len(targets)), targets, offsets), shape=(size, size))
    count, components = connected_components(edges, connection="strong")
    origins = np.repeat(components, np.diff(offsets))
    closed = np.full(count, count > 1)
    closed[origins[origins != components[targets]]] = False
    return np.asarray(closed[components])
