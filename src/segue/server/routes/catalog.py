"""Finding tracks, artists and genres, and what follows them."""

from typing import Annotated, Any

import numpy as np
import polars as pl
from fastapi import APIRouter, Query

from segue.catalog.catalog import Catalog
from segue.catalog.matching import MAX_QUERY_LENGTH, find_value, search_tracks, search_values
from segue.core.arrays import Indices, Mask
from segue.core.errors import InputError
from segue.models.base import Predictor, best_of
from segue.radio.similar import following_tracks, following_values
from segue.server import limits
from segue.server.access import CallerDep
from segue.server.schemas import Reply, Text, Track
from segue.server.service import Service, ServiceDep

router = APIRouter(prefix="/api/v1", tags=["catalog"])

Limit = Annotated[int, Query(ge=1, le=limits.RESULTS)]
LEVELS = ("artist", "genre")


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
    service: ServiceDep,
    q: Annotated[str, Query(max_length=MAX_QUERY_LENGTH)] = "",
    limit: Limit = 10,
) -> Any:
    """What fits a partly typed name, best first. With no `q`, the most played of each kind."""
    catalog, text = service.live.catalog(caller.name), q.strip()
    if not len(catalog):
        return {"tracks": [], "artists": [], "genres": []}
    tracks = search_tracks(catalog, text, limit) if text else best_of(catalog.popularity, limit)
    found = {f"{level}s": _matching(catalog, level, text, limit) for level in LEVELS}
    return found | {"tracks": [service.describe(catalog, track) for track in tracks.tolist()]}


@router.get("/track", response_model=Track)
def show_track(track_id: Text, caller: CallerDep, service: ServiceDep) -> Any:
    """An id that was merged into another gives that one."""
    catalog = service.live.catalog(caller.name)
    return service.describe(catalog, _number(service, catalog, track_id))


@router.get("/similar", response_model=Neighbours)
def show_similar(
    caller: CallerDep,
    service: ServiceDep,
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
    listener = service.live.listener(caller.name)
    predictor, catalog, banned = listener.predictor, listener.catalog, listener.bans.mask
    asked = n if banned is None else n + limits.RESULTS
    found: dict[str, Any] = {"tracks": []}
    if track_id is None:
        names = {"artist": artist, "genre": genre}
        codes = {level: find_value(catalog, level, name) for level, name in names.items() if name}
    else:
        track = _number(service, catalog, track_id)
        attributes = {level: catalog.attribute(level) for level in LEVELS if catalog.has(level)}
        codes = {
            k: int(a.codes[track]) for k, a in attributes.items() if a.codes[track] != a.unknown
        }
        rows = following_tracks(predictor, track, asked)
        numbers = catalog.lookup(rows["track_id"].to_list()).tolist()
        found["tracks"] = [
            service.describe(catalog, number) | row
            for number, row in zip(numbers, rows.select("score", "reason").to_dicts(), strict=True)
            if banned is None or not banned[number]
        ][:n]
    for level in LEVELS:
        code = codes.get(level)
        found[level] = None if code is None else catalog.names(level)[code]
        found[f"{level}s"] = (
            [] if code is None else _following(predictor, level, code, banned, asked)[:n]
        )
    return found


def _number(service: Service, catalog: Catalog, track_id: str) -> int:
    return int(catalog.indices(service.library.resolve([track_id]))[0])


def _matching(catalog: Catalog, level: str, text: str, limit: int) -> list[str]:
    if not catalog.has(level):
        return []
    codes = (
        search_values(catalog, level, text, limit) if text else _most_played(catalog, level, limit)
    )
    return catalog.names(level).gather(codes).drop_nulls().head(limit).to_list()


def _most_played(catalog: Catalog, level: str, limit: int) -> Indices:
    # One more than is asked for, as the unknown value may be among them.
    return best_of(np.bincount(catalog.attribute(level).codes, catalog.popularity + 1), limit + 1)


def _following(
    predictor: Predictor, level: str, code: int, banned: Mask | None, n: int
) -> list[dict[str, Any]]:
    catalog = predictor.catalog
    rows = following_values(predictor, level, code, n).rename({level: "name"})
    if banned is not None:
        playable = np.unique(catalog.attribute(level).codes[~banned])
        rows = rows.filter(pl.Series(np.isin(catalog.codes(level, rows["name"]), playable)))
    return rows.to_dicts()
