"""Each track's styles and year: from its tags, its artist's tags and the built-in map."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from segue.catalog.catalog import Catalog
from segue.catalog.tables import column, number_rows
from segue.catalog.values import keys_of
from segue.core.arrays import Floats, Indices, Mask
from segue.models.blend.likeness.building import (
    Matrix,
    as_numbers,
    by_lead,
    membership,
    trait_of,
    unit_rows,
)
from segue.models.blend.likeness.trait import Trait
from segue.styles.map import StyleMap

PLACES = (1, 0.7, 0.5)
"""The weights of an artist's first, second and third style."""
COARSE_TAG, OTHER_TAG, FINE_TAG = 0.25, 0.5, 1.1
"""Against the map's 1: "Rock" says less than the map, and "Krautrock" more."""
ARTISTS_TAGS = 2
"""How an artist's tracks are tagged on the whole counts this many times a track's own tags."""
STRANGE = 0.05
"""An artist whose tags are all less close than this to the map's styles is a namesake."""
TOO_EARLY = 25
"""So is one whose latest track is dated this many years before the map's year."""
CATCH_ALLS = ("pop", "rock", "alternative", "world")
"""People file any music under these, so they disagree with no style."""
NEGLIGIBLE = 0.04


class Placement(NamedTuple):
    trait: Trait | None
    styles: Indices
    """Each track's main one of the map's, or -1."""
    years: Floats
    """Each track's own, or else its artist's median, or else the map's; or NaN."""
    mapped: Mask
    """For each lead artist, whether the map knows them."""


def place(catalog: Catalog, known: StyleMap) -> Placement:
    """A tag that names none of the `known` styles is a style of its own, near no other."""
    leads = catalog.attribute("artist").codes
    # The tracks of one lead artist that have the same tags are a kind.
    kinds, first = number_rows(catalog.tracks.select(column(catalog.tracks, "genre"), lead=leads))
    tagged, others = _tagged(catalog, first, known)
    closeness = sparse.csr_array(known.closeness * (known.closeness >= NEGLIGIBLE))
    years, (mapped, map_years) = _years(catalog), _mapped(catalog, known)

    agreement = _row_maxima((mapped[leads[first]] @ _fitting_tags(known)).multiply(tagged > 0))
    agreement[tagged.sum(1) == 0] = np.nan
    agreed, latest = np.full((2, len(map_years)), np.nan)
    np.fmax.at(agreed, leads[first], agreement)
    np.fmax.at(latest, leads, years)
    namesake = (agreed < STRANGE) | (latest < map_years - TOO_EARLY)
    map_years[namesake] = np.nan
    mapped = sparse.diags_array(1.0 * ~namesake) @ unit_rows(mapped)

    styles = sparse.csr_array(mapped[leads[first]] + tagged)
    rows = unit_rows(sparse.hstack([styles @ closeness, others], "csr"))
    rows = unit_rows(rows.multiply(rows >= NEGLIGIBLE))
    main = sparse.hstack([np.zeros((len(first), 1)), styles], "csr").argmax(1) - 1
    return Placement(
        trait_of(kinds, rows, rows),
        main.astype(np.int32)[kinds],
        np.where(np.isnan(years), map_years[leads], years),
        np.isfinite(map_years),
    )


def _fitting_tags(known: StyleMap) -> Matrix:
    """For each style, how well each other style fits it as a tag. A coarse tag fits loosely."""
    fits = known.closeness.copy()
    for family in np.unique(known.families):
        nearest = known.closeness[:, known.families == family].max(1)
        fits[:, family] = 1 if known.names[family] in CATCH_ALLS else nearest / 2
    return sparse.csr_array(fits)


def _years(catalog: Catalog) -> Floats:
    leads = catalog.attribute("artist")
    years = as_numbers(catalog.tracks.select(column(catalog.tracks, "year")).to_series())
    frame = pl.DataFrame({"year": years, "lead": leads.codes}, nan_to_null=True)
    usual = pl.when(pl.col("lead") != leads.unknown).then(pl.col("year").median().over("lead"))
    return frame.select(pl.col("year").fill_null(usual)).to_series().to_numpy()


def _tagged(catalog: Catalog, tracks: Indices, known: StyleMap) -> tuple[Matrix, Matrix]:
    """For each of these tracks, the known styles that its tags name, and its other tags."""
    if not catalog.has("genre"):
        return sparse.csr_array((len(tracks), len(known.names))), sparse.csr_array((len(tracks), 0))
    own = unit_rows(membership(catalog, "genre"))
    # A mean, and not a unit vector, so that an artist's tags say less where they disagree.
    summed = by_lead(catalog) @ own
    usual = sparse.diags_array(1 / np.maximum(summed.sum(1), 1)) @ summed
    tags = own[tracks] + ARTISTS_TAGS * usual[catalog.attribute("artist").codes[tracks]]
    tags = sparse.csr_array(tags / (1 + ARTISTS_TAGS))

    styles = known.styles_of(catalog.names("genre"))
    named = np.flatnonzero(styles >= 0)
    weights = np.where(known.families[styles[named]] == styles[named], COARSE_TAG, FINE_TAG)
    meanings = sparse.csr_array((weights, (named, styles[named])), (len(styles), len(known.names)))
    return tags @ meanings, OTHER_TAG * tags[:, np.flatnonzero(styles < 0)]


def _mapped(catalog: Catalog, known: StyleMap) -> tuple[Matrix, Floats]:
    """The styles and year of each lead artist."""
    size = catalog.attribute("artist").size
    keys = keys_of("artist", catalog.names("artist").head(size)).to_frame("key")
    found = keys.with_row_index("artist").join(known.artists, on="key")
    years = np.full(size, np.nan)
    years[found["artist"].to_numpy()] = found["year"].to_numpy()
    places = found.explode("styles").with_columns(place=pl.int_range(pl.len()).over("artist"))
    artists, styles, place = (places[name].to_numpy() for name in ("artist", "styles", "place"))
    weights = np.array(PLACES)[place]
    return sparse.csr_array((weights, (artists, styles)), (size, len(known.names))), years


def _row_maxima(matrix: Matrix) -> Floats:
    maxima, cells = np.zeros(matrix.shape[0]), matrix.tocoo()
    np.maximum.at(maxima, cells.row, cells.data)
    return maxima
