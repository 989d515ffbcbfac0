"""Traits from a catalog's columns, from playlists and from related artists."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from scipy import sparse

from segue.catalog.catalog import Catalog
from segue.catalog.tables import column, number_rows
from segue.catalog.values import keys_of
from segue.core.arrays import Array, Floats, Indices, Mask, row_numbers
from segue.corpus.corpus import Corpus
from segue.graph.graph import Graph
from segue.models.blend.likeness.cover import collection
from segue.models.blend.likeness.trait import Trait

Matrix: TypeAlias = Any
"""A sparse array of SciPy's, which has no types."""

NOT_TRAITS = {
    *(
        "track_id",
        "title",
        "location",
        "folder",
        "isrc",
        "mbid",
        "owned",
        "disc_number",
        "track_number",
    ),
    *("artist", "artists", "guests", "album", "album_artist", "genre", "year"),
    "replay_gain",
}
"""They name, place or level a track, or have traits of their own."""
BINS = 100
REACHES = (0.05, 0.2)
"""How far apart two numbers are still alike, closely and loosely, in shares of the tracks."""
DOUBT = 2.0
"""Added to a vector's squared length, so that one meeting or one common value says little."""
WORD_DOUBT = 20.0
WORDS_OF_THE_PLACED = 0.3
FEWEST_USERS = 3
"""A word that fewer artists use is a coincidence."""
_WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]|\p{Alphabetic}+"
SEQUELS = 3
COMPILATION = 3
"""An album with this many lead artists."""


def trait_of(kinds: Indices, asks: Matrix, offers: Matrix) -> Trait | None:
    """Both have a row for each kind. A kind that is -1, or has empty rows, lacks the trait."""
    asks, offers = sparse.csr_array(asks), sparse.csr_array(offers)
    kept = np.flatnonzero(np.diff(asks.indptr) + np.diff(offers.indptr))
    if not len(kept):
        return None
    numbers = np.full(asks.shape[0] + 1, len(kept), np.int32)
    numbers[kept] = np.arange(len(kept))
    lacking = sparse.csr_array((1, asks.shape[1]))
    shares = np.bincount(numbers[kinds], minlength=len(kept) + 1) / len(kinds)
    graphs = _graph(sparse.vstack([asks[kept], lacking])), _graph(offers[kept].T)
    return Trait(numbers[kinds], *graphs, shares.astype(np.float32))


def unit_rows(matrix: Matrix, doubt: float = 0) -> Matrix:
    lengths = np.sqrt(matrix.multiply(matrix).sum(1) + doubt)
    return sparse.diags_array(1 / np.maximum(lengths, 1e-12)) @ matrix


def membership(catalog: Catalog, attribute: str) -> Matrix:
    """A row for each track, with a 1 for each of its values."""
    return sparse.csr_array(catalog.values(attribute).shares()).sign()


def by_lead(catalog: Catalog) -> Matrix:
    """A row for each lead artist, with a 1 for each of their tracks. The unknown has none."""
    codes, size, unknown = catalog.attribute("artist")
    tracks = np.flatnonzero(codes != unknown)
    return sparse.csr_array((np.ones(len(tracks)), (codes[tracks], tracks)), (size, len(catalog)))


def shared_values(catalog: Catalog, attribute: str, *also: str) -> Trait | None:
    """Alike by the values that they share, a rare one more than a common one."""
    columns = [name for name in (attribute, *also) if name in catalog.tracks]
    kinds, first = number_rows(catalog.tracks.select(columns))
    held = membership(catalog, attribute)
    ours = collection(catalog)
    rarity = np.log((ours.sum() + 1) / (held[ours].sum(0) + 1)) * (held.sum(0) > 1)
    rows = unit_rows(held[first] @ sparse.diags_array(np.sqrt(rarity)), DOUBT)
    rows.eliminate_zeros()
    return trait_of(kinds, rows, rows)


