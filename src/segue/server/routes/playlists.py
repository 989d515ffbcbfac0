"""Playlists: made on request, kept for the caller, and written as files."""

from datetime import datetime
from typing import Annotated, Any, Literal
from urllib.parse import quote

import polars as pl
from fastapi import APIRouter, Query, Response
from pydantic import Field

from segue.catalog.describing import Names
from segue.core import progress
from segue.library.library import Library
from segue.radio.plan import Plan
from segue.server import limits
from segue.server.access import CallerDep
from segue.server.schemas import Body, Choice, Reply, Settings, Text, Track
from segue.server.service import LibraryDep, shown

router = APIRouter(prefix="/api/v1", tags=["playlists"])

MEDIA_TYPES = {
    "m3u": "audio/x-mpegurl",
    "xspf": "application/xspf+xml",
    "jspf": "application/json",
    "csv": "text/csv",
    "json": "application/json",
}
WRITTEN = dict.fromkeys((*Names._fields, "location"), pl.String) | {"duration": pl.Float64}


class Recipe(Settings):
    n: Annotated[int, Field(ge=1, le=limits.PLAYLIST_TRACKS)] | None = None
    """30 tracks, unless this or `minutes` is given."""
    minutes: Annotated[float, Field(gt=0, le=limits.PLAYLIST_MINUTES)] | None = None
    to: Text | None = None
    """The id of a track to end on, by a smooth path."""


class Wishes(Settings):
    n: Annotated[int, Field(ge=1, le=limits.RESULTS)] = 20


class Generated(Reply):
    tracks: list[Choice]
    notice: str | None = None
    """What a person should be told, such as that the start is banned."""


class NewPlaylist(Body):
    name: Text
    track_ids: Annotated[list[Text], Field(min_length=1, max_length=limits.PLAYLIST_TRACKS)]


class Heading(Reply):
    id: str
    name: str
    created: datetime
    length: int


class Headings(Reply):
    playlists: list[Heading]


class Playlist(Heading):
    tracks: list[Track]


@router.post("/generate", response_model=Generated)
def generate_playlist(recipe: Recipe, caller: CallerDep, library: LibraryDep) -> Any:
    """A playlist under the caller's bans and the rotation rules. Nothing is stored or reserved."""
    plan = Plan.of(**recipe.given(caller))
    with progress.collecting_notices() as notices:
        rows = library.playlist(
            plan, recipe.n, recipe.minutes, recipe.to, caller.name, limits.PLAYLIST_TRACKS
        )
    return _choices(library, caller.name, rows) | {"notice": " ".join(notices) or None}


@router.post("/wishlist", response_model=Generated)
def list_wishes(wishes: Wishes, caller: CallerDep, library: LibraryDep) -> Any:
    """What to buy next: tracks that are not owned, by how often they would follow owned ones."""
    rows = library.wishlist(Plan.of(**wishes.given(caller)), wishes.n, caller.name)
    return _choices(library, caller.name, rows)


@router.get("/path", response_model=Generated)
def find_path(
    start: Annotated[Text, Query(alias="from")],
    to: Text,
    caller: CallerDep,
    library: LibraryDep,
    n: Annotated[int, Query(ge=2, le=limits.PATH_TRACKS)] = 10,
) -> Any:
    """A smooth path of `n` tracks between two track ids, both ends included."""
    return generate_playlist(Recipe(start=[start], to=to, n=n), caller, library)


@router.post("/playlists", response_model=Playlist)
def save_playlist(playlist: NewPlaylist, caller: CallerDep, library: LibraryDep) -> Any:
    """It is the caller's alone, and no model learns from it."""
    saved = library.browse(caller.name).save(playlist.name, playlist.track_ids)
    return show_playlist(saved.heading.id, caller, library)


@router.get("/playlists", response_model=Headings)
def list_playlists(caller: CallerDep, library: LibraryDep) -> Any:
    """Newest first."""
    return {"playlists": [heading._asdict() for heading in library.saved.headings(caller.name)]}


@router.get("/playlists/{id}", response_model=Playlist)
def show_playlist(id: str, caller: CallerDep, library: LibraryDep) -> Any:
    heading, tracks = library.saved.find(caller.name, id)
    return heading._asdict() | {"tracks": [shown(library, caller.name, names) for names in tracks]}


@router.get(
    "/playlists/{id}/file",
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in MEDIA_TYPES.values()}}},
)
def download_playlist(
    id: str,
    caller: CallerDep,
    library: LibraryDep,
    format: Literal["m3u", "xspf", "jspf", "csv", "json"] = "m3u",
) -> Response:
    playlist = show_playlist(id, caller, library)
    text = library.render(pl.DataFrame(playlist["tracks"], WRITTEN), format, playlist["name"])
    file = quote(f"{playlist['name'][:100]}.{'m3u8' if format == 'm3u' else format}", safe="")
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{file}"}
    return Response(text, media_type=MEDIA_TYPES[format], headers=headers)


@router.delete("/playlists/{id}", status_code=204)
def delete_playlist(id: str, caller: CallerDep, library: LibraryDep) -> None:
    library.saved.delete(caller.name, id)


def _choices(library: Library, who: str, rows: pl.DataFrame) -> dict[str, Any]:
    picks = rows.select("track_id", "reason").rows()
    return {"tracks": [shown(library, who, id) | {"reason": why} for id, why in picks]}
