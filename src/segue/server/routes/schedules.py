"""A station's dated schedule, and the report of what it aired."""

from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import Field

from segue.core import progress
from segue.schedules.making import with_local_times
from segue.server import limits
from segue.server.access import CallerDep
from segue.server.routes.playlists import MEDIA_TYPES
from segue.server.routes.stations import StationId
from segue.server.schemas import Body, Choice, Reply, Text, Whole
from segue.server.service import LibraryDep, shown

router = APIRouter(prefix="/api/v1/stations", tags=["schedules"])


class Period(Body):
    start: datetime | None = None
    """In the station's time zone, if it names none. By default, where the last schedule ended."""
    hours: Annotated[float, Field(gt=0, le=limits.SCHEDULE_HOURS)] = 24
    top_of_hour: bool = False
    """End each hour within seconds of the top."""
    seed: Whole | None = None
    draft: bool = False
    """If true, the next schedule does not go on from this one."""


class Scheduled(Choice):
    time: datetime


class Schedule(Reply):
    tracks: list[Scheduled]
    notice: str | None
    """What a person should be told, such as that rules were relaxed."""


class Spins(Reply):
    spins: int
    share: float
    """Of all plays; for a target, of those in the hours that have it."""


class Target(Spins):
    name: str
    target: float


class Category(Spins):
    attribute: str
    value: str


class ArtistSpins(Spins):
    artist: str


class TrackSpins(Spins):
    track_id: str | None
    artist: str | None
    title: str | None


class Airplay(Reply):
    shares: list[Target]
    categories: list[Category]
    artists: list[ArtistSpins]
    tracks: list[TrackSpins]


@router.post(
    "/{id}/schedule",
    response_model=Schedule,
    responses={200: {"content": {MEDIA_TYPES["csv"]: {}, MEDIA_TYPES["m3u"]: {}}}},
)
def schedule_station(
    id: StationId,
    period: Period,
    caller: CallerDep,
    library: LibraryDep,
    format: Literal["json", "csv", "m3u"] = "json",
) -> Any:
    """A dated log under the station's settings. It goes on from what aired or was scheduled."""
    with progress.collecting_notices() as notices:
        rows = library.schedule(
            library.stations.summary(caller.name, id).plan,
            period.start,
            period.hours,
            period.seed,
            listener=caller.name,
            station_id=id,
            top_of_hour=period.top_of_hour,
            keep=not period.draft,
            most=limits.SCHEDULE_TRACKS,
        )
    rows = with_local_times(rows)
    if format != "json":
        return Response(library.render(rows, format), media_type=MEDIA_TYPES[format])
    picks = rows.select("track_id", "time", "reason").to_dicts()
    tracks = [shown(library, caller.name, pick["track_id"]) | pick for pick in picks]
    return {"tracks": tracks, "notice": " ".join(notices) or None}


@router.get("/{id}/report", response_model=Airplay)
def report_airplay(
    id: StationId,
    caller: CallerDep,
    library: LibraryDep,
    start: datetime | None = None,
    end: datetime | None = None,
    by: Annotated[list[Text] | None, Query(max_length=limits.NAMES)] = None,
    scheduled: bool = False,
) -> Any:
    """Spins of what aired, or was `scheduled`. The categories are values of the attributes `by`."""
    tables = library.airplay(id, start, end, listener=caller.name, by=by or (), scheduled=scheduled)
    return {name: table.to_dicts() for name, table in tables.items()}