def near_numbers(numbers: Floats, ours: Mask) -> Trait | None:
    """Alike by how few of the collection's tracks lie between them, so any scale will do."""
    known = np.isfinite(numbers)
    scale = np.sort(numbers[known & ours] if (known & ours).sum() > 1 else numbers[known])
    ranks = scale.searchsorted(numbers, "left") + scale.searchsorted(numbers, "right")
    bins = np.rint(ranks * BINS / max(2 * len(scale), 1)).astype(np.int32)
    used, kinds = np.unique(bins[known], return_inverse=True)
    bins[known], bins[~known] = kinds, -1
    apart = abs(used[:, None] - used) / BINS
    near = np.mean([np.exp(-apart / reach) for reach in REACHES], 0)
    return trait_of(bins, near, np.eye(len(used)))


def column_traits(catalog: Catalog) -> Iterator[tuple[str, Trait | None]]:
    """Of every other column, named "number" or "value" and then the column."""
    for values in catalog.tracks.drop(NOT_TRAITS, strict=False):
        if values.dtype.is_nested() or not catalog.has(values.name):
            continue
        numbers = as_numbers(values)
        if np.isfinite(numbers).sum() >= 0.9 * values.count():
            yield f"number {values.name}", near_numbers(numbers, collection(catalog))
        else:
            yield f"value {values.name}", shared_values(catalog, values.name)


def as_numbers(values: pl.Series) -> Floats:
    return values.to_physical().cast(pl.Float64, strict=False).to_numpy(writable=True)


def shared_compilations(catalog: Catalog) -> Trait | None:
    tracks = np.flatnonzero(catalog.albums >= 0)
    shape = len(catalog), catalog.albums.max() + 1
    on = by_lead(catalog) @ sparse.csr_array(
        (np.ones(len(tracks)), (tracks, catalog.albums[tracks])), shape
    )
    on = (on > 0).astype(float)
    rows = unit_rows(on[:, np.flatnonzero(on.sum(0) >= COMPILATION)], doubt=1)
    return trait_of(catalog.attribute("artist").codes, rows, rows)


def shared_albums(catalog: Catalog) -> Trait | None:
    same = sparse.eye_array(catalog.albums.max() + 1)
    return trait_of(catalog.albums, same, same)


def shared_words(catalog: Catalog, placed: Mask) -> Trait | None:
    """Artists are alike by the words of their names and titles, which tell language and subject.

    That adds little to what is known of an artist who is already `placed`.
    """
    leads, tracks = catalog.attribute("artist"), catalog.tracks
    text = pl.concat_str(
        column(tracks, "artist"), column(tracks, "title"), separator=" ", ignore_nulls=True
    )
    used = (
        tracks.select(word=text.str.to_lowercase().str.extract_all(_WORD), lead=leads.codes)
        .filter(pl.col("lead") != leads.unknown)
        .explode("word")
        .drop_nulls()
        .unique()
        .filter(pl.len().over("word") >= FEWEST_USERS)
        .select("lead", pl.col("word").rank("dense"))
    )
    if used.is_empty():
        return None
    artists, words = (part.to_numpy() for part in used)
    ours = by_lead(catalog) @ collection(catalog) > 0
    rarity = np.log((ours.sum() + 1) / (np.bincount(words, ours[artists]) + 1))
    rows = sparse.csr_array((rarity[words], (artists, words)), (leads.size, len(rarity)))
    rows = unit_rows(rows, WORD_DOUBT)
    asks = sparse.diags_array(np.where(placed, WORDS_OF_THE_PLACED, 1)) @ rows
    return trait_of(leads.codes, asks, rows)


