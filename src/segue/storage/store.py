"""The folder that holds everything: corpus, models, listeners and events."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from segue.catalog.catalog import Catalog
from segue.core import progress
from segue.core.errors import InputError, NotFoundError
from segue.core.forking import refuse_after_fork
from segue.core.locks import exclusive
from segue.corpus.corpus import Corpus
from segue.formats.reading import RELATED
from segue.importing.privacy import claimed, owner
from segue.models.base import Predictor
from segue.models.registry import DEFAULT_MODEL
from segue.storage.audiences import Audiences
from segue.storage.database import Database
from segue.storage.listeners.bans import StoredBans
from segue.storage.listeners.history_sources import HistorySources
from segue.storage.listeners.playlists import SavedPlaylists
from segue.storage.listeners.retagging import carried_bans
from segue.storage.listeners.store import Listeners, check_name
from segue.storage.models import Models
from segue.storage.snapshot import Snapshot, claim

if TYPE_CHECKING:
    from segue.corpus.curation import Limits
    from segue.formats.reading import Failure, Reading
    from segue.importing.summary import ImportSummary
    from segue.storage.removal import Removed

OUTDATED = "outdated"
"""Stands among the files after a migration that changes how the corpus is worked out."""


class Store:
    """Safe to share among threads. Each call sees what any process has written by then."""

    def __init__(self, path: Path | str | None = None) -> None:
        self.path = Path(path or os.environ.get("SEGUE_LIBRARY") or _default_path())
        self.path = self.path.expanduser().absolute()
        if self.path.is_file():
            raise InputError(f"{self.path} is a file, and a library is a folder")
        self._corpus = _Latest(Database(self.path / "library.sqlite"), self.path / "corpus")
        self.database = self._corpus.database
        self.listeners = Listeners(self.database, self._corpus.snapshot, self.view, self._forget)
        self.histories = HistorySources(self.database, self.listeners)
        self.audiences = Audiences(self.listeners, self._corpus.snapshot)
        self.bans = StoredBans(self.listeners, self.view)
        self.saved = SavedPlaylists(self.database)
        self.models = Models(self.path / "models")

    def snapshot(self) -> Snapshot:
        """The tables as they are now, for several reads that must agree."""
        refuse_after_fork()
        return self._corpus.snapshot()

    @property
    def last_seen(self) -> Snapshot:
        """The latest `snapshot` that any thread has taken, at no cost."""
        return self._corpus.latest

    def stamp(self) -> tuple[str, ...]:
        """A cheap value that changes with anything but listeners and models."""
        return tuple(self.snapshot().files.values())

    def view(self, listener: str | None = None) -> Snapshot:
        """The same, with only the tracks and playlists that are there for this listener."""
        return self.audiences.view(self.audiences.of(listener))

    def catalog(self) -> Catalog:
        """Every track, with the column `owned`."""
        return self.view().catalog

    def corpus(self) -> Corpus:
        """Every playlist, and album order as weak playlists, whose `source` is null."""
        return self.view().corpus

    def resolve(self, track_ids: Iterable[str] | pl.Series) -> list[str]:
        """The id that each track has now. Any other text comes back as it is."""
        ids = pl.Series(list(track_ids), dtype=pl.String)
        return self.snapshot().aliased(ids).fill_null(ids).to_list()

    def playlists(self) -> pl.DataFrame:
        """Each imported `playlist`, with its number of `tracks` and its `source`.

        Where any is private, `private` says to whom, or is "yes" if no listener has it.
        """
        snapshot = self.snapshot()
        imported = snapshot["imported"]
        private = (
            {"private": owner(imported).replace("", "yes")} if snapshot["owners"].height else {}
        )
        return imported.select(
            playlist=pl.coalesce(pl.col("^playlist_name$"), "playlist"),
            tracks=pl.col("entries").list.len(),
            source="source",
            **private,
        )

    def sources(self) -> pl.DataFrame:
        """Each `source` and `format`, with its numbers of `playlists` and of listed `tracks`.

        A history has a row of its own, with its `listener` and number of `events`. Where
        there are related artists, `pairs` counts them.
        """
        snapshot = self.snapshot()
        sources = snapshot["sources"]
        for table, name in (("imported", "playlists"), ("holdings", "tracks")):
            counts = snapshot[table]["source"].value_counts(name=name)
            sources = sources.join(counts, on="source", how="left", maintain_order="left")
        tables = [sources, self.histories.table()]
        if (related := snapshot["related"]).height:
            pairs = related.group_by("source", maintain_order=True).len("pairs")
            tables.append(pairs.with_columns(format=pl.lit(RELATED)))
        return pl.concat(tables, how="diagonal").fill_null(0)

    def predictor(self, name: str = DEFAULT_MODEL, listener: str | None = None) -> Predictor:
        """Fitted first, with the settings that it last had, if it is missing or stale.

        A `listener`'s also learns from what is private to them.
        """
        audience = self.audiences.of(listener)
        return self.models.current(name, lambda: self.audiences.view(audience))

    def add(
        self,
        readings: "Iterable[Reading | Failure]",
        listener: str | None = None,
        curated: "Limits | None" = None,
    ) -> "ImportSummary":
        """Replace each source with what was read of it, and give the events to the listener.

        It is all or nothing. Events stay out of the catalog and the corpus, which everyone shares.
        """
        from segue.storage.adding import Import

        if listener is not None:
            check_name(listener)
        work = Import((claimed(reading, listener) for reading in readings), listener)
        if not work.summary.taken:
            return work.summary
        with self._changing() as before, progress.task("Adding to the library"):
            changes = work.changes(before, curated) | work.related(before)
            after = before.written(changes, self.database)
            carried = carried_bans(self.listeners, before, after) if work.may_rename else {}
            with self.database.transaction() as db:
                after.publish(db)
                has_own = work.has_events or listener in after["owners"]["owner"].to_list()
                if listener and has_own and self.listeners.ensure(listener):
                    work.summary.notes.append(f"Added the listener {listener}.")
                for name, bans in carried.items():
                    self.listeners.record(name, *bans)
                if listener and work.has_events:
                    work.record_events(self.histories, listener, after)
        work.summary.changed = after.files != before.files
        return work.summary

    def remove(
        self,
        *names: str,
        source: str | None = None,
        listener: str | None = None,
        dry_run: bool = False,
    ) -> "Removed":
        """Remove playlists by name, or all that came from a file, folder or address.

        `source` says whose playlist is meant, where several have the name, and `listener` whose
        history. A `dry_run` only counts.
        """
        from segue.storage.removal import Removed, named, without

        with self._changing() as before:
            histories = self.histories.table()
            if listener is not None:
                self.listeners.require(listener)
                histories = histories.filter(listener=listener)
            removal = named(before, histories, names, source)
            pairs = before["related"].height - removal.related.height
            events = sum(self.histories.count(*whose) for whose in removal.histories.items())
            if not dry_run:
                changes = without(before, removal.playlists, removal.tracks)
                after = before.written(changes | {"related": removal.related}, self.database)
                with self.database.transaction() as db:
                    after.publish(db)
                    for whose in removal.histories.items():
                        self.histories.remove(*whose)
                self.models.forget_private()
        return Removed(len(removal.playlists), len(removal.tracks), events, pairs)

    def backup(self, folder: Path | str) -> None:
        """Copy all that cannot be worked out again to a new folder, which is itself a library."""
        from segue.storage.backup import back_up

        if not self.database.path.exists():
            raise NotFoundError(f"there is no library in {self.path}")
        with self._changing() as snapshot:
            back_up(self.database, snapshot, self.models, Path(folder).expanduser().absolute())

    def _forget(self, listener: str) -> None:
        """Erase their private playlists and their models."""
        if listener in self.snapshot()["owners"]["owner"]:
            from segue.storage.removal import without_private

            with self._changing() as before:
                after = before.written(without_private(before, listener), self.database)
                with self.database.transaction() as db:
                    after.publish(db)
                after.sweep(after, self.database)
        self.models.forget_private()

    @contextmanager
    def _changing(self) -> Iterator[Snapshot]:
        with exclusive(self.path / "import.lock", "another import"):
            before = self.snapshot()
            try:
                yield before
            finally:
                if self.database.path.exists():
                    self.snapshot().sweep(before, self.database)


class _Latest:
    """Follows the database's list of current files, and keeps what was read while that holds."""

    def __init__(self, database: Database, folder: Path) -> None:
        self.database = database
        self.latest = Snapshot(folder, {})

    def snapshot(self) -> Snapshot:
        # Looking at a library that does not exist must not make one.
        exists = self.database.path.exists()
        files = dict(self.database.query("SELECT name, file FROM files")) if exists else {}
        if files.pop(OUTDATED, None) is not None:
            self._upgrade(files)
            return self.snapshot()
        snapshot = self.latest
        if not snapshot.folder.exists():
            files = {}  # Deleting the folder is the way to start the corpus afresh.
        if files != snapshot.files:
            snapshot = self.latest = Snapshot(snapshot.folder, files)
        return snapshot

    def _upgrade(self, files: dict[str, str]) -> None:
        from segue.storage.upgrading import extend_bans, upgraded

        before = Snapshot(self.latest.folder, files)
        claim(self.database, [path.name for path in before.folder.glob("*.parquet")])
        upgrade = upgraded(before) if before.folder.exists() else None
        after = before.written(upgrade.tables if upgrade else {}, self.database)
        with self.database.transaction() as db:
            # Another process may have got there first, and then gone on to import.
            if db.execute("DELETE FROM files WHERE name = ?", [OUTDATED]).rowcount:
                after.publish(db)
                if upgrade:
                    extend_bans(db, before, after, upgrade.parts)


def _default_path() -> Path:
    from platformdirs import user_data_path

    return user_data_path("segue", appauthor=False)
