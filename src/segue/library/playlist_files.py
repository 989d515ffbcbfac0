"""What makes a playlist file play: tracks that have a file, under a path that the player knows."""

from contextlib import suppress

import polars as pl

from segue.catalog.tables import column
from segue.core import progress
from segue.core.errors import StorageError
from segue.formats.generated import is_generated
from segue.radio.plan import Plan
from segue.storage.outputs import Outputs
from segue.storage.snapshot import Snapshot
from segue.storage.store import Store


def kept_to_owned(snapshot: Snapshot, plan: Plan) -> Plan:
    """A library that owns nothing is a corpus to look at, and keeps all its tracks."""
    return plan.changed(owned=True) if _owns_music(snapshot) else plan


def kept_to_files(snapshot: Snapshot, plan: Plan) -> Plan:
    """The plan, kept to the owned tracks that have a path, if any has."""
    if not _owns_music(snapshot):
        return plan
    plan, owned = plan.changed(owned=True), snapshot["tracks"].filter("owned")
    if snapshot["audio"].is_empty() and snapshot.ids_on("mpd").ids:
        from segue.connectors.collection import on_server

        return on_server("mpd", plan)
    has_path = owned.select(column(owned, "location").is_not_null()).to_series()
    if has_path.any() and not has_path.all():
        return plan.changed(allow={"location": ["*"], **plan.steering.allow})
    return plan


def located(snapshot: Snapshot, rows: pl.DataFrame) -> pl.DataFrame:
    """With MPD's path as the `location` of each track that no music folder has."""
    has_mpd = "mpd" in snapshot["sources"]["source"]
    if not (has_mpd and isinstance(rows, pl.DataFrame) and "track_id" in rows):
        return rows
    paths, files = snapshot.ids_on("mpd").ids, snapshot.audio_files
    on_mpd = pl.Series(
        [None if id in files else paths.get(id) for id in rows["track_id"]], dtype=pl.String
    )
    return rows.with_columns(location=pl.coalesce(on_mpd, column(rows, "location")))


def say_if_pathless(snapshot: Snapshot, rows: pl.DataFrame) -> None:
    """A server keeps its paths to itself, so a file of its songs looks right and plays nothing."""
    has_paths = rows.select(column(rows, "location").is_not_null().any()).item()
    if not has_paths and snapshot["audio"].is_empty() and snapshot.ids_on("subsonic").ids:
        progress.note(
            "No player can open these tracks, as Segue does not know where their files are. "
            "Import the music folder too, or make a mix on the server."
        )


def note_output(store: Store, rows: pl.DataFrame) -> None:
    """Remember generated rows, so that a sync knows them if a server takes their file in."""
    if is_generated(rows.columns) and store.database.path.exists():
        with suppress(StorageError):  # A library that is only lent to read still makes playlists.
            Outputs(store.database).add(rows["track_id"].to_list())


def _owns_music(snapshot: Snapshot) -> bool:
    """By the holdings, which a large corpus of others' playlists leaves small."""
    return bool(snapshot["holdings"]["owned"].any())
