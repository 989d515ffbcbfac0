"""Live stations and their queues."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field
from pydantic_core import to_json
from starlette.routing import Route

from segue.catalog.describing import Names
from segue.core.errors import InputError
from segue.library.library import Library
from segue.live.records import KEPT, STATION_ID, Batch, Slot, StationInfo
from segue.radio.plan import Plan
from segue.server import limits
from segue.server.access import CallerDep, caller_of
from segue.server.schemas import Body, LogEntry, Reply, Reservation, Seconds, Settings, Text
from segue.server.service import LibraryDep, library_of, shown

router = APIRouter(prefix="/api/v1/stations", tags=["stations"])

StationId = Annotated[str, Path(pattern=STATION_ID)]


class Station(Reply):
    id: str
    created: datetime
    picks: int
    """The number of the last pick."""
    settings: Settings


class Stations(Reply):
    stations: list[Station]


class Queue(Reply):
    tracks: list[Reservation]
    shortfall: str | None = None
    """Why there are fewer tracks than were asked for."""
    notice: str | None = None
    """What to tell a person, once: that the start is banned or not owned, say."""


class StationLog(Reply):
    tracks: list[LogEntry]


class OutsideRequest(Body):
    """A track by its id or, if the catalog lacks it, by its names."""

    track_id: Text | None = None
    artist: Text | None = None
    title: Text | None = None
    album: Text | None = None
    seconds: Seconds | None = None
    next: bool = False
    """Whether it goes to the front of the queue."""


class Admitted(Reservation):
    withdrawn: list[int]
    """Picks that should no longer air, as they clash with a request that went before them."""
    notice: str | None
    """Says so if the song was already queued."""


class Destination(Body):
    to: Text
    """The id of the track to end on."""
    n: Annotated[int, Field(ge=1, le=limits.PATH_TRACKS)] = 10


QUICK_TRACKS = 5
_COUNTS = {str(n): n for n in range(1, limits.NEXT_TRACKS + 1)}
_COUNT = {"type": "integer", "minimum": 1, "maximum": limits.NEXT_TRACKS, "default": 1}
_NEXT_PARAMETERS = [
    {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}},
    {"name": "n", "in": "query", "schema": _COUNT},
]


@router.post("/{id}/next", response_model=Queue, openapi_extra={"parameters": _NEXT_PARAMETERS})
async def next_tracks(request: Request) -> Response:
    """Reserve the next tracks. An event confirms each; one that is never confirmed expires."""
    # Having FastAPI resolve these four and check the reply would cost more than asking the model.
    caller, library = await caller_of(request), await library_of(request)
    id, n = request.path_params["id"], _COUNTS.get(request.query_params.get("n", "1"))
    if n is None:
        raise InputError(f"n must be a whole number from 1 to {limits.NEXT_TRACKS}")
    # A quick pick is made on the event loop, as handing it to a thread would cost more.
    batch = library.stations.next_at_once(caller.name, id, n) if n <= QUICK_TRACKS else None
    batch = batch or await run_in_threadpool(library.stations.next, caller.name, id, n)
    return Response(to_json(_queue(library, caller.name, batch)), media_type="application/json")


SHORT_CUT = Route(router.prefix + "/{id}/next", next_tracks, methods=["POST"])
"""The same route, without FastAPI's layers around it."""


@router.post("")
def create_station(
    caller: CallerDep, library: LibraryDep, settings: Settings | None = None
) -> Station:
    id = library.stations.open(caller.name, Plan.of(**(settings or Settings()).given(caller)))
    return show_station(id, caller, library)


@router.get("")
def list_stations(caller: CallerDep, library: LibraryDep) -> Stations:
    """Newest first."""
    return Stations(stations=list(map(_station, library.stations.summaries(caller.name))))


@router.get("/{id}")
def show_station(id: StationId, caller: CallerDep, library: LibraryDep) -> Station:
    return _station(library.stations.summary(caller.name, id))


@router.put("/{id}")
def put_station(
    id: StationId, caller: CallerDep, library: LibraryDep, settings: Settings | None = None
) -> Station:
    """Create a station under an id of your own, or replace its settings and keep its history."""
    library.stations.open(caller.name, Plan.of(**(settings or Settings()).given(caller)), id)
    return show_station(id, caller, library)


@router.patch("/{id}")
def steer_station(
    id: StationId, changes: Settings, caller: CallerDep, library: LibraryDep
) -> Station:
    """Change only the settings given. A `start` or `artists` replaces the old direction.

    The queue stays, as far as it passes the filters; withdraw it to hear the change at once.
    """
    library.stations.steer(caller.name, id, **changes.given(caller))
    return show_station(id, caller, library)


@router.delete("/{id}", status_code=204)
def delete_station(id: StationId, caller: CallerDep, library: LibraryDep) -> None:
    library.stations.close(caller.name, id)


@router.get("/{id}/queue", response_model=Queue)
def show_queue(id: StationId, caller: CallerDep, library: LibraryDep) -> Any:
    """The reservations that are neither confirmed nor expired."""
    return _queue(library, caller.name, Batch(library.stations.queue(caller.name, id)))


@router.delete("/{id}/queue", status_code=204)
def withdraw_queue(
    id: StationId,
    caller: CallerDep,
    library: LibraryDep,
    after: Annotated[int | None, Query(ge=0, le=2**53, description="Keep up to this pick.")] = None,
) -> None:
    """Promise that these reservations will never air. The rules then forget them."""
    library.stations.withdraw(caller.name, id, after=after)


@router.post("/{id}/requests", response_model=Admitted)
def request_track(
    id: StationId, track: OutsideRequest, caller: CallerDep, library: LibraryDep
) -> Any:
    """Queue a track that was chosen elsewhere, so that later picks keep the rules around it."""
    names = Names(track.track_id, track.artist, track.title, track.album)
    slot, withdrawn, notice = library.stations.admit(
        caller.name, id, names, track.seconds, track.next
    )
    return _reservation(library, caller.name, slot) | {"withdrawn": withdrawn, "notice": notice}


@router.post("/{id}/path", response_model=Queue)
def reserve_path(id: StationId, path: Destination, caller: CallerDep, library: LibraryDep) -> Any:
    """Reserve a smooth path from the end of the queue to a track."""
    return _queue(library, caller.name, library.stations.route(caller.name, id, path.to, path.n))


@router.get("/{id}/log", response_model=StationLog)
def show_log(
    id: StationId,
    caller: CallerDep,
    library: LibraryDep,
    limit: Annotated[int, Query(ge=1, le=KEPT)] = 100,
) -> Any:
    """The latest tracks in the order of air, oldest first, with the queue last."""
    entries = [
        slot._asdict() | _reservation(library, caller.name, slot) | {"seconds": slot.air_seconds}
        for slot in library.stations.history(caller.name, id, limit)
    ]
    return {"tracks": entries}


def _station(summary: StationInfo) -> Station:
    return Station.model_validate(summary._asdict() | {"settings": Settings.of(summary.plan)})


def _queue(library: Library, who: str, batch: Batch) -> dict[str, Any]:
    tracks = [_reservation(library, who, slot) for slot in batch.slots]
    return {"tracks": tracks, "shortfall": batch.shortfall, "notice": batch.notice}


def _reservation(library: Library, who: str, slot: Slot) -> dict[str, Any]:
    track = shown(library, who, slot.names)
    relaxed = slot.relaxed.split(",") if slot.relaxed else []
    return track | {"reason": slot.reason, "relaxed": relaxed, "pick": slot.pick}
