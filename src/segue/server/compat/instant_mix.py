"""The calls that AudioMuse-AI's plugins for Navidrome and Jellyfin make.

Parameters about sound are ignored, and a count that is too large is cut and not refused: the
plugins pass on whatever a player asks for.
"""

from typing import Any

from fastapi import APIRouter

from segue.library.instant_mixes import Item
from segue.server import limits
from segue.server.access import CallerDep
from segue.server.service import LibraryDep

MOST_TRACKS = 500

router = APIRouter(prefix="/api", tags=["instant mix"])


@router.get("/similar_tracks")
def instant_mix(
    caller: CallerDep, library: LibraryDep, item_id: str, n: int = 0
) -> list[dict[str, Any]]:
    """Tracks to play after this one, in order."""
    return _tracks(library.instant_mixes.after(caller.name, item_id, _count(n, 10, MOST_TRACKS)))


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
    return {"path": _tracks(library.instant_mixes.path(caller.name, start_song_id, end_song_id, n))}


@router.get("/similar_artists")
def instant_artists(
    caller: CallerDep, library: LibraryDep, artist: str, n: int = 0
) -> list[dict[str, Any]]:
    """The artists that follow this one, with songs of both for an artist radio."""
    neighbours = library.instant_mixes.neighbours(
        caller.name, artist, _count(n, 10, limits.RESULTS)
    )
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
