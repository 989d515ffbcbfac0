"""The library's Parquet tables at one moment.

A file is named by a hash of its content and never changes. The database says which files are
current, so one transaction moves the library from one state to the next, events included.
"""

import io
import shutil
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.tables import find_sorted, flattened
from segue.core.arrays import Indices
from segue.core.errors import StorageError
from segue.core.files import replacing
from segue.corpus.corpus import Corpus
from segue.importing.tables import TABLES
from segue.storage.database import Database

_PLAYS_IN_A_GROUP = 1_000_000
_OPTIONAL = ("related",)
"""Tables that models learn from, and that have a file only while they have rows."""


class ServerIds(NamedTuple):
    """The ids that a service has for its tracks, both ways."""

    tracks: dict[str, str]
    ids: dict[str, str]


class Snapshot:
    """Reads each table when it is first asked for, even if later imports have deleted its file."""

    private_key = ""
    """Tells apart the views that hold something private. Each has models of its own."""

    def __init__(self, folder: Path, files: Mapping[str, str]) -> None:
        self.folder = folder
        self.files = dict(files)
        self._tables: dict[str, pl.DataFrame] = {}
        self._server_ids: dict[str, ServerIds] = {}
        self._held = _HeldFiles(map(self.path, files))

    def __getitem__(self, name: str) -> pl.DataFrame:
        if name not in self._tables:
            self._tables[name] = self._read(name)
        return self._tables[name]

    @property
    def is_empty(self) -> bool:
        return self["sources"].is_empty()

    @property
    def corpus_version(self) -> str:
        """Changes only with what a model is fitted from."""
        names = ["tracks", "playlists", *(name for name in _OPTIONAL if name in self.files)]
        return " ".join(self.files.get(name, "") for name in names)

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self["tracks"])

    @cached_property
    def corpus(self) -> Corpus:
        playlists = self._read("playlists")
        return Corpus(self.catalog, *flattened(playlists["tracks"]), playlists.drop("tracks"))

    @cached_property
    def audio_files(self) -> dict[str, str]:
        """The file that each track is described by, which is its first.

        Only what a scan of a music folder found: a playlist can claim any path.
        """
        return dict(self["audio"].select("track_id", "location").reverse().rows())

    def music_folders(self) -> list[str]:
        return self["holdings"].drop_nulls("file")["source"].unique().sort().to_list()

    def known_files(self) -> dict[str, tuple[int, int]]:
        """Each audio file's size and time of change, so that a rescan can pass over it."""
        files = self["holdings"].select("file", "size", "modified").drop_nulls()
        return {file: (size, modified) for file, size, modified in files.iter_rows()}

    def files_to_reread(self) -> list[str]:
        """Those whose tags an earlier version read, which knew fewer."""
        holdings = self["holdings"]
        return holdings.filter("reread")["file"].to_list() if "reread" in holdings else []

    def external_ids(self, service: str) -> pl.DataFrame:
        """`track_id`, and the `external_id` that the service now has for it, without the prefix."""
        ids, prefix = pl.col("external_id").str, f"{service}:"
        return (
            self["external"].filter(ids.starts_with(prefix)).with_columns(ids.strip_prefix(prefix))
        )

    def ids_on(self, service: str) -> ServerIds:
        if service not in self._server_ids:
            tracks = dict(self.external_ids(service).select("external_id", "track_id").rows())
            self._server_ids[service] = ServerIds(tracks, {t: id for id, t in tracks.items()})
        return self._server_ids[service]

    def path(self, name: str) -> Path:
        return self.folder / self.files[name]

    def size(self, name: str) -> int:
        """The bytes of a table's file, without reading it."""
        return self._held.sizes.get(self.files.get(name, ""), 0)

    def copy_table(self, name: str, target: Path) -> None:
        with self._opened(name) as file, replacing(target) as copy:
            shutil.copyfileobj(file, copy)

    def check(self) -> None:
        """Read every table, which fails if one is missing or damaged."""
        for name in self.files:
            self._content(name)

    def aliased(self, names: pl.Series) -> pl.Series:
        """The track id that each alias stands for; null for anything else."""
        aliases = self["aliases"]
        found = find_sorted(aliases["alias"], self._alias_rows, names)
        return aliases["track_id"].gather(pl.Series(found).replace(-1, None))

    def written(self, tables: Mapping[str, pl.DataFrame], database: Database) -> "Snapshot":
        """Put these tables on disk, beside the current ones."""
        files = dict(self.files)
        for name, table in tables.items():
            if name in _OPTIONAL and table.is_empty():
                files.pop(name, None)
                continue
            content = _encoded(table)
            files[name] = _file_name(name, content)
            if files[name] != self.files.get(name):
                self.folder.mkdir(exist_ok=True)
                if not (self.folder / files[name]).exists():
                    claim(database, [files[name]])
                with replacing(self.folder / files[name]) as file:
                    file.write(content)
        return Snapshot(self.folder, files)

    def publish(self, db: sqlite3.Connection) -> None:
        if self.folder.exists():  # Without it nothing is known of the files, and it may come back.
            db.executemany("DELETE FROM files WHERE name = ?", zip(TABLES))
        db.executemany("INSERT OR REPLACE INTO files VALUES (?, ?)", self.files.items())

    def sweep(self, previous: "Snapshot", database: Database) -> None:
        """Delete the database's other files. A reader may be about to open the previous ones."""
        written = {file for (file,) in database.query("SELECT file FROM written_files")}
        spent = written - {*self.files.values(), *previous.files.values()}
        for path in [*(self.folder / file for file in spent), *self.folder.glob(".*.draft")]:
            with suppress(OSError):  # Windows refuses while it is open, so the next sweep does it.
                path.unlink(missing_ok=True)
        if gone := [[file] for file in spent if not (self.folder / file).exists()]:
            with database.transaction(durable=False) as db:
                db.executemany("DELETE FROM written_files WHERE file = ?", gone)

    @cached_property
    def _alias_rows(self) -> Indices:
        return np.arange(self["aliases"].height, dtype=np.int32)

    def _read(self, name: str) -> pl.DataFrame:
        if name not in self.files:
            return pl.DataFrame(schema=TABLES[name])
        return pl.read_parquet(self._content(name)).rechunk()

    def _content(self, name: str) -> bytes:
        with self._opened(name) as file:
            content = file.read()
        if _file_name(name, content) != self.files[name]:
            raise self._unusable(f"{self.path(name)} is damaged")
        return content

    @contextmanager
    def _opened(self, name: str) -> Iterator[BinaryIO]:
        try:
            with self._held.open(self.path(name)) as file:
                yield file
        except OSError as error:
            raise self._unusable(f"cannot read {self.path(name)}: {error.strerror}") from error

    def _unusable(self, cause: str) -> StorageError:
        remedy = f"restore it, or delete {self.folder} and import again; listeners stay"
        return StorageError(f"{cause}; {remedy}")


