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


def addresses(store: Store) -> dict[str, str]:
    """Deezer's, for each listener who has chosen previews."""
    syncs = Syncs(store).remembered("deezer")
    return {s.listener: s.settings["url"] for s in syncs if s.listener and s.settings["previews"]}


def preview(
    api: str,
    deezer_id: str | None,
    artist: str | None,
    title: str | None,
    headers: dict[str, str],
    opened: ExitStack,
) -> Response:
    there = _link(api, deezer_id, artist or "", title or "")
    return opened.enter_context(Client("Deezer", there)).stream(there, headers)


def _link(api: str, deezer_id: str | None, artist: str, title: str) -> str:
    """A signed address. It lasts only minutes, so it is never stored."""
    with Deezer(api) as deezer:
        preview = _by_id(deezer, deezer_id) or _by_name(deezer, artist, title)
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


def _by_name(deezer: Deezer, artist: str, title: str) -> str | None:
    """Free text finds tracks that a search by fields misses, but may bury them under covers."""
    names = [name.replace('"', " ") for name in (artist, title)]
    for query in (" ".join(names), 'artist:"{}" track:"{}"'.format(*names)):
        found = deezer.get("search/track", q=query).get("data") or []
        if preview := _of_recording(found, artist, title):
            return preview
    return None


def _of_recording(found: list[Json], artist: str, title: str) -> str | None:
    """Only the same recording will do: a search also finds covers and live takes."""
    wanted = pl.select(recording_key(pl.lit(artist), pl.lit(title))).item()
    same = flatten(found, ["artist.name", "title", "preview"]).filter(
        recording_key(pl.col("artist.name"), pl.col("title")) == pl.lit(wanted),
        pl.col("preview") != "",
    )
    return next(iter(same["preview"]), None)
