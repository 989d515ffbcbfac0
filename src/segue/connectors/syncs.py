"""Syncs by name. One that has worked is remembered, without its secrets, to be run again."""

from collections.abc import Callable
from dataclasses import asdict
from importlib import import_module
from typing import Any, NamedTuple

import polars as pl

from segue.connectors.run import SETTINGS, Run
from segue.core import progress
from segue.core.errors import InputError, NotFoundError, SegueError, ServiceError
from segue.core.http import parse_address
from segue.storage.store import Store
from segue.storage.sync_state import SyncState, everyones

SERVICES = {
    "listenbrainz": "listenbrainz.sync",
    "deezer": "deezer.sync",
    "mpd": "mpd.sync",
    "jellyfin": "jellyfin",
    "subsonic": "subsonic.sync",
    "related": "related.sync",
}
"""The module with each service's `Settings` and `sync`. Later ones use what earlier ones bring."""


class Sync(NamedTuple):
    service: str
    listener: str | None
    settings: dict[str, Any]


class Syncs:
    def __init__(self, store: Store) -> None:
        self._store = store

    def run(
        self,
        service: str,
        listener: str | None = None,
        *,
        full: bool = False,
        check: bool = True,
        announce: Callable[[str], None] = progress.note,
        **given: Any,
    ) -> Run:
        """Sync with the remembered settings, and each given one that is not None in their place.

        Unless `check` is set, a service's fault or a bad setting is only kept as `trouble`.
        Before owned artists are named to a service, `announce` is told so, and may raise.
        """
        if service not in SERVICES:
            raise InputError(f"unknown service {service!r}; choose from {', '.join(SERVICES)}")
        run = Run(self._store, service, listener, full)
        run.announce = announce
        settings = run.settings | {k: v for k, v in given.items() if v is not None}
        try:
            _attempt(run, settings)
        except SegueError as error:
            run.trouble = error
        if check and run.trouble:
            raise run.trouble
        return run

    def run_all(self, full: bool = False) -> list[Run]:
        """Repeat every remembered sync. One that fails has `trouble`, and stops no other."""
        return [self.run(s.service, s.listener, full=full, check=False) for s in self.remembered()]

    def remembered(self, service: str | None = None) -> list[Sync]:
        """In the order of `SERVICES`; within one, the most recently run comes last."""
        syncs = [Sync(*found) for found in everyones(self._store.database, SETTINGS)]
        wanted = [sync for sync in syncs if service in (None, sync.service)]
        return sorted(wanted, key=lambda sync: list(SERVICES).index(sync.service))

    def table(self) -> pl.DataFrame:
        """The remembered syncs, with their settings as text."""
        rows = [(sync.service, sync.listener, _shown(sync.settings)) for sync in self.remembered()]
        return pl.DataFrame(rows, dict.fromkeys(Sync._fields, pl.String), orient="row")

    def forget(self, service: str, listener: str | None = None) -> None:
        """Stop repeating a sync. What it brought stays."""
        state = SyncState(self._store.database, service, listener)
        if not state.get(SETTINGS):
            raise NotFoundError(f"no such sync of {service} is remembered; see `segue sync list`")
        state.remove([SETTINGS])


def _shown(settings: dict[str, Any]) -> str:
    unset: tuple[object, ...] = ("", None, [], {})
    return ", ".join(f"{name}={value}" for name, value in settings.items() if value not in unset)


def _attempt(run: Run, given: dict[str, Any]) -> None:
    module = import_module(f"{__package__}.{SERVICES[run.service]}")
    if given.get("url") and ((url := parse_address(given["url"])).userinfo or url.query):
        raise InputError("the address is stored, so it may hold no login and no query")
    if unknown := given.keys() - module.Settings.__dataclass_fields__:
        raise InputError(f"a sync of {run.service} has no setting {min(unknown)!r}")
    settings = module.Settings(**given)
    if run.listener is not None and run.store.listeners.ensure(run.listener):
        progress.note(f"Added the listener {run.listener}.")
    with run.alone():
        try:
            module.sync(run, settings)
        except KeyError as error:
            raise ServiceError(f"a reply from {run.service} lacks {error}") from error
        run.state.update({SETTINGS: asdict(settings)})
