"""What listeners did, and what they have banned."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import AwareDatetime, Field, ValidationError
from starlette.routing import Match, Route
from starlette.types import Scope

import segue
from segue.core.errors import InputError, NotFoundError
from segue.server import limits
from segue.server.access import CallerDep, caller_of
from segue.server.schemas import Body, Reply, Seconds, Text, Whole
from segue.server.service import LibraryDep, service_of

router = APIRouter(prefix="/api/v1", tags=["events"])

Time = Annotated[
    AwareDatetime, Field(ge=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(2200, 1, 1, tzinfo=UTC))
]


class NewEvent(Body):
    id: Text
    """Of the client's choosing. An id that is sent again counts once."""
    kind: Literal["started", "played", "skipped", "liked", "banned"]
    """`started` only confirms a reservation, and is not stored as an event."""
    track_id: Text | None = None
    station_id: Text | None = None
    pick: Whole | None = None
    seconds: Seconds | None = None
    """How much was heard."""
    time: Time | None = None
    """When it began, if not now."""
    subject: Literal["track", "artist", "album", "genre", "filter"] = "track"
    """What is liked or banned: the track, or its artist, album or genre.

    A banned "filter" has a `name` such as "album=*Live*", and is listed with that as its `title`.
    """
    name: Text | None = None
    """The subject by name, in place of a track."""


class Receipt(Reply):
    new: bool
    """False if the id was known already."""
    withdrawn: list[int]
    """Picks of this station's queue that should no longer air."""


class Event(Reply):
    id: str
    kind: str
    subject: str
    track_id: str | None
    artist: str | None
    title: str | None
    album: str | None
    genre: str | None
    time: datetime | None
    seconds: float | None
    station_id: str | None


class Events(Reply):
    events: list[Event]


@router.post("/events", response_model=Receipt)
async def report_event(body: NewEvent, request: Request) -> Response:
    """It is on disk when this returns, and changes the very next picks."""
    # As with the next track, dependencies and a thread would cost more than the work itself.
    caller, service = await caller_of(request), await service_of(request)
    if body.name and body.subject == "track":
        raise InputError("a name needs a subject: artist, album or genre")
    fields = body.model_dump(exclude={"name"})
    if body.name:
        fields["title" if body.subject == "filter" else body.subject] = body.name
    event, stations = segue.Event(**fields), service.library.stations
    quick = stations.report_at_once(caller.name, event)
    receipt = quick or await run_in_threadpool(stations.report, caller.name, event)
    # One that is sent again waits too, as the first may not be on disk yet.
    if event.kind != "started" and (quick or not receipt.new):
        await service.flusher.wait()
    return JSONResponse(receipt._asdict())


class _ShortCut(Route):
    """Takes an event past FastAPI's layers, unless its type is not plainly JSON."""

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        match, child = super().matches(scope)
        is_json = (b"content-type", b"application/json") in scope["headers"]
        return (match, child) if match is Match.FULL and is_json else (Match.NONE, {})


async def _report_sent(request: Request) -> Response:
    try:
        body = NewEvent.model_validate(await request.json())
    except ValidationError as error:
        raise RequestValidationError(
            [e | {"loc": ("body", *e["loc"])} for e in error.errors()]
        ) from None
    except (ValueError, RecursionError):
        raise InputError("body: JSON decode error") from None
    return await report_event(body, request)


SHORT_CUT = _ShortCut(router.prefix + "/events", _report_sent, methods=["POST"])


@router.get("/events", response_model=Events)
def list_events(
    caller: CallerDep,
    library: LibraryDep,
    limit: Annotated[int, Query(ge=1, le=limits.EVENTS)] = 100,
) -> Any:
    """The caller's own, newest first."""
    return {"events": library.listeners.events(caller.name, limit).reverse().to_dicts()}


@router.get("/bans", response_model=Events)
def list_bans(caller: CallerDep, library: LibraryDep) -> Any:
    return {"events": library.listeners.events(caller.name, kind="banned").reverse().to_dicts()}


@router.delete("/bans", status_code=204)
def lift_ban(
    id: Annotated[Text, Query(description="The id of the ban's event.")],
    caller: CallerDep,
    library: LibraryDep,
) -> None:
    if not library.listeners.unban(caller.name, [id]):
        raise NotFoundError(f"there is no ban {id!r}")
