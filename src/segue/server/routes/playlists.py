"""Playlists: made on request, kept for the caller, and written as files."""

from datetime import datetime
from typing import Annotated, Any, Literal
from urllib.parse import quote

import polars as pl
from fastapi import APIRouter, Query, Response
from pydantic import Field

from segue.catalog.describing import Names, names_of
from segue.formats.write import render
from segue.radio.playlist import make_playlist
from segue.server import limits
from segue.server.access import CallerDep
from segue.server.schemas import Body, Choice, Reply, Settings, Text, Track
from segue.server.service import Service, ServiceDep
from segue.storage.listeners.playlists import SavedPlaylist, SavedPlaylists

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


class Generated(Reply):
    tracks: list[Choice]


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
def generate_playlist(recipe: Recipe, caller: CallerDep, service: ServiceDep) -> Any:
    """A playlist under the caller's bans and the rotation rules. Nothing is stored or reserved."""
    station = service.live.audition(caller.name, recipe.to_plan())
    to = recipe.to and service.library.resolve([recipe.to])[0]
    rows = make_playlist(station, recipe.n, recipe.minutes, to)
    numbers = station.catalog.lookup(rows["track_id"]).tolist()
    pairs = zip(numbers, rows["reason"], strict=True)
    return {"tracks": [service.describe(station.catalog, t) | {"reason": why} for t, why in pairs]}


@router.get("/path", response_model=Generated)
def find_path(
    start: Annotated[Text, Query(alias="from")],
    to: Text,
    caller: CallerDep,
    service: ServiceDep,
    n: Annotated[int, Query(ge=2, le=limits.PATH_TRACKS)] = 10,
) -> Any:
    """A smooth path of `n` tracks between two track ids, both ends included."""
    return generate_playlist(Recipe(start=[start], to=to, n=n), caller, service)


@router.post("/playlists", response_model=Playlist)
def save_playlist(playlist: NewPlaylist, caller: CallerDep, service: ServiceDep) -> Any:
    """It is the caller's alone, and no model learns from it."""
    catalog = service.live.catalog(caller.name)
    numbers = catalog.indices(service.library.resolve(playlist.track_ids)).tolist()
    tracks = [names_of(catalog, number) for number in numbers]
    return _whole(service, caller.name, _saved(service).add(caller.name, playlist.name, tracks))


@router.get("/playlists", response_model=Headings)
def list_playlists(caller: CallerDep, service: ServiceDep) -> Any:
    """Newest first."""
    return {"playlists": [heading._asdict() for heading in _saved(service).headings(caller.name)]}


@router.get("/playlists/{id}", response_model=Playlist)
def show_playlist(id: str, caller: CallerDep, service: ServiceDep) -> Any:
    return _whole(service, caller.name, _saved(service).find(caller.name, id))


@router.get(
    "/playlists/{id}/file",
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in MEDIA_TYPES.values()}}},
)
def download_playlist(
    id: str,
    caller: CallerDep,
    service: ServiceDep,
    format: Literal["m3u", "xspf", "jspf", "csv", "json"] = "m3u",
) -> Response:
    playlist = show_playlist(id, caller, service)
    text = render(pl.DataFrame(playlist["tracks"], WRITTEN), format, playlist["name"])
    file = quote(f"{playlist['name'][:100]}.{'m3u8' if format == 'm3u' else format}", safe="")
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{file}"}
    return Response(text, media_type=MEDIA_TYPES[format], headers=headers)


@router.delete("/playlists/{id}", status_code=204)
def delete_playlist(id: str, caller: CallerDep, service: ServiceDep) -> None:
    _saved(service).delete(caller.name, id)


def _saved(service: Service) -> SavedPlaylists:
    return SavedPlaylists(service.library.database)


def _whole(service: Service, who: str, playlist: SavedPlaylist) -> dict[str, Any]:
    return playlist.heading._asdict() | {
        "tracks": [service.describe_named(who, names) for names in playlist.tracks]
    }
