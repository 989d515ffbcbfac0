"""A track as it is shown, and as slots and events store it: by names that outlast any catalog."""

from operator import itemgetter
from typing import Any, NamedTuple

from segue.catalog.catalog import Catalog


class Names(NamedTuple):
    track_id: str | None = None
    artist: str | None = None
    title: str | None = None
    album: str | None = None
    genre: str | None = None


def names_of(catalog: Catalog, track: int) -> Names:
    return Names(*itemgetter(*Names._fields)(describe(catalog, track)))


def describe(catalog: Catalog, track: int) -> dict[str, Any]:
    """Its names, `location` and `duration`. What is not known is None."""
    row = catalog.tracks.row(track, named=True)
    texts = {n: None if row.get(n) is None else str(row[n]) for n in (*Names._fields, "location")}
    return texts | {"duration": float(catalog.durations[track]) if row.get("duration") else None}
