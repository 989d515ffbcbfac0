"""Everything that the blend counts in a set of playlists, as flat arrays."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.core.arrays import (
    Array,
    Arrays,
    Indices,
    Offsets,
    Weights,
    offsets_of,
    prefixed,
    section,
)
from segue.graph.counting.playlists import Part, Playlists
from segue.graph.graph import Graph
from segue.models.blend.factors import factorise
from segue.models.blend.primitives import entry
from segue.models.blend.signals import ARTIST, GENRE, LAYERS, NEAR, NEXT, TRACK
from segue.search.index import PlaylistIndex

LONGEST = 512
"""A longer playlist is indexed as several pieces, so that it cannot make a query slow."""
LINKS = np.array([[TRACK, NEAR], [ARTIST, NEAR], [ARTIST, NEXT], [GENRE, NEXT]])
"""The layer and signal of each similarity graph."""
HORIZON = 12
ROW_WIDTH = 48
HITS = 1024
FLUKE = 1.5

PLAYS, ARTIST_PLAYS, SPREAD = range(LAYERS, LAYERS + 3)
"""Columns of `Evidence.facts`."""


class Evidence(NamedTuple):
    offsets: Offsets
    plays: Indices
    weights: Weights
    """The playlists, as pieces."""
    sizes: Offsets
    """The number of values in each layer, which is also its code for "unknown"."""
    codes: Array
    """Each track's value in each layer."""
    facts: Weights
    """Each track's share of all plays, and of its artist's, album's and genre's; its plays and
    its artist's; and the number of pieces that have it."""
    links: tuple[Graph, ...]
    """As `LINKS` lists them."""
    indexes: tuple[Graph, ...]
    """The playlist index of tracks, and that of artists."""
    places: Weights
    """For each entry of the first: the track's last place in that piece, counted from 1."""
    members: Graph
    """The tracks of each artist, then album, then genre, most played first, with their shares."""
    vectors: Array
    """The latent factors of the tracks, and then the artists."""
    hits: Array
    hit_shares: Weights
    hit_vectors: Array
    """The most played tracks, most first, with what is read of all of them at every query."""

    def to_arrays(self) -> dict[str, Array]:
        arrays = self._asdict()
        graphs = (*arrays.pop("links"), *arrays.pop("indexes"), arrays.pop("members"))
        for number, graph in enumerate(graphs):
            arrays |= prefixed(f"graph{number}", graph.to_arrays())
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Evidence":
        graphs = (Graph.from_arrays(section(f"graph{n}", arrays)) for n in range(len(LINKS) + 3))
        *links, tracks, artists, members = graphs
        flat: dict[str, Any] = {name: arrays[name] for name in cls._fields if name in arrays}
        return cls(**flat, links=tuple(links), indexes=(tracks, artists), members=members)


def gather(playlists: Playlists, unplayed: float) -> Evidence:
    """A track in no playlist is credited with `unplayed` plays."""
    codes, sizes = _layers(playlists.catalog)
    columns = np.ascontiguousarray(codes.T).view(np.int32)
    whole_offsets, plays = playlists.sequences()
    offsets, origins = pieces(whole_offsets)
    firsts = origins.searchsorted(np.arange(len(playlists)))

    def link(layer: int, signal: int) -> Graph:
        codings = [(columns[layer], int(sizes[layer]) + 1)]
        if signal == NEXT:
            return playlists.similarities(codings, horizon=1, keep=ROW_WIDTH)[0]
        return playlists.similarities(codings, "inverse", HORIZON, "both", ROW_WIDTH)[0]

    def index(layer: int, places: bool = False) -> Graph:
        size = int(sizes[layer])
        tally = partial(_index, columns[layer], size, firsts, places)
        return playlists.total(tally, len(origins))

    indexes = index(TRACK), index(ARTIST)
    weights, curators, dates = (playlists.column(c)[origins] for c in ("weight", "curator", "date"))
    facts = _facts(playlists.play_counts, unplayed, codes, sizes, indexes[TRACK])
    ranking = np.argsort(-facts[:, PLAYS], kind="stable")[: np.count_nonzero(facts[:, PLAYS])]
    hits, vectors = ranking[:HITS], factorise(indexes, curators, dates)
    return Evidence(
        offsets=offsets,
        plays=plays,
        weights=weights.cast(pl.Float32).fill_null(1).to_numpy(writable=True),
        sizes=sizes,
        codes=codes,
        facts=facts,
        links=tuple(link(layer, signal) for layer, signal in LINKS),
        indexes=indexes,
        places=index(TRACK, places=True).weights,
        members=_members(ranking, codes, sizes, facts),
        vectors=vectors,
        hits=hits.astype(np.uint32),
        hit_shares=facts[hits, TRACK],
        hit_vectors=vectors[hits],
    )


