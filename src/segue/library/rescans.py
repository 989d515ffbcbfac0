"""Imports music folders again, each as it was last imported, for what has changed since."""

import time
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from segue.core.errors import NotFoundError
from segue.corpus.curation import Limits
from segue.formats.read import Source
from segue.importing.summary import ImportSummary
from segue.library.imports import import_paths
from segue.storage.store import Store
from segue.storage.sync_state import SyncState, everyones

_STATE = "folders"


def import_and_remember(
    store: Store,
    paths: Source | Iterable[Source],
    listener: str | None,
    catalog: bool,
    **options: Any,
) -> ImportSummary:
    """As `import_paths`. The music folders among the paths are then known to `rescan`."""
    started = time.time()
    summary = import_paths(store, paths, listener, catalog, **options)
    if folders := [folder for folder in _folders(store) if folder in summary.taken]:
        options = options | {"catalog": catalog, "changed_since": started}
        if isinstance(limits := options.get("curated"), Limits):
            options["curated"] = asdict(limits)
        whose = listener if listener in store.listeners.names() else None
        SyncState(store.database, _STATE, whose).update({_key(f): options for f in folders})
    return summary


def rescan(store: Store, only: str | None = None) -> list[ImportSummary]:
    """Other files than audio are read only if they changed, so a removed playlist stays out."""
    folders = [folder for folder in _folders(store) if only in (None, folder)]
    if only and not folders:
        raise NotFoundError(f"{only} is no music folder of the library's")
    summaries = []
    for folder in folders:
        listener, options = _last_import(store, folder)
        if isinstance(limits := options.get("curated"), dict):
            options["curated"] = Limits(**limits)
        summaries.append(import_and_remember(store, [folder], listener, **options))
    return summaries


def _last_import(store: Store, folder: str) -> tuple[str | None, dict[str, Any]]:
    if imports := everyones(store.database, _key(folder)):
        _, listener, options = imports[-1]
        return listener, options
    return None, {"catalog": False, "changed_since": time.time()}


def _folders(store: Store) -> list[str]:
    """An audio file that was imported by itself is its own source, and no folder."""
    snapshot = store.snapshot()
    files = snapshot["holdings"]["file"]
    return [folder for folder in snapshot.music_folders() if folder not in files]


def _key(folder: str) -> str:
    return f"folder {folder}"
