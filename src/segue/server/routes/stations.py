"""Live stations and their queues."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import Field
from pydantic_core import to_json

from segue.catalog.describing import Names
from segue.core.errors import InputError
from segue.live import airtime
from segue.live.log import KEPT
from segue.live.records import Batch, Slot, StationInfo
from segue.server import limits
from segue.server.access import CallerDep, caller_of
from segue.server.schemas import Body, LogEntry, Reply, Reservation, Seconds, Settings, Text
from segue.server.service import Service, ServiceDep, service_of

router = APIRouter(prefix="/api/v1/stations", tags=["stations"])

StationId = Annotated[str, Path(pattern=r"^[A-Za-z0-9_-]{1,64}$")]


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


class StationLog(Reply):
    tracks: list[LogEntry]


class OutsideRequest(Body):
    """A track by its id or, if the catalog lacks it, by its names."""

    track_id: Text | None = None
    artist: Text | None = None
    title: Text | None = None
    album: Text | None = None
    seconds: Seconds | None = None


class Destination(Body):
    to: Text
    """The id of the track to end on."""
    n: Annotated[int, Field(ge=1, le=limits.PATH_TRACKS)] = 10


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
    caller, service = await caller_of(request), await service_of(request)
    id, n = request.path_params["id"], _COUNTS.get(request.query_params.get("n", "1"))
    if n is None:
        raise InputError(f"n must be a whole number from 1 to {limits.NEXT_TRACKS}")
    queue = _queue(service, caller.name, await service.next(caller.name, id, n))
    return Response(to_json(queue), media_type="application/json")


@router.post("")
def create_station(
    caller: CallerDep, service: ServiceDep, settings: Settings | None = None
) -> Station:
    id = service.live.open(caller.name, (settings or Settings()).to_plan())
    return show_station(id, caller, service)


@router.get("")
def list_stations(caller: CallerDep, service: ServiceDep) -> Stations:
    """Newest first."""
    return Stations(stations=list(map(_station, service.live.summaries(caller.name))))


@router.get("/{id}")
def show_station(id: StationId, caller: CallerDep, service: ServiceDep) -> Station:
    return _station(service.live.summary(caller.name, id))


@router.put("/{id}")
def put_station(
    id: StationId, caller: CallerDep, service: ServiceDep, settings: Settings | None = None
) -> Station:
    """Create a station under an id of your own, or replace its settings and keep its history."""
    service.live.open(caller.name, (settings or Settings()).to_plan(), id)
    return show_station(id, caller, service)


@router.patch("/{id}")
def steer_station(
    id: StationId, changes: Settings, caller: CallerDep, service: ServiceDep
) -> Station:
    """Change only the settings given. A `start` or `artists` given here opens the next picks.

    The queue stays; withdraw it to hear the change at once.
    """
    plan = Settings.of(service.live.summary(caller.name, id).plan).changed(changes).to_plan()
    service.live.steer(caller.name, id, plan, reopen=bool(changes.start or changes.artists))
    return show_station(id, caller, service)


@router.delete("/{id}", status_code=204)
def delete_station(id: StationId, caller: CallerDep, service: ServiceDep) -> None:
    service.live.close(caller.name, id)


@router.get("/{id}/queue", response_model=Queue)
def show_queue(id: StationId, caller: CallerDep, service: ServiceDep) -> Any:
    """The reservations that are neither confirmed nor expired."""
    return _queue(service, caller.name, Batch(service.live.queue(caller.name, id)))


@router.delete("/{id}/queue", status_code=204)
def withdraw_queue(
    id: StationId,
    caller: CallerDep,
    service: ServiceDep,
    after: Annotated[int | None, Query(ge=0, le=2**53, description="Keep up to this pick.")] = None,
) -> None:
    """Promise that these reservations will never air. The rules then forget them."""
    picks = None
    if after is not None:
        last = service.live.summary(caller.name, id).picks
        picks = range(max(after, last - KEPT) + 1, last + 1)
    service.live.withdraw(caller.name, id, picks)


@router.post("/{id}/requests", response_model=Reservation)
def request_track(
    id: StationId, track: OutsideRequest, caller: CallerDep, service: ServiceDep
) -> Any:
    """Queue a track that was chosen elsewhere, so that later picks keep the rules around it."""
    return _reservation(
        service, caller.name, service.live.request(caller.name, id, **track.model_dump())
    )


@router.post("/{id}/path", response_model=Queue)
def reserve_path(id: StationId, path: Destination, caller: CallerDep, service: ServiceDep) -> Any:
    """Reserve a smooth path from the end of the queue to a track."""
    return _queue(service, caller.name, service.live.route(caller.name, id, path.to, path.n))


@router.get("/{id}/log", response_model=StationLog)
def show_log(
    id: StationId,
    caller: CallerDep,
    service: ServiceDep,
    limit: Annotated[int, Query(ge=1, le=KEPT)] = 100,
) -> Any:
    """The latest tracks in the order of air, oldest first, with the queue last."""
    entries = [
        slot._asdict()
        | _reservation(service, caller.name, slot)
        | {"seconds": airtime.air_seconds(slot)}
        for slot in service.live.history(caller.name, id, limit)
    ]
    return {"tracks": entries}


def _station(summary: StationInfo) -> Station:
    return Station.model_validate(summary._asdict() | {"settings": Settings.of(summary.plan)})


def _queue(service: Service, who: str, batch: Batch) -> dict[str, Any]:
    tracks = [_reservation(service, who, slot) for slot in batch.slots]
    return {"tracks": tracks, "shortfall": batch.shortfall}


def _reservation(service: Service, who: str, slot: Slot) -> dict[str, Any]:
    track = service.describe_named(who, Names(slot.track_id, slot.artist, slot.title, slot.album))
    relaxed = slot.relaxed.split(",") if slot.relaxed else []
    return track | {"reason": slot.reason, "relaxed": relaxed, "pick": slot.pick}
