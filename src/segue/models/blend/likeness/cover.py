"""Which tracks are the collection, and whether playlists have them all."""

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Mask


def collection(catalog: Catalog) -> Mask:
    """The tracks that are owned, or else all. A stranger's tracks must not bend the scales."""
    owned = catalog.tracks["owned"].fill_null(False) if catalog.has("owned") else pl.Series([False])
    return owned.to_numpy() if owned.any() else np.ones(len(catalog), np.bool_)


def is_covered(catalog: Catalog, plays: Array) -> bool:
    """Whether the catalog is one collection, and every track of it has been played."""
    return bool((plays >= 1).all() and collection(catalog).all())
