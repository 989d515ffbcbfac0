"""Syncs by name. One that has worked is remembered, without its secrets, to be run again."""

from collections.abc import Iterator
from dataclasses import asdict
from importlib import import_module
from typing import Any, NamedTuple

import polars as pl

from segue.connectors.run import Run
from segue.core import progress
from segue.core.errors import InputError, NotFoundError, SegueError, ServiceError
from segue.core.http import parse_address
from segue.core.locks import exclusive
from segue.storage.store import Store
from segue.storage.sync_state import SyncState, everyones

SERVICES = {
    "listenbrainz": "listenbrainz.sync",
    "deezer": "deezer.sync",
    "mpd": "mpd.sync",
    "jellyfin": "jellyfin",
    "subsonic": "subsonic.sync",
}
"""The module with each service's `Settings` and `sync`. Later ones use what earlier ones bring."""
_SETTINGS = "settings"


class Sync(NamedTuple):
    service: str
    listener: str | None
    settings: dict[str, Any]


def remembered(library: Store, service: str | None = None) -> list[Sync]:
    """In the order of `SERVICES`; within one, the most recently run comes last."""
    jobs = [Sync(*found) for found in everyones(library.database, _SETTINGS)]
    return [
        job for name in SERVICES if service in (None, name) for job in jobs if job.service == name
    ]


def table(library: Store) -> pl.DataFrame:
    """The remembered jobs, with their settings as text."""
    rows = [(job.service, job.listener, _shown(job.settings)) for job in remembered(library)]
    return pl.DataFrame(rows, dict.fromkeys(Sync._fields, pl.String), orient="row")


def amended(library: Store, service: str, listener: str | None, **given: Any) -> Sync:
    """The remembered job, with each given setting that is not None in place of its own."""
    settings = SyncState(library.database, service, listener).get(_SETTINGS, {})
    return Sync(service, listener, settings | {k: v for k, v in given.items() if v is not None})


def sync(library: Store, job: Sync, full: bool = False) -> Run:
    """Never raises for a service's fault or a bad setting: see the run's `trouble`."""
    run = Run(library, job.service, job.listener, full)
    try:
        _attempt(run, job.settings)
    except SegueError as error:
        run.trouble = error
    return run


def sync_all(library: Store, full: bool = False) -> Iterator[Run]:
    return (sync(library, job, full) for job in remembered(library))


def forget(library: Store, service: str, listener: str | None) -> None:
    """Stop repeating a sync. What it brought stays."""
    job = amended(library, service, listener)
    if not job.settings:
        raise NotFoundError(f"no such sync of {service} is remembered; see `segue sync list`")
    SyncState(library.database, service, listener).remove([_SETTINGS])


def _shown(settings: dict[str, Any]) -> str:
    unset: tuple[object, ...] = ("", None, [], {})
    return ", ".join(f"{name}={value}" for name, value in settings.items() if value not in unset)


def _attempt(run: Run, given: dict[str, Any]) -> None:
    module = import_module(f"{__package__}.{SERVICES[run.service]}")
    if given.get("url") and ((url := parse_address(given["url"])).userinfo or url.query):
        raise InputError("the address is stored, so it may hold no login and no query")
    settings = module.Settings(**given)
    if run.listener is not None and run.library.listeners.ensure(run.listener):
        progress.note(f"Added the listener {run.listener}.")
    with exclusive(run.library.path / f"sync-{run.service}.lock", f"another sync of {run.service}"):
        try:
            module.sync(run, settings)
        except KeyError as error:
            raise ServiceError(f"a reply from {run.service} lacks {error}") from error
        run.state.update({_SETTINGS: asdict(settings)})
