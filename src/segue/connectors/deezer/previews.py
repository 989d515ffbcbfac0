"""Half a minute of a track, for one that the user does not own."""

from contextlib import ExitStack

import polars as pl
from httpx import Response

from segue.catalog.identity import recording_key
from segue.connectors.deezer.client import NOT_FOUND, Deezer
from segue.connectors.syncs import Syncs
from segue.core.errors import NotFoundError, ServiceError
from segue.core.http import Client, Json, RefusedError, parse_address
from segue.formats.parsing.records import flatten
from segue.storage.store import Store

_NETWORK = ".dzcdn.net"


def address(store: Store) -> str | None:
    """Deezer's, if it is synced and no sync turned previews off."""
    settings = [sync.settings for sync in Syncs(store).remembered("deezer")]
    return settings[-1]["url"] if settings and all(s["previews"] for s in settings) else None


def preview(store: Store, track_id: str, headers: dict[str, str], opened: ExitStack) -> Response:
    there = link(store, track_id, store.snapshot().ids_on("deezer").ids.get(track_id))
    return opened.enter_context(Client("Deezer", there)).stream(there, headers)


def link(store: Store, track_id: str, deezer_id: str | None) -> str:
    """A signed address. It lasts only minutes, so it is never stored."""
    api = address(store)
    track = store.catalog().tracks.filter(track_id=track_id)
    if api is None or track.is_empty():
        raise NotFoundError("this track has no audio")
    with Deezer(api) as deezer:
        preview = _by_id(deezer, deezer_id) or _by_name(deezer, track)
    if not preview:
        raise NotFoundError("Deezer has no preview of this track")
    there, home = parse_address(preview), parse_address(api)
    on_network = there.scheme == "https" and there.host.endswith(_NETWORK)
    if not (on_network or there.netloc == home.netloc):
        raise ServiceError("Deezer: the preview is not on its own servers")
    return preview


def _by_id(deezer: Deezer, id: str | None) -> str | None:
    if id is None or not id.isdecimal():
        return None
    try:
        return deezer.get(f"track/{id}").get("preview")
    except RefusedError as refusal:
        if refusal.code == NOT_FOUND:
            return None
        raise


def _by_name(deezer: Deezer, track: pl.DataFrame) -> str | None:
    """Only the same recording will do: a search also finds covers and live takes."""
    artist, title = (
        str(name or "").replace('"', " ") for name in track.select("artist", "title").row(0)
    )
    found: list[Json] = (
        deezer.get("search/track", q=f'artist:"{artist}" track:"{title}"').get("data") or []
    )
    wanted = track.select(recording_key(pl.col("artist"), pl.col("title"))).item()
    same = flatten(found, ["artist.name", "title", "preview"]).filter(
        recording_key(pl.col("artist.name"), pl.col("title")) == pl.lit(wanted),
        pl.col("preview") != "",
    )
    return next(iter(same["preview"]), None)