def related_artists(catalog: Catalog, related: pl.DataFrame) -> dict[str, Trait | None]:
    """From rows of `artist`, `related` and `weight`. Weights compare within an artist's rows.

    Two artists are "related" if one names the other, and of a "circle" if they name the same ones.
    """
    leads, weight = catalog.attribute("artist"), pl.col("weight").fill_null(1)
    pairs = (
        related.with_columns(
            weight=weight / weight.max().over("artist"),
            one=catalog.codes("artist", related["artist"]),
            other=catalog.codes("artist", related["related"]),
            key=keys_of("artist", related["related"]),
        )
        .filter(pl.col("one").is_between(0, leads.size - 1), pl.col("one") != pl.col("other"))
        .drop_nulls("key")
        .group_by("one", "other", "key")
        .agg(pl.col("weight").max())
        .sort("one", "key")
        .select("one", "other", "weight", pl.col("key").rank("dense"))
    )
    if pairs.is_empty():
        return {}
    one, other, weights, key = (part.to_numpy() for part in pairs)
    here = (other >= 0) & (other < leads.size)
    named = sparse.csr_array((weights[here], (one[here], other[here])), (leads.size, leads.size))
    # A star is on everyone's list, so it says most when each of two names the other.
    near = (named + named.T) / 3 + named.multiply(named.T).sqrt() / 3
    cells = one, np.where(here, other, leads.size + key)
    lists = sparse.csr_array((weights, cells), (leads.size, leads.size + key.max() + 1))
    # Each is of its own circle, so that a short list leads to those on it.
    listed = np.isin(np.arange(leads.size), [*np.unique(one), *np.unique(other)])
    lists = unit_rows(lists + sparse.diags_array(1.0 * listed, shape=lists.shape))
    return {
        "related": trait_of(leads.codes, near, sparse.diags_array(1.0 * (near.sum(1) > 0))),
        "circle": trait_of(leads.codes, lists, lists),
    }


def artists_in(catalog: Catalog, corpus: Corpus) -> tuple[Matrix, Floats]:
    """Which lead artists each playlist has, and how far it speaks for the collection.

    One artist's album says nothing of others, and a stranger's playlist little of music that it
    hardly has.
    """
    shape = len(corpus), len(catalog)
    plays = sparse.csr_array(
        (np.ones(len(corpus.plays)), (row_numbers(corpus.offsets), corpus.plays)), shape
    )
    leads = by_lead(catalog)
    artists = (plays @ leads.T > 0).astype(float)
    counts, ours = artists.sum(1), artists @ (leads @ collection(catalog) > 0)
    return artists, np.where(counts == 1, 0, corpus.weights * ((ours + 1) / (counts + 1)) ** 2)


def shared_playlists(catalog: Catalog, artists: Matrix, say: Floats) -> Trait | None:
    """The cosine of two artists' playlists, as `artists_in` gives them."""
    telling = np.flatnonzero(say)
    rows = unit_rows(artists[telling].T @ sparse.diags_array(np.sqrt(say[telling])), DOUBT)
    return trait_of(catalog.attribute("artist").codes, rows, rows)


def sequels(catalog: Catalog, corpus: Corpus, say: Floats) -> Trait | None:
    """A track asks for those that have come soon after it, and most for its usual follower."""
    owners, size = row_numbers(corpus.offsets), len(catalog)
    after = sparse.csr_array((size, size))
    for gap in range(1, SEQUELS + 1):
        at = np.flatnonzero((owners[gap:] == owners[:-gap]) & (say > 0)[owners[gap:]])
        pairs = corpus.plays[at], corpus.plays[at + gap]
        after += sparse.csr_array((say[owners[at]] / gap, pairs), after.shape)
    if not after.nnz:
        return None
    asks = sparse.diags_array(1 / np.maximum(after.max(1).toarray(), 1)) @ after
    return trait_of(np.arange(size, dtype=np.int32), asks, sparse.eye_array(size))


def _graph(matrix: Matrix) -> Graph:
    rows = sparse.csr_array(matrix)
    rows.sort_indices()
    parts: tuple[Array, ...] = rows.indptr, rows.indices, rows.data
    return Graph(
        *(
            part.astype(kind)
            for part, kind in zip(parts, (np.int64, np.int32, np.float32), strict=True)
        )
    )
