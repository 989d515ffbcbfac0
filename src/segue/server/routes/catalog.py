"""Finding tracks, artists and genres, and what follows them."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query

from segue.core.errors import InputError
from segue.server import limits
from segue.server.access import CallerDep
from segue.server.schemas import Reply, Text, Track
from segue.server.service import LibraryDep, shown

router = APIRouter(prefix="/api/v1", tags=["catalog"])

Limit = Annotated[int, Query(ge=1, le=limits.RESULTS)]


class Matches(Reply):
    tracks: list[Track]
    artists: list[str]
    genres: list[str]


class Follower(Track):
    score: float
    reason: str


class Neighbour(Reply):
    name: str
    score: float
    """Its share of what follows."""


class Neighbours(Reply):
    artist: str | None
    """The lead artist that `artists` follow."""
    genre: str | None
    """The genre that `genres` follow."""
    tracks: list[Follower]
    artists: list[Neighbour]
    genres: list[Neighbour]


@router.get("/search", response_model=Matches)
def search_catalog(
    caller: CallerDep,
    library: LibraryDep,
    q: Annotated[str, Query(max_length=limits.QUERY_LENGTH)] = "",
    limit: Limit = 10,
) -> Any:
    """What fits a partly typed name, best first. With no `q`, the most played of each kind."""
    found = library.browse(caller.name).search(q, limit)
    return found | {"tracks": [shown(library, caller.name, track) for track in found["tracks"]]}


@router.get("/track", response_model=Track)
def show_track(track_id: Text, caller: CallerDep, library: LibraryDep) -> Any:
    """An id that was merged into another gives that one."""
    return shown(library, caller.name, track_id)


@router.get("/similar", response_model=Neighbours)
def show_similar(
    caller: CallerDep,
    library: LibraryDep,
    track_id: Text | None = None,
    artist: Text | None = None,
    genre: Text | None = None,
    n: Limit = 10,
) -> Any:
    """What follows a track, at the levels of track, artist and genre; or an artist or a genre.

    What the caller has banned is left out.
    """
    if sum(given is not None for given in (track_id, artist, genre)) != 1:
        raise InputError("give one of track_id, artist and genre")
    browser, similar = (
        library.browse(caller.name),
        partial(library.similar, n=n, listener=caller.name),
    )
    found: dict[str, Any] = {"tracks": []}
    for level, typed in {"artist": artist, "genre": genre}.items():
        name = (
            browser.main_value(level, track_id)
            if track_id
            else typed and browser.spelling(level, typed)
        )
        rows = similar(name, level).rename({level: "name"}).to_dicts() if name else []
        found |= {level: name, f"{level}s": rows}
    for row in similar(track_id, "track").to_dicts() if track_id else ():
        found["tracks"].append(row | shown(library, caller.name, row["track_id"]))
    return found
