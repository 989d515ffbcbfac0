"""Files that listeners send. Each is imported in a process whose memory is limited.

A limit on rows refuses most that are too large before any work. But a small file can unpack to
wide rows or long names in any format, and only a limit on memory itself holds for all of them.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from itertools import chain, count
from pathlib import Path
from typing import IO

import polars as pl
import psutil

from segue.core.errors import InputError, SegueError
from segue.core.memory import show_bytes
from segue.core.worker import OverLimitError, run_apart
from segue.formats.options import ReadOptions
from segue.formats.read import read_upload
from segue.formats.reading import Failure, Reading, Skip
from segue.importing.paths import inside
from segue.importing.summary import ImportSummary
from segue.models.registry import DEFAULT_MODEL
from segue.storage.store import Store
from segue.storage.sync_state import SyncState

UPLOADS = "uploads"
OWNER_ONLY = "playlists, which only the owner may add"
MOST_BYTES = 760_000_000
"""Of memory, for this process and an upload's together."""
LEAST_BYTES = 400_000_000
"""What an upload gets however large this process is. The library's own tables come on top."""
LARGE_ROWS = 10_000
_UNPACKED = 40
"""The memory that an import needs for each byte of the library's files."""


@dataclass(frozen=True)
class Upload:
    name: str
    listener: str
    shared: bool
    replace: bool
    options: ReadOptions
    only: str | None = None


def import_upload(store: Store, upload: Upload, file: IO[bytes]) -> ImportSummary:
    snapshot = store.snapshot()
    tables = _UNPACKED * sum(map(snapshot.size, snapshot.files))
    most = max(MOST_BYTES - psutil.Process().memory_info().rss, LEAST_BYTES + tables)
    try:
        summary = run_apart(partial(_take, store.path, upload), most, file)
    except OverLimitError:
        raise InputError(
            f"{upload.name} needs more memory than the limit for an upload, {show_bytes(most)}; "
            "split it into several files, or use `segue import`"
        ) from None
    if summary.plays + summary.events > LARGE_ROWS:
        # A process keeps much of the memory that a large fit has used.
        run_apart(partial(_fit, store.path, upload.listener))
    return summary


def _take(library: Path, upload: Upload) -> ImportSummary:
    store, data, listener = Store(library), sys.stdin.buffer.read(), upload.listener
    store.listeners.require(listener)  # An import would bring back one who was removed.
    earlier, digest = SyncState(store.database, UPLOADS, listener), sha256(data).hexdigest()
    source = _source(store, upload, lambda source: earlier.get(source) == digest)
    readings = read_upload(source, data, upload.options)
    del data
    if upload.only:
        # An upload that gave nothing has no name of its own yet, so its number may have changed.
        wanted = source + upload.only.partition(f"/{upload.name}")[2]
        readings = (reading for reading in readings if reading.source == wanted)
    summary = store.add(readings if upload.shared else _histories(readings), listener)
    if summary.taken:
        earlier.update({source: digest})
    return summary


def _fit(library: Path, listener: str) -> None:
    store = Store(library)
    for whose in (None, listener):
        with suppress(SegueError):  # The import stands, and whoever needs the model will hear.
            store.predictor(DEFAULT_MODEL, whose)


def _source(store: Store, upload: Upload, is_same: Callable[[str], bool]) -> str:
    """The first name for the upload that holds nothing, or else something that it may replace."""
    used = store.sources()

    def will_do(source: str) -> bool:
        holders = used.filter(inside(pl.col("source"), source))["listener"]
        if holders.has_nulls() and not upload.shared:
            return False
        is_taken = holders.has_nulls() or upload.listener in holders
        return not is_taken or upload.replace or is_same(source)

    further = (f"{UPLOADS}/{number}/{upload.name}" for number in count(2))
    return next(filter(will_do, chain([f"{UPLOADS}/{upload.name}"], further)))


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
