"""`segue sync related`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import polars as pl

from segue.catalog.owned import owned_artists, owned_tracks
from segue.connectors.collection import ARTISTS
from segue.connectors.related import listenbrainz
from segue.connectors.related.answers import Answers
from segue.connectors.related.service import Service
from segue.connectors.related.subsonic import Server
from segue.connectors.run import Run
from segue.connectors.subsonic.accounts import Accounts
from segue.core import progress
from segue.core.errors import InputError, NotReadyError, ServiceError
from segue.core.http import BusyError
from segue.storage.sync_state import SyncState

BATCH = 20
"""Artists that are identified in one call."""
FAILURES_IN_A_ROW = 3
"""Fewer may lie with those artists, and must not hold up all the others."""


@dataclass(frozen=True)
class Settings:
    source: str = "listenbrainz"
    url: str = listenbrainz.ADDRESS
    algorithm: str = listenbrainz.ALGORITHM
    contact: str = listenbrainz.CONTACT


def sync(run: Run, settings: Settings) -> None:
    owned = owned_tracks(run.store.snapshot()["tracks"])
    artists = owned_artists(owned)
    if artists.is_empty():
        raise NotReadyError(
            "the library has no artists that you own; import a music folder or sync a server first"
        )
    with _connected(run, settings, owned) as service:
        answers = Answers(run.store, settings.source, service.asked)
        run.tally["pairs stored"] += answers.store()  # Those of a run that was killed.
        due = service.askable(artists)
        if not run.full:
            due = due.filter(~pl.col("key").is_in(list(answers.settled())))
        if due.is_empty():
            return
        run.announce(f"{service.notice(due.height)} Later syncs ask only about new artists.")
        try:
            _ask(run, service, due, answers)
        finally:
            run.tally["pairs stored"] += answers.store()


@contextmanager
def _connected(run: Run, settings: Settings, owned: pl.DataFrame) -> Iterator[Service]:
    if settings.source == "listenbrainz":
        with listenbrainz.Labs(settings.url, settings.algorithm, settings.contact, owned) as labs:
            yield labs
    elif settings.source == "subsonic":
        accounts = Accounts(run.store)
        with accounts.connect(accounts.last()) as server:
            yield Server(server, SyncState(run.store.database, "subsonic").get(ARTISTS, {}))
    else:
        raise InputError(
            f"related artists come from listenbrainz or subsonic, not {settings.source!r}"
        )


def _ask(run: Run, service: Service, artists: pl.DataFrame, answers: Answers) -> None:
    failures = 0
    with progress.task("Fetching related artists", artists.height) as advance:
        for key, artist, id in _identified(service, artists):
            try:
                neighbours = [] if id is None else service.neighbours(id)
            except ServiceError as error:
                failures += 1
                if failures == FAILURES_IN_A_ROW or isinstance(error, BusyError):
                    raise
                run.trouble = ServiceError(f"{error}, for {artist}; the next sync asks again")
                run.tally["artists that failed"] += 1
            else:
                if id is not None:
                    failures = 0
                answers.note(key, artist, neighbours)
                run.tally["artists found" if neighbours else "artists not found"] += 1
            advance(1)


def _identified(service: Service, artists: pl.DataFrame) -> Iterator[tuple[str, str, str | None]]:
    for batch in artists.iter_slices(BATCH):
        ids = service.identify(batch["key"].to_list())
        for key, artist in batch.select("key", "artist").iter_rows():
            yield key, artist, ids.get(key)
