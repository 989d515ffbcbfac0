"""What listeners did, and what they have banned."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import AwareDatetime, Field

import segue
from segue.core.errors import InputError, NotFoundError
from segue.server import limits
from segue.server.access import CallerDep
from segue.server.schemas import Body, Reply, Seconds, Text, Whole
from segue.server.service import LibraryDep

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
def report_event(body: NewEvent, caller: CallerDep, library: LibraryDep) -> Any:
    """It is on disk when this returns, and changes the very next picks."""
    if body.name and body.subject == "track":
        raise InputError("a name needs a subject: artist, album or genre")
    fields = body.model_dump(exclude={"name"})
    if body.name:
        fields["title" if body.subject == "filter" else body.subject] = body.name
    event = segue.Event(**fields)
    return library.stations.report(caller.name, event)._asdict()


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