def pieces(offsets: Offsets) -> tuple[Offsets, Indices]:
    """Offsets that cut long playlists evenly, and the playlist that each piece is from."""
    lengths = np.diff(offsets)
    parts = np.maximum(-(-lengths // LONGEST), 1)
    origins = np.repeat(np.arange(len(lengths), dtype=np.int32), parts)
    part = np.arange(len(origins)) - offsets_of(parts)[origins]
    starts = offsets[origins] + lengths[origins] * part // parts[origins]
    return np.append(starts, offsets[-1]), origins


def _layers(catalog: Catalog) -> tuple[Array, Offsets]:
    def known(name: str) -> Indices:
        if not catalog.has(name):
            return np.full(len(catalog), -1, np.int32)
        attribute = catalog.attribute(name)
        return np.where(attribute.codes == attribute.unknown, -1, attribute.codes)

    codes = np.stack([np.arange(len(catalog)), known("artist"), catalog.albums, known("genre")], 1)
    sizes = codes.max(0) + 1
    return np.where(codes < 0, sizes, codes).astype(np.uint32), sizes


def _facts(counts: Array, unplayed: float, codes: Array, sizes: Offsets, index: Graph) -> Weights:
    facts = np.zeros((len(codes), 8), np.float32)
    counts = np.where(counts > 0, counts + unplayed / 8, unplayed * min(1, counts.max() or 1))
    # Tracks that were played once or twice come again less often than their counts suggest.
    popularity = counts * counts / (counts + FLUKE)
    facts[:, TRACK], facts[:, PLAYS] = popularity / (popularity.sum() or 1), counts
    facts[:, SPREAD] = np.diff(index.offsets)[:-1].clip(1)
    for layer in range(ARTIST, LAYERS):
        known = counts * (codes[:, layer] < sizes[layer])
        wholes = np.bincount(codes[:, layer], known)[codes[:, layer]]
        np.divide(known, wholes, out=facts[:, layer], where=wholes > 0)
        if layer == ARTIST:
            facts[:, ARTIST_PLAYS] = wholes
    return facts


def _members(ranking: Array, codes: Array, sizes: Offsets, facts: Weights) -> Graph:
    lengths, tracks, shares = [], [], []
    for layer in range(ARTIST, LAYERS):
        known = ranking[codes[ranking, layer] < sizes[layer]]
        lengths.append(np.bincount(codes[known, layer], minlength=sizes[layer]))
        tracks.append(known[np.argsort(codes[known, layer], kind="stable")])
        shares.append(facts[tracks[-1], layer])
    offsets = offsets_of(np.concatenate(lengths))
    return Graph(offsets, np.concatenate(tracks, dtype=np.int32), np.concatenate(shares))


def _index(codes: Indices, unknown: int, firsts: Offsets, places: bool, part: Part) -> Graph:
    """One part's share of a playlist index. `firsts` has each playlist's first piece."""
    offsets, _ = pieces(part.offsets)
    values = np.where(codes < unknown, codes, -1)[part.plays]
    rows, holders, weights, _ = PlaylistIndex.build(offsets, values, unknown + 1)
    if places:
        _find_places(offsets, values, rows[:-1].copy(), holders, weights)
    holders += np.int32(firsts[part.first])
    return Graph(rows, holders, weights)


@entry
def _find_places(
    offsets: Offsets, values: Indices, entries: Offsets, holders: Indices, places: Weights
) -> None:
    for piece in range(len(offsets) - 1):
        for at in range(offsets[piece], offsets[piece + 1]):
            value = values[at]
            entries[value] += holders[entries[value]] < piece
            places[entries[value]] = at - offsets[piece] + 1
