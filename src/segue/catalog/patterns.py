"""The tracks that a wildcard or a folder covers."""

import re

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.tables import column
from segue.catalog.values import SEVERAL
from segue.core.arrays import Mask

STAR = "*"
FOLDER = "folder"


def like(catalog: Catalog, attribute: str, pattern: str) -> Mask:
    """The tracks with a value that fits, where a star is any text. Case and accents may differ.

    A value that is spelled with those very stars, such as "*NSYNC", is meant alone.
    """
    tracks = catalog.tracks
    if attribute == "track":
        label = pl.concat_str("artist", "title", separator=" - ", ignore_nulls=True)
        return _fitting(tracks.select(label).to_series(), pattern)
    if not catalog.has(attribute):
        return np.zeros(len(catalog), np.bool_)
    if attribute not in ("artist", *SEVERAL) and not tracks[attribute].dtype.is_nested():
        return _fitting(tracks[attribute], pattern)
    codes = np.flatnonzero(_fitting(catalog.names(attribute), pattern))
    return catalog.values(attribute).holders(codes)


def in_folder(catalog: Catalog, folder: str) -> Mask:
    """The tracks at any depth below a folder. One that is not absolute may lie anywhere."""
    folder = folder.replace("\\", "/").removeprefix("./")
    start = "^" if folder.startswith("/") else "(?:^|/)"
    wanted = f"(?s){start}{_expression(folder.rstrip('/'), '[^/]*')}/"
    tracks, found = catalog.tracks, np.zeros(len(catalog), np.bool_)
    # A track on MPD has no `location`, but a `folder`.
    for paths in tracks.select(column(tracks, "location"), column(tracks, FOLDER) + "/"):
        paths = _plain(paths).str.replace_all("\\", "/", literal=True)
        found |= paths.str.contains(wanted).fill_null(False).to_numpy()
    return found


def _fitting(values: pl.Series, pattern: str) -> Mask:
    if not pattern.strip(STAR):
        return np.array(values.is_not_null())
    values = _plain(values)
    found = values == _plain(pl.Series([pattern]))[0]
    if not found.any():
        found = values.str.contains(f"(?s)^{_expression(pattern, '.*')}$")
    return np.array(found.fill_null(False))


def _expression(pattern: str, star: str) -> str:
    parts = _plain(pl.Series(re.split(r"\*+", pattern)))
    return star.join(parts.str.escape_regex())


def _plain(texts: pl.Series) -> pl.Series:
    decomposed = texts.cast(pl.String).str.normalize("NFKD")
    return decomposed.str.replace_all("[\u0300-\u036f]", "").str.to_lowercase()
