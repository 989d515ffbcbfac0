"""A track as it is shown, and as slots and events store it: by names that outlast any catalog."""

from typing import Any, NamedTuple

from segue.catalog.catalog import Catalog


class Names(NamedTuple):
    track_id: str | None = None
    artist: str | None = None
    title: str | None = None
    album: str | None = None
    genre: str | None = None


def names_of(catalog: Catalog, track: int) -> Names:
    return _names(catalog.tracks.row(track, named=True))


def describe(catalog: Catalog, track: int) -> dict[str, Any]:
    """Its names, `location` and `duration`, which are None if unknown, and other `attributes`."""
    row = catalog.tracks.row(track, named=True)
    duration = float(catalog.durations[track]) if row.get("duration") else None
    fields = _names(row)._asdict() | {"location": row.get("location"), "duration": duration}
    others = {name: value for name, value in row.items() if value is not None}
    return fields | {"attributes": {name: others[name] for name in others if name not in fields}}


def _names(row: dict[str, Any]) -> Names:
    return Names._make([None if row.get(n) is None else str(row[n]) for n in Names._fields])
