"""What the routes share: one library, its live stations, and the work behind them."""

from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, Request

from segue.catalog.catalog import Catalog
from segue.library.library import Library
from segue.library.live.names import Names
from segue.library.live.stations import LiveStations
from segue.server.access import Caller
from segue.server.jobs import Jobs
from segue.server.shelf import Shelf

TEXTS = (*Names._fields, "location")


class Service:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.live = LiveStations(library)
        self.shelf = Shelf(library)
        self.jobs = Jobs(self._follow_library)
        self.ready = False
        """Whether the first model is loaded, or there is none to load."""

    def identify(self, token: str) -> Caller | None:
        found = self.library.listeners.authenticate(token)
        return None if found is None else Caller(*found)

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

    def _follow_library(self) -> None:
        """Takes up what an import, a sync or the command line has changed."""
        try:
            if self.shelf.stamp != self.library.stamp():
                self.shelf = Shelf(self.library)
            self.live.refresh()
        finally:
            self.ready = True


async def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


ServiceDep = Annotated[Service, Depends(service_of)]