class _HeldFiles:
    """Keeps files open, so that they can be read after they are deleted."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._files: dict[Path, BinaryIO] = {}
        self.sizes: dict[str, int] = {}
        self._lock = threading.Lock()
        opened = ExitStack()
        weakref.finalize(self, opened.close)
        for path in paths:
            with suppress(OSError):  # Only one who reads it needs to hear of that.
                self._files[path] = opened.enter_context(path.open("rb", buffering=0))
                self.sizes[path.name] = path.stat().st_size

    @contextmanager
    def open(self, path: Path) -> Iterator[BinaryIO]:
        with ExitStack() as stack:
            try:
                file: BinaryIO = stack.enter_context(path.open("rb"))
            except FileNotFoundError:
                if path not in self._files:
                    raise
                stack.enter_context(self._lock)
                file = self._files[path]
                file.seek(0)
            yield file


def claim(database: Database, files: Iterable[str]) -> None:
    """Make these files the database's to delete, once it has no more use for them."""
    with database.transaction(durable=False) as db:
        db.executemany("INSERT OR IGNORE INTO written_files VALUES (?)", zip(files))


def _encoded(table: pl.DataFrame) -> bytes:
    # Groups of a bounded size let a corpus be read in parts.
    lists = [column for column in table if column.dtype == pl.List]
    values = max([table.height, *(int(column.list.len().sum()) for column in lists), 1])
    rows = max(1, _PLAYS_IN_A_GROUP * table.height // values)
    buffer = io.BytesIO()
    table.rechunk().write_parquet(
        buffer, compression_level=1, statistics=False, row_group_size=rows
    )
    return buffer.getvalue()


def _file_name(name: str, content: bytes) -> str:
    return f"{name}.{sha256(content).hexdigest()[:16]}.parquet"
