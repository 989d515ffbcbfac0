"""`segue sync deezer`."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from itertools import islice

import polars as pl

from segue.catalog.identity import artist_key
from segue.catalog.owned import owned_artists, owned_tracks
from segue.connectors.deezer.client import BAD_TOKEN, FORBIDDEN, NOT_FOUND, Deezer
from segue.connectors.playlists import sync_playlists
from segue.connectors.run import Run
from segue.core import progress
from segue.core.errors import InputError, ServiceError
from segue.core.http import Json, RefusedError
from segue.core.wording import counted
from segue.corpus.curation import Limits
from segue.formats.read import read_document
from segue.formats.reading import Reading
from segue.storage.sync_state import everyones

_FAVOURITES = {
    "tracks": "Deezer favourites",
    "albums": "Deezer albums",
    "artists": "Deezer artists",
}


@dataclass(frozen=True)
class Settings:
    url: str = "https://api.deezer.com"
    user: int | None = None
    artists: Sequence[str] = ()
    top: int = 30
    per_artist: int = 20
    limits: dict[str, int] = field(default_factory=dict)
    previews: bool = False


def sync(run: Run, settings: Settings) -> None:
    if settings.user:
        run.needs_listener("--user")
    if settings.previews:
        run.needs_listener("--previews")
    with Deezer(settings.url, run.secret("TOKEN") if run.listener else None) as deezer:
        try:
            account = _account(run, deezer, settings.user)
        except RefusedError as refusal:
            if refusal.code not in (BAD_TOKEN, FORBIDDEN):
                raise
            run.trouble = ServiceError(f"{refusal}; renew or unset SEGUE_DEEZER_TOKEN")
            account = None
        if account or settings.user:
            _read_account(run, deezer, str(account or settings.user))
        artists = _artists(run, settings)
        if not artists and not run.trouble:
            raise InputError(
                "there are no artists to look for; give --artist, or import music or a history"
            )
        _read_playlists(run, deezer, artists, settings)


def _artists(run: Run, settings: Settings) -> list[str]:
    """Those that were named or listened to; failing any, those with the most owned tracks."""
    bans = run.store.bans
    top = bans.top_unbanned(run.listener, settings.top) if run.listener else []
    if chosen := list(dict.fromkeys([*settings.artists, *top])):
        return chosen
    owned = owned_artists(owned_tracks(run.store.snapshot()["tracks"]))["artist"].to_list()
    chosen = (bans.unbanned(run.listener, owned) if run.listener else owned)[: settings.top]
    if chosen:
        run.announce(
            f"This sends the names of the {counted(len(chosen), 'artist')} that you own most of "
            f"to Deezer at {settings.url}."
        )
    return chosen


def _account(run: Run, deezer: Deezer, user: int | None) -> str | None:
    """ "me" if there is a token and it is this listener's. One token may be set for all of them."""
    if not deezer.token:
        return None
    holder = int(deezer.get("user/me", access_token=deezer.token)["id"])
    mine = user or run.state.get("account")
    others = [
        found for _, who, found in everyones(run.store.database, "account") if who != run.listener
    ]
    if holder != mine and (mine or holder in others):
        progress.note(f"The Deezer token is not {run.listener}'s, so no history is read with it.")
        return None
    run.state.update({"account": holder})
    return "me"


def _read_account(run: Run, deezer: Deezer, account: str) -> None:
    lists, token = _FAVOURITES, None
    if account == "me":
        lists, token = _FAVOURITES | {"history": "Deezer history"}, deezer.token
    for name, format in lists.items():
        try:
            items = list(deezer.items(f"user/{account}/{name}", access_token=token))
        except RefusedError as refusal:
            run.trouble = ServiceError(f"{refusal}, on reading the account's {name}")
        else:
            run.add_events(read_document({"data": items}, f"deezer:{name}", format))


def _read_playlists(run: Run, deezer: Deezer, artists: list[str], settings: Settings) -> None:
    limits = Limits(**settings.limits)
    found: dict[str, Json] = {}
    with progress.task("Looking for playlists", len(artists)) as advance:
        for artist in artists:
            found |= {str(p["id"]): p for p in _playlists_of(deezer, artist, settings.per_artist)}
            advance(1)

    def fetch(id: str, source: str) -> Reading | None:
        try:
            # The tracks inside the playlist's own reply can be incomplete.
            tracks = list(deezer.items(f"playlist/{id}/tracks"))
        except RefusedError as refusal:
            if refusal.code in (NOT_FOUND, FORBIDDEN):
                return None
            raise
        playlist = {name: found[id].get(name) for name in ("title", "public")}
        playlist["creator"] = found[id].get("user")
        return read_document(playlist | {"tracks": {"data": tracks}}, source, "Deezer playlist")

    # What one set of limits rejected, another may keep.
    versions = {
        id: p.get("checksum") and f"{p['checksum']} {astuple(limits)}" for id, p in found.items()
    }
    run.tally["playlists found"] = len(found)
    sync_playlists(run, run.shared_state, versions, fetch, complete=False, curated=limits)


def _playlists_of(deezer: Deezer, name: str, most: int) -> list[Json]:
    """Those that feature the artist, and then those that have the name in their title."""
    playlists: list[Json] = []
    try:
        matches = deezer.get("search/artist", q=name).get("data") or []
        names = pl.Series("name", [name, *(match["name"] for match in matches)])
        wanted, *keys = names.to_frame().select(artist_key(pl.col("name")))["name"]
        if wanted in keys:
            playlists += islice(
                deezer.items(f"artist/{matches[keys.index(wanted)]['id']}/playlists"), most
            )
    except RefusedError as refusal:
        if refusal.code != NOT_FOUND:
            raise
    return [*playlists, *islice(deezer.items("search/playlist", q=name), most - len(playlists))]
