"""From paths and uploads to what the library takes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from hashlib import sha256
from itertools import chain, count
from typing import Any

import polars as pl

from segue.core.errors import InputError
from segue.corpus.curation import Limits
from segue.formats.options import ReadOptions
from segue.formats.read import Source, read_sources, read_upload
from segue.formats.reading import Failure, Reading, Skip
from segue.importing.paths import inside
from segue.importing.staging import as_owned
from segue.importing.summary import ImportSummary
from segue.storage.store import Store
from segue.storage.sync_state import SyncState

UPLOADS = "uploads"
OWNER_ONLY = "playlists, which only the owner may add"


def import_paths(
    store: Store,
    paths: Source | Iterable[Source],
    listener: str | None,
    catalog: bool,
    curated: Limits | bool | None = None,
    **options: Any,
) -> ImportSummary:
    snapshot = store.snapshot()
    known = snapshot.known_files() | dict.fromkeys(snapshot.files_to_reread(), (0, 0))
    how = ReadOptions.of(
        history=listener is not None, catalog=catalog, known_files=known, **options
    )
    if how.related and (listener is not None or catalog or curated):
        raise InputError("--related does not go with --listener, --catalog or --curated")
    readings = read_sources(paths, how)
    limits = Limits() if curated is True else curated or None
    return store.add(map(as_owned, readings) if catalog else readings, listener, limits)


def import_upload(
    store: Store,
    name: str,
    data: bytes,
    listener: str,
    shared: bool,
    replacing: bool,
    **options: Any,
) -> ImportSummary:
    store.listeners.require(listener)  # An import would bring back one who was removed.
    earlier, digest = SyncState(store.database, UPLOADS, listener), sha256(data).hexdigest()
    source = f"{UPLOADS}/{name}"
    if not replacing:
        source = _free_source(store, name, listener, shared, lambda s: earlier.get(s) == digest)
    readings = read_upload(source, data, ReadOptions.of(**options))
    summary = store.add(readings if shared else _histories(readings), listener)
    if summary.taken:
        earlier.update({source: digest})
    return summary


def checked(summary: ImportSummary) -> ImportSummary:
    if not summary.taken:
        raise (
            summary.failures[0].as_error() if summary.failures else InputError("it holds no music")
        )
    return summary


def _free_source(
    store: Store, name: str, listener: str, shared: bool, is_same: Callable[[str], bool]
) -> str:
    """A name for an upload that holds nothing yet, or else this very file."""
    used = store.sources().filter((pl.col("listener") == listener).fill_null(shared))
    further = (f"{UPLOADS}/{number}/{name}" for number in count(2))
    return next(
        source
        for source in chain([f"{UPLOADS}/{name}"], further)
        if is_same(source) or used.filter(inside(pl.col("source"), source)).is_empty()
    )


def _histories(readings: Iterable[Reading | Failure]) -> Iterator[Reading | Failure]:
    """Only the events: nothing that would reach the corpus."""
    for reading in readings:
        if isinstance(reading, Failure):
            yield reading
        elif reading.events.height:
            left_out = [Skip(OWNER_ONLY, None, reading.plays.height)] * bool(reading.plays.height)
            nothing = pl.DataFrame()
            yield replace(
                reading, plays=nothing, tracks=nothing, skipped=reading.skipped + left_out
            )
        elif reading.plays.height or reading.tracks.height:
            yield Failure(reading.source, f"it holds {OWNER_ONLY}")
