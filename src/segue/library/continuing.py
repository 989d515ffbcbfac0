"""Finds the tracks of a playlist file in the library, to go on from it. Nothing is imported."""

from pathlib import Path

import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.identity import derived_id
from segue.catalog.tables import column
from segue.core import progress
from segue.core.errors import NotFoundError
from segue.formats.convert import convert
from segue.formats.options import ReadOptions
from segue.importing.paths import anchored, find_files
from segue.storage.snapshot import Snapshot


def tracks_in(snapshot: Snapshot, catalog: Catalog, path: Path) -> list[str]:
    """The ids of those that the catalog has, in order: by id, or else by path, or else by name."""
    path = path.expanduser().absolute()
    rows = convert(path, ReadOptions()).rows
    rows = rows.select(column(rows, name) for name in ("track_id", "location", "artist", "title"))
    on_mpd = snapshot.ids_on("mpd").tracks
    by_name = rows.select(derived_id(pl.col("artist"), pl.col("title"))).to_series()
    clues = [
        rows["track_id"],
        _by_path(snapshot, rows, path),
        pl.Series([on_mpd.get(file) for file in rows["location"]], dtype=pl.String),
        by_name,
    ]
    found: list[str | None] = [None] * rows.height
    for ids in reversed(clues):
        ids = snapshot.aliased(ids).fill_null(ids)
        known = zip(ids, catalog.lookup(ids) >= 0, found, strict=True)
        found = [id if is_known else weaker for id, is_known, weaker in known]
    tracks = [id for id in found if id is not None]
    if not tracks:
        raise NotFoundError(f"the library has none of the tracks in {path}; import it first")
    if len(tracks) < len(found):
        progress.note(f"The library has {len(tracks)} of the {len(found)} tracks in {path}.")
    return tracks


def _by_path(snapshot: Snapshot, rows: pl.DataFrame, playlist: Path) -> pl.Series:
    rows = anchored(rows, pl.repeat(str(playlist), rows.height, eager=True))
    rows = rows.with_row_index("entry").with_columns(column(rows, "depth").cast(pl.UInt32))
    files = (
        snapshot["holdings"]
        .select("source", "file")
        .join(snapshot["audio"], left_on="file", right_on="location")
        .join(snapshot["tracks"].select("track_id", "artist", "title"), on="track_id")
    )
    found = find_files(rows.drop("track_id").drop_nulls("location"), files)
    found = found.join(files.select("file", "track_id").unique("file"), on="file")
    return rows.select("entry").join(found, "entry", "left", maintain_order="left")["track_id"]
