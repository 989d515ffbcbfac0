"""What the routes share: one library, its live stations, and the work behind them."""

from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool

from segue.catalog.catalog import Catalog
from segue.catalog.describing import Names
from segue.core.errors import StorageError
from segue.library.instant_mixes import Mixer
from segue.library.library import Library
from segue.live.records import Batch
from segue.live.stations import LiveStations
from segue.server.access import Caller
from segue.server.jobs import Jobs
from segue.server.shelf import Shelf

QUICK_TRACKS = 5
LOOP_WAIT_MILLISECONDS = 1
LOOP_CHECKPOINT_PAGES = 60_000
"""Only unbroken load lets the log grow this long, and emptying it then stalls every call."""
TEXTS = (*Names._fields, "location")


class Service:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.live = LiveStations(library)
        self.mixer = Mixer(library, self.live)
        self.shelf = Shelf(library)
        self.jobs = Jobs(self._keep_up)

    @property
    def ready(self) -> bool:
        return self.live.models.ready

    def identify(self, token: str) -> Caller | None:
        found = self.library.listeners.authenticate(token)
        return None if found is None else Caller(*found)

    def start(self) -> None:
        """Call it on the event loop, whose connection must neither wait nor write in bulk."""
        self.library.database.query(f"PRAGMA busy_timeout = {LOOP_WAIT_MILLISECONDS}")
        self.library.database.query(f"PRAGMA wal_autocheckpoint = {LOOP_CHECKPOINT_PAGES}")
        self.jobs.start()

    async def next(self, who: str, station_id: str, n: int) -> Batch:
        """A quick pick is made on the event loop, as handing it to a thread would cost more."""
        if n <= QUICK_TRACKS and (batch := self.live.next_at_once(who, station_id, n)):
            return batch
        return await run_in_threadpool(self.live.next, who, station_id, n)

    def describe(self, catalog: Catalog, track: int) -> dict[str, Any]:
        """The fields of `schemas.Track`."""
        row = catalog.tracks.row(track, named=True)
        fields: dict[str, Any] = {n: None if row.get(n) is None else str(row[n]) for n in TEXTS}
        fields["duration"] = float(catalog.durations[track]) if row.get("duration") else None
        audio = fields["audio"] = self.shelf.kind(row["track_id"])
        fields["audio_url"] = audio and f"/api/v1/audio?track_id={quote(row['track_id'], safe='')}"
        return fields

    def describe_named(self, who: str, names: Names) -> dict[str, Any]:
        """As `describe`, or by its stored names alone if the catalog lacks the track."""
        if names.track_id:
            catalog = self.live.catalog(who)
            track = catalog.lookup([names.track_id])[0]
            if track < 0:
                track = catalog.lookup(self.library.resolve([names.track_id]))[0]
            if track >= 0:
                return self.describe(catalog, int(track))
        return names._asdict() | dict.fromkeys(("location", "duration", "audio", "audio_url"))

    def _keep_up(self) -> None:
        """Takes up what an import, a sync or the command line has changed."""
        self.jobs.forget_all_but(set(self.library.listeners.names()))
        if self.shelf.stamp != self.library.stamp():
            self.shelf = Shelf(self.library)
        self.live.refresh()
        # This spares the event loop the work. What fails here is safe in SQLite's log meanwhile.
        with suppress(StorageError):
            self.library.database.query("PRAGMA wal_checkpoint(PASSIVE)")


async def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


ServiceDep = Annotated[Service, Depends(service_of)]
