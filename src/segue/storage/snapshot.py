"""The library's Parquet tables at one moment.

A file is named by a hash of its content and never changes. The database says which files are
current, so one transaction moves the library from one state to the next, events included.
A small change leaves a large table's file as it is, and puts a patch beside it.
"""

import io
import shutil
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.tables import find_sorted, flattened
from segue.core.arrays import Array, Indices
from segue.core.errors import StorageError
from segue.core.files import replacing
from segue.corpus.corpus import Corpus
from segue.importing.tables import TABLES
from segue.storage.database import Database
from segue.storage.patches import Patch, renumbered, stacked

Changes: TypeAlias = dict[str, pl.DataFrame | Patch]
"""For each table, all its rows or those that differ."""

_PLAYS_IN_A_GROUP = 1_000_000
_ROWS_IN_A_GROUP = 65_536
_PATCH = "-patch"
_NUMBERING = {
    "imported": ("entries", "entries"),
    "holdings": ("entry", "entries"),
    "playlists": ("tracks", "tracks"),
    "uses": ("track", "tracks"),
}
"""The column of each table that holds the numbers of another's rows, and that other table."""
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
        self._columns: dict[tuple[str, str], pl.Series] = {}
        self._patches: dict[str, Patch] = {}
        self._server_ids: dict[str, ServerIds] = {}
        self._held = _HeldFiles(map(self.path, files))

    def __getitem__(self, name: str) -> pl.DataFrame:
        if name not in self._tables:
            self._tables[name] = self._read(name)
        return self._tables[name]

    def columns(self, name: str, *wanted: str) -> pl.DataFrame:
        """Those of these columns that a table has, without reading the rest."""
        if unread := [column for column in wanted if (name, column) not in self._columns]:
            with self._scanned(name) as stored:
                frame = stored.select(pl.selectors.by_name(unread, require_all=False)).collect()
            if patch := self._patch(name):
                # Without any column, a frame would have no rows either.
                blank = {"#": pl.zeros(self._stored_height(name), pl.Boolean, eager=True)}
                frame = self._renumbered(name, pl.DataFrame(blank | frame.to_dict()))
                frame = patch.only(unread).applied_to(frame).drop("#")
            else:
                frame = self._renumbered(name, frame)
            self._columns |= {(name, values.name): values for values in frame}
        return pl.DataFrame([self._columns[name, c] for c in wanted if (name, c) in self._columns])

    def rows(self, name: str, numbers: Array) -> pl.DataFrame:
        """These rows of a table, in rising order, without reading the rest."""
        height, patch = self._stored_height(name), self._patch(name)
        origins = patch.origins(height)[numbers] if patch else numbers
        is_stored = origins < height
        wanted = pl.col("#").is_in(pl.Series(origins[is_stored], dtype=pl.UInt32).implode())
        with self._scanned(name) as stored:
            chosen = stored.with_row_index("#").filter(wanted).drop("#")
            frame = (chosen if is_stored.any() else stored.head(0)).collect()
        frame = self._renumbered(name, frame)
        if not patch:
            return frame
        places = np.where(is_stored, np.cumsum(is_stored) - 1, origins - height + frame.height)
        return stacked(frame, patch.rows)[places]

    def height(self, name: str) -> int:
        patch = self._patch(name)
        return self._stored_height(name) + (patch.growth if patch else 0)

    @property
    def patches(self) -> list[str]:
        """The names under which `files` has them."""
        return [name for name in self.files if name.endswith(_PATCH)]

    @property
    def is_empty(self) -> bool:
        return self["sources"].is_empty()

    @property
    def corpus_version(self) -> str:
        """Changes only with what a model is fitted from."""
        others = (*_OPTIONAL, f"tracks{_PATCH}", f"playlists{_PATCH}")
        names = ["tracks", "playlists", *(name for name in others if name in self.files)]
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
        """As one Parquet file."""
        if self.patches:
            target.write_bytes(_encoded(self._read(name)))
        else:
            self.copy_file(name, target)

    def copy_file(self, name: str, target: Path) -> None:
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

    def written(
        self, changes: Mapping[str, pl.DataFrame | Patch], database: Database
    ) -> "Snapshot":
        """Put these tables on disk, beside the current ones."""
        files = dict(self.files)
        for name, table in self._to_store(changes):
            if table.is_empty() and (name in _OPTIONAL or name.endswith(_PATCH)):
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
            names = [name + ending for name in TABLES for ending in ("", _PATCH)]
            db.executemany("DELETE FROM files WHERE name = ?", zip(names))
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
        frame = self._renumbered(name, pl.read_parquet(self._content(name)))
        if patch := self._patch(name):
            frame = patch.applied_to(frame)
            emptied = (values.name for values in frame if values.null_count() == len(values))
            frame = frame.drop(column for column in emptied if column not in TABLES[name])
        return frame.rechunk()

    def _patch(self, name: str) -> Patch | None:
        if name not in self._patches and name + _PATCH in self.files:
            self._patches[name] = Patch.from_frame(pl.read_parquet(self._content(name + _PATCH)))
        return self._patches.get(name)

    def _renumbered(self, name: str, stored: pl.DataFrame) -> pl.DataFrame:
        """A table's file counts another's rows as they stand in that one's file."""
        column, other = _NUMBERING.get(name, ("", ""))
        if column not in stored or not (patch := self._patch(other)):
            return stored
        return renumbered(stored, column, patch.numbers(self._stored_height(other)))

    def _to_store(
        self, changes: Mapping[str, pl.DataFrame | Patch]
    ) -> Iterator[tuple[str, pl.DataFrame]]:
        """A table has one patch at most, which holds all that has changed since it was written."""
        for name, change in changes.items():
            if isinstance(change, pl.DataFrame):
                yield from [(name, change), (name + _PATCH, pl.DataFrame())]
                continue
            if patch := self._patch(name):
                column, other = _NUMBERING.get(name, ("", ""))
                if isinstance(counted := changes.get(other), Patch):
                    rows = renumbered(patch.rows, column, counted.numbers(self.height(other)))
                    patch = replace(patch, rows=rows)
                change = patch.then(change, self._stored_height(name))
            yield name + _PATCH, change.to_frame()

    def _stored_height(self, name: str) -> int:
        with self._scanned(name) as stored:
            return int(stored.select(pl.len()).collect().item())

    @contextmanager
    def _scanned(self, name: str) -> Iterator[pl.LazyFrame]:
        """The hash is checked only if reading fails, as it costs more than reading a part."""
        if name not in self.files:
            yield pl.LazyFrame(schema=TABLES[name])
            return
        with self._opened(name) as file:
            try:
                yield pl.scan_parquet(file)
                return
            except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
                failure = error
        self._content(name)
        raise failure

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
    # Groups of a bounded size let a table be read in parts.
    lists = [column for column in table if column.dtype == pl.List]
    values = max([table.height, *(int(column.list.len().sum()) for column in lists), 1])
    rows = min(max(1, _PLAYS_IN_A_GROUP * table.height // values), _ROWS_IN_A_GROUP)
    buffer = io.BytesIO()
    table.rechunk().write_parquet(
        buffer, compression_level=1, statistics=False, row_group_size=rows
    )
    return buffer.getvalue()


def _file_name(name: str, content: bytes) -> str:
    return f"{name}.{sha256(content).hexdigest()[:16]}.parquet"
