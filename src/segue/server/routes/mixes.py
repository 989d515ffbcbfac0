"""Mixes: named playlists that the server renews."""

from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException
from pydantic import Field

from segue.library.library import Library
from segue.library.mixes import LONGEST_NAME, Mix
from segue.server import limits
from segue.server.access import Caller, CallerDep
from segue.server.routes.playlists import Recipe
from segue.server.schemas import Choice, Reply, Settings, Text
from segue.server.service import LibraryDep, shown

router = APIRouter(prefix="/api/v1/mixes", tags=["mixes"])

Place = Literal["subsonic", "mpd", "player"]


class NewMix(Recipe):
    name: Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]
    on: Place | None = None
    """By default, the first of the caller's `places`."""
    file: Text | None = None
    """A playlist file on the server, in place of `on`. Only the owner may name one."""
    prefixes: Annotated[dict[Text, str], Field(max_length=limits.NAMES)] | None = None
    """What the player of that file calls each folder."""
    every: float = 24
    """The hours from one renewal to the next."""
    each_taste: bool = False
    """Make "NAME 1", "NAME 2" and so on, one for each of the caller's tastes."""
    replace: bool = False
    """Take the place of a mix of this name."""


class MixHeading(Reply):
    id: str
    name: str
    on: Place | Literal["file"]
    file: str | None
    every: float
    length: int
    artists: list[str]
    """The first few that it holds now."""
    refreshed: datetime
    trouble: str | None
    """Why the last attempt to renew it failed, if it did."""


class MixHeadings(Reply):
    mixes: list[MixHeading]
    places: list[Place]
    """Where the caller's mixes can go, best first."""


class WholeMix(MixHeading):
    settings: Settings
    tracks: list[Choice]


@router.post("", response_model=MixHeadings)
def add_mix(new: NewMix, caller: CallerDep, library: LibraryDep) -> Any:
    """Make it now and keep it fresh. The reply lists the mixes that were added."""
    if new.file is not None and not caller.is_owner:
        raise HTTPException(403, "only the owner may write a mix to a file")
    how = new.given(caller) | new.model_dump(exclude={"each_taste"}, exclude_unset=True)
    how["own_account"] = not caller.is_owner
    del how["name"]
    if new.each_taste:
        added = library.mixes.add_for_tastes(new.name, caller.name, **how)
    else:
        added = [library.mixes.add(new.name, caller.name, **how)]
    return _headings(library, caller, added)


@router.get("", response_model=MixHeadings)
def list_mixes(caller: CallerDep, library: LibraryDep) -> Any:
    """The caller's. The owner also has those of no listener."""
    mixes = [mix for listener in _keepers(caller) for mix in library.mixes.of(listener)]
    return _headings(library, caller, mixes)


@router.get("/{id}", response_model=WholeMix)
def show_mix(id: str, caller: CallerDep, library: LibraryDep) -> Any:
    return _whole(library, caller, library.mixes.with_id(id, _keepers(caller)))


@router.post("/{id}/refresh", response_model=WholeMix)
def refresh_mix(id: str, caller: CallerDep, library: LibraryDep) -> Any:
    """Fill it with different music now."""
    return _whole(library, caller, library.mixes.renew(library.mixes.with_id(id, _keepers(caller))))


@router.delete("/{id}", status_code=204)
def remove_mix(id: str, caller: CallerDep, library: LibraryDep, delete: bool = False) -> None:
    """Stop renewing it. With `delete`, its file or playlist goes too."""
    library.mixes.remove(library.mixes.with_id(id, _keepers(caller)), delete)


def _keepers(caller: Caller) -> list[str | None]:
    return [caller.name, None] if caller.is_owner else [caller.name]


def _headings(library: Library, caller: Caller, mixes: list[Mix]) -> dict[str, Any]:
    places = library.mixes.places(caller.name, own_account=not caller.is_owner)
    return {"mixes": list(map(_heading, mixes)), "places": list(places)}


def _heading(mix: Mix) -> dict[str, Any]:
    artists = dict.fromkeys(names.artist for names, _ in mix.picks if names.artist)
    return vars(mix.recipe) | vars(mix) | {"length": len(mix.picks), "artists": list(artists)[:4]}


def _whole(library: Library, caller: Caller, mix: Mix) -> dict[str, Any]:
    tracks = [shown(library, caller.name, names) | {"reason": why} for names, why in mix.picks]
    return _heading(mix) | {"settings": Settings.of(mix.recipe.plan), "tracks": tracks}
