"""What to offer a person who is still typing."""

import numpy as np

from segue.catalog.catalog import Catalog
from segue.catalog.matching import plays_of_values, search_tracks, search_values


def suggested_tracks(catalog: Catalog, text: str, limit: int) -> list[int]:
    """Best first. With no text, the most played."""
    if text and len(catalog):
        return list(search_tracks(catalog, text, limit).tolist())
    return list(np.argsort(-catalog.popularity, kind="stable")[:limit].tolist())


def suggested_names(catalog: Catalog, attribute: str, text: str, limit: int) -> list[str]:
    if not (len(catalog) and catalog.has(attribute)):
        return []
    if text:
        codes = search_values(catalog, attribute, text, limit)
    else:
        codes = np.argsort(-plays_of_values(catalog, attribute), kind="stable").astype(np.int32)
    return catalog.names(attribute).gather(codes).drop_nulls().head(limit).to_list()
