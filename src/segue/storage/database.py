"""The library's SQLite file, shared by threads and processes."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from segue.core import progress
from segue.core.errors import InputError, StorageError
from segue.core.files import check_version
from segue.core.locks import exclusive
from segue.storage.schema import FORMAT_VERSION, steps_after

_WAIT_SECONDS = 120
_LOG_BYTES = 32_000_000
_UNBROKEN_LOAD_PAGES = 60_000
"""Only unbroken load lets the log grow this long, and emptying it then stalls every call."""
_sync = getattr(os, "fdatasync", os.fsync)


class Database:
    """Each thread has its own connection, so reading never waits for a writer."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self.connection() as db:
            return db.execute(sql, parameters).fetchall()

    def never_wait(self) -> None:
        """For an event loop's thread: give up on a busy database, and never write in bulk."""
        self.query("PRAGMA busy_timeout = 1")
        self.query(f"PRAGMA wal_autocheckpoint = {_UNBROKEN_LOAD_PAGES}")

    def checkpoint(self) -> None:
        """Do that bulk writing. What fails here is safe in SQLite's log meanwhile."""
        with suppress(StorageError):
            self.query("PRAGMA wal_checkpoint(PASSIVE)")

    def flush(self) -> None:
        """Make every transaction so far `durable`, while others go on writing.

        Syncing the log after a commit is all that SQLite itself adds for a durable one.
        """
        try:
            with self._log.open("r+b", buffering=0) as log:
                _sync(log.fileno())
        except FileNotFoundError:
            pass  # SQLite syncs the database before it deletes the log.
        except OSError as error:
            raise StorageError(f"cannot use {self.path}: {error.strerror}") from error

    @cached_property
    def _log(self) -> Path:
        return Path(f"{self.path.resolve()}-wal")

    def copy_to(self, path: Path) -> None:
        """As it is at one moment, while others go on writing."""
        with self.connection() as db:
            _copy(db, path)

    def erase(self, sql: str, parameters: Sequence[Any]) -> None:
        """Run a deletion that leaves no trace, here or in the copies that upgrades made."""
        with self.transaction() as db:
            db.execute(sql, parameters)
            for path in self.path.parent.glob(f"{self.path.stem}.v[0-9]*.sqlite"):
                with closing(sqlite3.connect(path, isolation_level=None)) as aside:
                    aside.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
                    aside.execute(sql, parameters)
        self.query("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def transaction(self, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """All or nothing. One inside another is part of the outer.

        If not `durable`, a power cut may undo it, though a crash of the process will not.
        """
        with self.connection() as db:
            if db.in_transaction:
                yield db
                return
            if getattr(self._local, "durable", None) != durable:
                db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                self._local.durable = durable
            db.execute("BEGIN IMMEDIATE")
            try:
                yield db
                db.commit()
            except BaseException:
                db.rollback()
                raise

    @contextmanager
    def reading(self) -> Iterator[None]:
        """This thread's queries see the database at one moment, while others go on writing."""
        with self.connection() as db:
            if db.in_transaction:
                yield
                return
            db.execute("BEGIN")
            try:
                yield
            finally:
                db.rollback()

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        """This thread's connection, with SQLite's errors turned into Segue's."""
        try:
            if not hasattr(self._local, "db"):
                self._local.db = self._open()
            yield self._local.db
        except sqlite3.Error as error:
            raise StorageError(f"cannot use {self.path}: {error}") from error
        except UnicodeEncodeError as error:
            raise InputError(f"{error.object!a} is not valid Unicode") from None

    def _open(self) -> sqlite3.Connection:
        if not self.path.exists():
            self._create()
        db = sqlite3.connect(
            self.path,
            _WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            factory=_Connection,
        )
        version = db.execute("PRAGMA user_version").fetchone()[0]
        check_version(version, FORMAT_VERSION, f"the library in {self.path.parent}")
        if version < FORMAT_VERSION:
            self._migrate(db)
        db.execute("PRAGMA foreign_keys = ON")
        # A log that grew under load gives its room back.
        db.execute(f"PRAGMA journal_size_limit = {_LOG_BYTES}")
        # What a listener has had removed must not linger in free pages.
        db.execute("PRAGMA secure_delete = ON")
        return db

    def _migrate(self, db: sqlite3.Connection) -> None:
        """The database is first copied aside, as it cannot be rebuilt."""
        with exclusive(self.path.with_suffix(".lock"), "the upgrade of the library"):
            # Whoever held the lock may have done the work.
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version < FORMAT_VERSION:
                _copy(db, self.path.with_suffix(f".v{version}.sqlite"))
                db.executescript(steps_after(version))

    def _create(self) -> None:
        """Build it under another name, so that no one ever opens half a schema."""
        draft = self.path.with_suffix(".draft")
        try:
            with exclusive(self.path.with_suffix(".lock"), "the making of the library"):
                if self.path.exists():
                    return
                draft.unlink(missing_ok=True)
                draft.touch(mode=0o600)
                db = sqlite3.connect(draft)
                db.executescript(
                    f"PRAGMA journal_mode = MEMORY; {steps_after(0)} PRAGMA journal_mode = WAL;"
                )
                db.close()
                draft.replace(self.path)
                if any(self.path.parent.glob("corpus/*.parquet")):
                    progress.note(
                        f"{self.path} was missing, so this is a new library. The old one's files "
                        "are kept: put its database back to return to it."
                    )
        except OSError as error:
            message = f"cannot make a library in {self.path.parent}: {error.strerror}"
            raise StorageError(message) from error


def _copy(db: sqlite3.Connection, path: Path) -> None:
    path.touch(mode=0o600)
    with closing(sqlite3.connect(path)) as copy:
        db.backup(copy)


class _Connection(sqlite3.Connection):
    """Closes when its thread or its library goes, which also folds the log into the file."""

    def __del__(self) -> None:
        with suppress(sqlite3.ProgrammingError):  # It never opened.
            self.close()
