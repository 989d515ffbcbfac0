"""The tables that hold a collection: what was imported, and what follows from it."""

from typing import Protocol

import polars as pl

_TEXT, _NUMBERS = pl.String(), pl.List(pl.Int32)
TABLES: dict[str, dict[str, pl.DataType]] = {
    # What was imported.
    "sources": {"source": _TEXT, "format": _TEXT},
    "entries": dict.fromkeys(("track_id", "artist", "title", "location", "by_name"), _TEXT),
    "imported": {"source": _TEXT, "playlist": _TEXT, "entries": _NUMBERS},
    "holdings": {
        "source": _TEXT,
        "entry": pl.Int32(),
        "owned": pl.Boolean(),
        "file": _TEXT,
        "size": pl.Int64(),
        "modified": pl.Int64(),
    },
    "related": {"source": _TEXT, "artist": _TEXT, "related": _TEXT, "weight": pl.Float64()},
    # What follows from it.
    "tracks": {"track_id": _TEXT, "artist": _TEXT, "title": _TEXT, "owned": pl.Boolean()},
    "playlists": {"source": _TEXT, "playlist": _TEXT, "tracks": _NUMBERS},
    "uses": dict.fromkeys(("track", "plays", "shared"), pl.Int32()),
    "owners": {"owner": _TEXT},
    "aliases": {"alias": _TEXT, "track_id": _TEXT},
    "external": {"track_id": _TEXT, "external_id": _TEXT},
    "audio": {"track_id": _TEXT, "location": _TEXT},
    # What later imports must remember.
    "issued": dict.fromkeys(("by_name", "place", "track_id"), _TEXT),
    "former": dict.fromkeys(("source", "file", "artist", "title", "moved_to"), _TEXT),
}
"""The columns that each table always has."""

NO_TABLES = {name: pl.DataFrame(schema=columns) for name, columns in TABLES.items()}


class Tables(Protocol):
    """Each table by its name. A library reads one from disk only when it is asked for."""

    def __getitem__(self, name: str, /) -> pl.DataFrame: ...
