"""A table of related artists, a pair to a row, whatever it is stored in."""

from collections.abc import Sequence

import polars as pl

from segue.core.errors import InputError
from segue.corpus.columns import COLUMN_OF, field_key
from segue.formats.entries import Entries
from segue.formats.options import ReadOptions
from segue.formats.parsing import fields
from segue.formats.parsing.text import ForeignError
from segue.formats.reading import RELATED

_HEADERS = {
    "artist": ("artist", "seed", "seedartist", "source", "from", "artist1", "artista"),
    "related": (
        *("related", "relatedartist", "relatedartists", "relatedartistname", "relatedto"),
        *("similar", "similarartist", "similarartists", "similarartistname", "similarto"),
        *("neighbour", "neighbor", "target", "to", "artist2", "artistb"),
    ),
    "weight": ("weight", "similarity", "score", "match", "strength", "count"),
}
"""From the most telling down."""


def places_in(header: Sequence[str], options: ReadOptions) -> dict[str, int]:
    """Where the header has each of `artist`, `related` and `weight`."""
    keys = [field_key(cell) for cell in header]
    given = {column: field_key(name) for column, name in options.columns.items()}
    places = {column: keys.index(key) for column, key in given.items() if key in keys}
    meant = ["" if key in given.values() else COLUMN_OF.get(key, key) for key in keys]
    for column, names in _HEADERS.items():
        if column not in given and (name := next((n for n in names if n in meant), None)):
            places[column] = meant.index(name)
    return places


def read_pairs(
    cells: pl.DataFrame, header: Sequence[str], lines: pl.Series, options: ReadOptions
) -> Entries:
    """`cells` is text, a column for each name in `header`."""
    places = places_in(header, options)
    _check(header, places, options)
    if cells.is_empty():
        raise InputError("it has no pair of artists under its header")
    rows = pl.DataFrame({"line": lines} | {c: cells.to_series(i) for c, i in places.items()})
    reasons = [(fields.blank("artist") | fields.blank("related"), "no pair of artists")]
    notes = []
    if "weight" in places:
        rows = rows.with_columns(pl.col("weight").str.replace(r"%\s*$", ""))
        reasons.append((fields.number(pl.col("weight")) <= 0, "a weight of 0 or less"))
    elif others := [cell for i, cell in enumerate(header) if cell and i not in places.values()]:
        notes.append(
            f"all pairs count alike; if one of {', '.join(map(repr, others)):.200} says how "
            "close they are, give --column weight=NAME"
        )
    return Entries(RELATED, rows.with_columns(skip=fields.cases(*reasons)), notes=notes)


def _check(header: Sequence[str], places: dict[str, int], options: ReadOptions) -> None:
    if unknown := options.columns.keys() - _HEADERS.keys():
        raise InputError(f"--column takes one of {', '.join(_HEADERS)} here, not {min(unknown)!r}")
    if missing := [c for c in ("artist", "related", *options.columns) if c not in places]:
        raise ForeignError(
            f"no {missing[0]} column among {', '.join(map(repr, header)):.200}; the header "
            f"should be artist,related,weight, or else give --column {missing[0]}=NAME"
        )
