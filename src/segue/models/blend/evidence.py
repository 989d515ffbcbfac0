"""Everything that the blend counts in a set of playlists, as flat arrays."""

from typing import NamedTuple

import numpy as np

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Indices, Offsets, Weights, offsets_of
from segue.models.blend.factors import factorise
from segue.models.blend.links import link
from segue.models.blend.selection import entry
from segue.models.blend.signals import ARTIST, LAYERS, TRACK
from segue.search.index import PlaylistIndex

LONGEST = 512
"""Longer playlists count as several, so that no one of them makes a query slow."""
HITS = 2048


class Layers(NamedTuple):
    """Tracks, artists, albums and genres, numbered as one run of nodes that ends in "unknown"."""

    nodes: Array
    """Each track's node in each layer."""
    bases: Offsets
    """The first node of each layer, and then the unknown node."""

    @classmethod
    def of(cls, catalog: Catalog) -> "Layers":
        def codes(name: str) -> Indices:
            if not catalog.has(name):
                return np.full(len(catalog), -1, np.int32)
            attribute = catalog.attribute(name)
            return np.where(attribute.codes == attribute.unknown, -1, attribute.codes)

        columns = [np.arange(len(catalog)), codes("artist"), catalog.albums, codes("genre")]
        bases = offsets_of(np.array([column.max() + 1 for column in columns]))
        table = np.stack(columns, axis=1)
        return cls(np.where(table < 0, bases[-1], table + bases[:-1]).astype(np.uint32), bases)


class Evidence(NamedTuple):
    """Numbers are unsigned here, which spares the kernels a test for negative indices."""

    offsets: Offsets
    plays: Array
    weights: Weights
    """Of the playlists."""
    nodes: Array
    """As in `Layers`."""
    counts: Weights
    """Each node's weighted plays."""
    shares: Weights
    """Each track's share of all plays, and of its artist's, album's and genre's."""
    periods: Weights
    """For each track, how often it comes again within a playlist, and after how many plays."""
    link_offsets: Offsets
    link_targets: Array
    link_weights: Weights
    """The graph of `links`."""
    index_offsets: Offsets
    index_playlists: Array
    index_impacts: Weights
    """The playlist index of the track nodes and the artist nodes."""
    visit_offsets: Offsets
    visits: Array
    """For each track, the playlist and the place in `plays` of each of its plays."""
    vectors: Array
    """The latent factors of the track nodes and the artist nodes."""
    hits: Array
    hit_vectors: Array
    """The most played tracks, most first, and their factors side by side."""


def pieces(offsets: Offsets) -> tuple[Offsets, Indices]:
    """Offsets that cut long playlists evenly, and the playlist that each piece is from."""
    lengths = np.diff(offsets)
    parts = -(-lengths // LONGEST)
    origins = np.repeat(np.arange(len(lengths), dtype=np.int32), parts)
    part = np.arange(len(origins)) - offsets_of(parts)[origins]
    starts = offsets[origins] + lengths[origins] * part // parts[origins]
    return np.append(starts, offsets[-1]), origins


def gather(
    offsets: Offsets, plays: Indices, weights: Weights, layers: Layers, unplayed: float
) -> Evidence:
    """Count playlists of at most `LONGEST` plays. A track in none is given `unplayed` plays."""
    nodes, bases = layers
    tracks, unknown = len(nodes), int(bases[-1])
    visit_offsets = offsets_of(np.bincount(plays, minlength=tracks))
    visits, tallies = np.empty((len(plays), 2), np.uint32), np.zeros((tracks, 3))
    _visit(offsets, plays, weights, visit_offsets, visit_offsets.copy(), visits, tallies)
    played, repeats, log_gaps = tallies.T
    periods = [(repeats + 0.1) / (played + 1), np.exp((log_gaps + 4) / (repeats + 1))]

    played = np.where(played > 0, played + unplayed / 8, unplayed * min(1, played.max()))
    counts = np.bincount(nodes.ravel(), played.repeat(LAYERS), unknown + 1).astype(np.float32)
    counts[unknown] = 0
    wholes = counts[nodes]
    wholes[:, TRACK] = played.sum()
    shares = np.divide(counts[:tracks, None], wholes, out=np.zeros_like(wholes), where=wholes > 0)

    artists = np.where(nodes[:, ARTIST] == unknown, -1, nodes[:, ARTIST].astype(np.int32) - tracks)
    by_track = PlaylistIndex.build(offsets, plays, tracks)
    by_artist = PlaylistIndex.build(
        offsets, artists.astype(np.int32)[plays], int(bases[ARTIST + 1]) - tracks
    )
    vectors = factorise([by_track, by_artist])
    hits = np.argsort(-played, kind="stable")[: min(HITS, np.count_nonzero(played))]
    links = link(offsets, plays, weights, nodes, bases, counts)
    return Evidence(
        offsets=offsets,
        plays=plays.view(np.uint32),
        weights=weights,
        nodes=nodes,
        counts=counts,
        shares=shares,
        periods=np.stack(periods, axis=1, dtype=np.float32),
        link_offsets=links.offsets,
        link_targets=links.targets.view(np.uint32),
        link_weights=links.weights,
        index_offsets=np.append(by_track.offsets, by_track.offsets[-1] + by_artist.offsets[1:]),
        index_playlists=np.append(by_track.playlists, by_artist.playlists).view(np.uint32),
        index_impacts=np.append(by_track.impacts, by_artist.impacts),
        visit_offsets=visit_offsets,
        visits=visits,
        vectors=vectors,
        hits=hits.astype(np.uint32),
        hit_vectors=vectors[hits],
    )


@entry
def _visit(
    offsets: Offsets,
    plays: Indices,
    weights: Weights,
    starts: Offsets,
    free: Offsets,
    visits: Array,
    tallies: Array,
) -> None:
    """Sort the plays by track; tally each track's plays, repeats and their log gaps."""
    for playlist in range(len(weights)):
        weight = weights[playlist]
        for place in range(offsets[playlist], offsets[playlist + 1]):
            track = plays[place]
            at = free[track]
            free[track] += 1
            visits[at, 0], visits[at, 1] = playlist, place
            tallies[track, 0] += weight
            if at > starts[track] and visits[at - 1, 0] == playlist:
                tallies[track, 1] += weight
                tallies[track, 2] += weight * np.log(place - visits[at - 1, 1])
