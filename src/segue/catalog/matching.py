"""Find what a person meant by a typed name."""

import polars as pl

from segue.catalog.catalog import Catalog
from segue.core.arrays import Indices
from segue.core.errors import NotFoundError


def search_tracks(catalog: Catalog, text: str, limit: int = 20) -> Indices:
    """Tracks that fit a partly typed name, best first."""
    label = pl.concat_str("artist", "title", separator=" - ").str.to_lowercase()
    found = catalog.tracks.select(label.str.contains(text.lower(), literal=True).arg_true())
    return found.to_series().head(limit).cast(pl.Int32).to_numpy()


def find_track(catalog: Catalog, text: str) -> int:
    """The track with this id or name, despite case, accents and small typos."""
    for found in (catalog.lookup([text]), search_tracks(catalog, text, 1)):
        if len(found) and found[0] >= 0:
            return int(found[0])
    raise NotFoundError(f"no track matches {text!r}")


def search_values(catalog: Catalog, attribute: str, text: str, limit: int = 20) -> Indices:
    """Codes of the artists, genres or other values that fit a partly typed name, best first."""
    hits = catalog.names(attribute).str.to_lowercase().str.contains(text.lower(), literal=True)
    return hits.arg_true().head(limit).cast(pl.Int32).to_numpy()


def find_value(catalog: Catalog, attribute: str, text: str) -> int:
    """The code of the artist, genre or other value with this name, as `find_track` matches."""
    code = int(catalog.codes(attribute, [text])[0])
    if code < 0:
        raise NotFoundError(f"no {attribute} matches {text!r}")
    return code
