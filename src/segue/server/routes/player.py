"""The web player: what is on, and what the listener does about it."""

from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from segue.library.library import Library
from segue.live.player.players import Action, View
from segue.live.records import Slot, SlotState
from segue.server import limits
from segue.server.access import CallerDep
from segue.server.player_actions import Actions
from segue.server.routes.catalog import Neighbour
from segue.server.schemas import Choice, Reply, Text, Track
from segue.server.service import LibraryDep, shown

router = APIRouter(prefix="/api/v1/player", tags=["player"])


class Pick(Choice):
    pick: int
    liked: bool


class Station(Reply):
    name: str | None
    start: list[str]
    adventure: float
    owned: bool
    owns_music: bool
    destination: Track | None
    """The track that the path ends on, while there is one."""


class Player(Reply):
    station: Station | None
    current: Pick | None
    queue: list[Pick]
    position: float
    tab: str | None
    """The one tab that may sound."""
    playing: bool
    sounding: bool
    """Whether that tab is playing, and still there."""
    notice: str | None
    notices: int
    """Goes up with each new `notice`."""
    applied: dict[str, int]
    """The number of each tab's last action. Those up to it need not be sent again."""


class Past(Track):
    pick: int
    state: Literal[SlotState.STARTED, SlotState.PLAYED, SlotState.SKIPPED]
    began: datetime


class History(Reply):
    tracks: list[Past]


class Step(Track):
    score: float


class Walk(Reply):
    genres: list[Neighbour]
    artists: list[Neighbour]
    tracks: list[Step]


@router.post("", response_model=Player)
def act_on_player(body: Actions, caller: CallerDep, library: LibraryDep) -> Any:
    """Apply the actions that are new, in order. With none, it only says how things stand."""
    heading = set(Action._fields)
    actions = [
        Action(a.tab, a.number, a.kind, a.age, a.model_dump(exclude=heading)) for a in body.actions
    ]
    return _player(library, caller.name, library.players.act(caller.name, actions))


@router.get("/history", response_model=History)
def show_history(
    caller: CallerDep, library: LibraryDep, limit: Annotated[int | None, Query(ge=1)] = None
) -> Any:
    """What has been on, oldest first, less what is banned by now."""
    slots = library.players.history(caller.name)[-(limit or 0) :]
    tracks = [
        shown(library, caller.name, slot.names)
        | {"pick": slot.pick, "state": SlotState(slot.state), "began": slot.confirmed}
        for slot in slots
    ]
    return {"tracks": tracks}


@router.get("/walk", response_model=Walk)
def show_walk(
    track_id: Text,
    caller: CallerDep,
    library: LibraryDep,
    n: Annotated[int, Field(ge=1, le=limits.RESULTS)] = 4,
) -> Any:
    """What follows a track, among the genres, artists and tracks that the player can play."""
    walk = library.players.walk(caller.name, track_id, n)
    return {
        "genres": [{"name": name, "score": score} for name, score in walk.genres],
        "artists": [{"name": name, "score": score} for name, score in walk.artists],
        "tracks": [shown(library, caller.name, id) | {"score": score} for id, score in walk.tracks],
    }


def _player(library: Library, who: str, view: View) -> dict[str, Any]:
    def pick(slot: Slot) -> dict[str, Any]:
        track = shown(library, who, slot.names)
        liked = track["track_id"] in view.liked
        return track | {"pick": slot.pick, "reason": slot.reason, "liked": liked}

    queue = list(map(pick, view.queue))
    ends = (track for track in queue if track["track_id"] == view.state.destination)
    station = view.plan and {
        "name": view.plan.name,
        "start": view.plan.steering.start,
        "adventure": view.plan.steering.adventure,
        "owned": view.plan.steering.owned,
        "owns_music": view.owns_music,
        "destination": next(ends, None) if view.state.destination else None,
    }
    current = pick(view.current) if view.current else None
    return vars(view.state) | {
        "station": station,
        "current": current,
        "queue": queue,
        "sounding": view.sounding,
    }
