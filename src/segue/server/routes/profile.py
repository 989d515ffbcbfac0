"""The caller's taste, and all that is stored about them."""

from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from segue.server import limits
from segue.server.access import CallerDep
from segue.server.schemas import Reply, Text
from segue.server.service import LibraryDep

router = APIRouter(prefix="/api/v1", tags=["profile"])


class Weighted(Reply):
    artist: str | None
    weight: float
    """Its share of the profile."""


class Faded(Reply):
    artist: str | None
    plays: float
    last_heard: date | None


class Taste(Reply):
    taste: int
    """Give it as a station's `taste`."""
    name: str
    share: float
    artists: list[str | None]


class Outcome(Reply):
    model: str
    tracks: int
    heard_in_full: float
    liked: float


class Profile(Reply):
    top_artists: list[Weighted]
    faded: list[Faded]
    """Once played much, and hardly now."""
    tastes: list[Taste]
    outcomes: list[Outcome]


class Moment(Weighted):
    time: date


class Timeline(Reply):
    points: list[Moment]
    """Each of the artists at each of the dates."""


class Picked(Reply):
    artists: list[str]


@router.get("/picked-artists")
def list_picked_artists(caller: CallerDep, library: LibraryDep) -> Picked:
    """Those that the caller has liked by an event, and not in an imported history."""
    return Picked(artists=library.listeners.picked_artists(caller.name))


@router.delete("/picked-artists", status_code=204)
def unpick_artist(name: Text, caller: CallerDep, library: LibraryDep) -> None:
    library.listeners.unpick_artist(caller.name, name)


@router.get("/profile", response_model=Profile)
def show_profile(
    caller: CallerDep,
    library: LibraryDep,
    n: Annotated[int, Query(ge=1, le=limits.RESULTS)] = 20,
) -> Any:
    # In this order, their events are read only once.
    tables = {"tastes": library.listener(caller.name).tastes()} | library.profile(caller.name, n)
    return {name: table.to_dicts() for name, table in tables.items()}


@router.get("/profile/timeline", response_model=Timeline)
def show_timeline(
    caller: CallerDep,
    library: LibraryDep,
    periods: Annotated[int, Query(ge=1, le=limits.RESULTS)] = 12,
    artists: Annotated[int, Query(ge=1, le=limits.RESULTS)] = 8,
) -> Any:
    """The weights of the artists that have mattered most, at evenly spaced dates."""
    return {"points": library.timeline(caller.name, periods, artists).to_dicts()}


@router.get("/export", response_model=dict[str, Any])
def export_everything(caller: CallerDep, library: LibraryDep) -> StreamingResponse:
    """Every row that is stored about the caller, by table."""
    headers = {"Content-Disposition": 'attachment; filename="segue-export.json"'}
    pieces = library.listeners.export_text(caller.name)
    return StreamingResponse(pieces, headers=headers, media_type="application/json")
