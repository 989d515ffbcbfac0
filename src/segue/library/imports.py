"""From paths and uploads to what the library takes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from segue.core.errors import InputError
from segue.corpus.curation import Limits
from segue.formats.options import ReadOptions
from segue.formats.read import Source, read_sources, read_upload
from segue.formats.reading import Failure, Reading, Skip
from segue.importing.staging import as_owned
from segue.importing.summary import ImportSummary
from segue.storage.store import Store

OWNER_ONLY = "playlists, which only the owner may add"


def import_paths(
    store: Store,
    paths: Source | Iterable[Source],
    listener: str | None,
    catalog: bool,
    curated: Limits | bool | None = None,
    **options: Any,
) -> ImportSummary:
    known = store.snapshot().known_files()
    how = ReadOptions.of(
        history=listener is not None, catalog=catalog, known_files=known, **options
    )
    readings = read_sources(paths, how)
    limits = Limits() if curated is True else curated or None
    return store.add(map(as_owned, readings) if catalog else readings, listener, limits)


def import_upload(
    store: Store, name: str, data: bytes, listener: str, shared: bool, **options: Any
) -> ImportSummary:
    store.listeners.require(listener)  # An import would bring back one who was removed.
    readings = read_upload(f"uploads/{name}", data, ReadOptions.of(**options))
    return store.add(readings if shared else _private(readings), listener)


def checked(summary: ImportSummary) -> ImportSummary:
    if not summary.taken:
        raise (
            summary.failures[0].as_error() if summary.failures else InputError("it holds no music")
        )
    return summary


def _private(readings: Iterable[Reading | Failure]) -> Iterator[Reading | Failure]:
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
