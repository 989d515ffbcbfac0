"""From paths to what the library takes."""

from collections.abc import Iterable
from typing import Any

from segue.connectors.own_output import without_mpd_mix
from segue.core.errors import InputError
from segue.corpus.curation import Limits
from segue.formats.options import ReadOptions
from segue.formats.read import Source, read_sources
from segue.importing.staging import as_owned
from segue.importing.summary import ImportSummary
from segue.storage.store import Store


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
    readings = (without_mpd_mix(store, reading) for reading in read_sources(paths, how))
    limits = Limits() if curated is True else curated or None
    return store.add(map(as_owned, readings) if catalog else readings, listener, limits)


def checked(summary: ImportSummary) -> ImportSummary:
    if not summary.taken:
        raise (
            summary.failures[0].as_error() if summary.failures else InputError("it holds no music")
        )
    return summary
