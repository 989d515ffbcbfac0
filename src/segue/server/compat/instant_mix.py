"""The calls that AudioMuse-AI's plugins for Navidrome and Jellyfin make.

Parameters about sound are ignored, and a count that is too large is cut and not refused: the
plugins pass on whatever a player asks for.
"""

from typing import Any

from fastapi import APIRouter
from starlette.types import ASGIApp, Receive, Scope, Send

from segue.core.errors import InputError
from segue.library.server_radio import Item
from segue.server import limits
from segue.server.access import CallerDep
from segue.server.service import LibraryDep

MOST_TRACKS = 500
FOUND = 20

router = APIRouter(prefix="/api", tags=["instant mix"])


class SingleSlash:
    """The plugins add their paths to an address as it was typed, closing slash and all."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path", "").startswith("//api/"):
            scope = {**scope, "path": scope["path"][1:]}
        await self._app(scope, receive, send)


@router.get("/active_tasks")
async def instant_tasks() -> dict[str, Any]:
    """Always none. The Jellyfin plugin tests its connection with this."""
    return {}


@router.get("/similar_tracks")
def instant_mix(
    caller: CallerDep,
    library: LibraryDep,
    item_id: str = "",
    title: str = "",
    artist: str = "",
    n: int = 0,
) -> list[dict[str, Any]]:
    """Tracks to play after this one, in order. It is given by its id, or by title and artist."""
    if item_id:
        radio = library.instant_mixes.with_song(caller.name, item_id)
    elif title:
        radio = library.instant_mixes.by_name(caller.name)
        item_id = radio.find(f"{artist} - {title}" if artist else title)
    else:
        raise InputError("name the track by its item_id, or by title and artist")
    return _tracks(radio.after(item_id, _count(n, 10, MOST_TRACKS)))


@router.get("/search_tracks")
def instant_search(
    caller: CallerDep,
    library: LibraryDep,
    search_query: str = "",
    title: str = "",
    artist: str = "",
) -> list[dict[str, Any]]:
    """The server's tracks that fit a partly typed name."""
    text = f"{search_query} {artist} {title}".strip()
    return _tracks(library.instant_mixes.by_name(caller.name).search(text, FOUND)) if text else []


@router.get("/max_distance")
def instant_reach(caller: CallerDep, library: LibraryDep, item_id: str) -> dict[str, Any]:
    """The bound of `distance`, which players scale by. No track is the farthest."""
    library.instant_mixes.with_song(caller.name, item_id)
    return {"max_distance": 1.0, "farthest_item_id": None}


@router.get("/find_path")
def instant_path(
    caller: CallerDep,
    library: LibraryDep,
    start_song_id: str,
    end_song_id: str,
    count: int = 0,
    max_steps: int = 0,
) -> dict[str, Any]:
    """A path that begins and ends with these tracks."""
    n = max(2, _count(count or max_steps, 25, limits.PATH_TRACKS))
    radio = library.instant_mixes.with_song(caller.name, start_song_id)
    return {"path": _tracks(radio.path(start_song_id, end_song_id, n))}


@router.get("/similar_artists")
def instant_artists(
    caller: CallerDep,
    library: LibraryDep,
    artist: str = "",
    artist_id: str = "",
    n: int = 0,
    include_component_matches: bool = True,
) -> list[dict[str, Any]]:
    """The artists that follow this one, with songs of both for an artist radio."""
    if not (artist := artist_id or artist):
        raise InputError("name the artist by artist_id or artist")
    radio = library.instant_mixes.with_artist(caller.name, artist)
    neighbours = radio.neighbours(artist, _count(n, 10, limits.RESULTS), include_component_matches)
    return [
        {
            "artist": neighbour.name,
            "artist_id": neighbour.id,
            "component_matches": [
                {
                    "artist1_representative_songs": _tracks(neighbour.songs_of_seed),
                    "artist2_representative_songs": _tracks(neighbour.songs),
                }
            ],
        }
        for neighbour in neighbours
    ]


def _count(asked: int, usual: int, most: int) -> int:
    return min(asked, most) if asked > 0 else usual


def _tracks(items: list[Item]) -> list[dict[str, Any]]:
    """`distance` grows with the place, so that a player that sorts by it keeps the order."""
    return [
        {
            "item_id": item.id,
            "title": item.title or "",
            "author": item.artist or "",
            "album": item.album or "",
            "distance": place / len(items),
        }
        for place, item in enumerate(items)
    ]
