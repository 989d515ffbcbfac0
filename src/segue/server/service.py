"""What the routes share: one library, and the work behind the requests."""

from typing import Annotated, Any
from urllib.parse import quote

import psutil
from fastapi import Depends, Request

from segue.catalog.describing import Names
from segue.core.allocator import return_free_memory
from segue.library.library import Library
from segue.server.access import Caller
from segue.server.errors import log
from segue.server.flushing import Flusher
from segue.server.jobs import Jobs

GROWTH_BYTES = 30_000_000
"""Each time that the server has grown by this much, it gives back what it has freed."""


class Service:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.jobs = Jobs(self._keep_up)
        # In a thread of their own, as a music server may be slow to answer.
        self.renewals = Jobs(self._renew_mixes)
        # So is learning, or an import or a removal would have to wait for it.
        self.learning = Jobs(library.stations.models.learn)
        self._process, self._size = psutil.Process(), 0
        self.flusher = Flusher(library.stations.flush)
        library.stations.models.in_background = True

    def start(self) -> None:
        for jobs in self.jobs, self.renewals, self.learning:
            jobs.start()

    def stop(self) -> None:
        for jobs in self.jobs, self.renewals, self.learning:
            jobs.stop()

    @property
    def ready(self) -> bool:
        return self.library.stations.models.ready

    def identify(self, token: str) -> Caller | None:
        found = self.library.listeners.authenticate(token)
        return None if found is None else Caller(*found)

    def _keep_up(self) -> None:
        self.jobs.forget_all_but(set(self.library.listeners.names()))
        self.library.keep_up()
        if self._process.memory_info().rss > self._size + GROWTH_BYTES:
            return_free_memory()
            self._size = self._process.memory_info().rss

    def _renew_mixes(self) -> None:
        for mix in self.library.mixes.refresh_due() if self.ready else ():
            if mix.trouble:
                log(f"error: the mix {mix}: {mix.trouble}")


async def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def library_of(request: Request) -> Library:
    return (await service_of(request)).library


def shown(library: Library, who: str, track: str | Names) -> dict[str, Any]:
    """The fields of `schemas.Track`."""
    fields = library.browse(who).track(track)
    url = fields["audio"] and f"/api/v1/audio?track_id={quote(fields['track_id'], safe='')}"
    return fields | {"audio_url": url}


ServiceDep = Annotated[Service, Depends(service_of)]
LibraryDep = Annotated[Library, Depends(library_of)]
