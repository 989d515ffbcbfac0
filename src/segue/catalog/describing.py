"""A track by its names, which are stored with each slot and event and outlast any catalog."""

from typing import NamedTuple

from segue.catalog.catalog import Catalog


class Names(NamedTuple):
    track_id: str | None = None
    artist: str | None = None
    title: str | None = None
    album: str | None = None
    genre: str | None = None


def names_of(catalog: Catalog, track: int) -> Names:
    row = catalog.tracks.row(track, named=True)
    return Names._make(None if row.get(n) is None else str(row[n]) for n in Names._fields)
