"""A synced song's audio and picture."""

import json
import re
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import NamedTuple

import httpx

from segue.connectors.subsonic.accounts import Accounts
from segue.connectors.subsonic.client import NOT_FOUND
from segue.core.errors import ServiceError
from segue.core.http import RefusedError
from segue.storage.store import Store

COVER_PIXELS = 600
SYNC_AWAITED_SECONDS = 10
_AUDIO = ("audio/", "application/ogg", "application/octet-stream", "video/")
_FOREIGN = re.compile(r"wma|asf|aif|ape|monkey|wavpack|x-wv|musepack|ds[dfs]|dff|speex|alac")
_MP4 = re.compile(r"mp4|m4a")
_MOST_LOSSY_BITS = 400_000
"""For a second. ALAC has the media type of AAC, and only its size gives it away."""


class Song(NamedTuple):
    """A track, as one listener asks for it. Its id on the server may change."""

    listener: str
    track_id: str


def stream(store: Store, song: Song, headers: dict[str, str], opened: ExitStack) -> httpx.Response:
    """By the listener's own login. A server that has renumbered its songs is synced again."""
    accounts = Accounts(store)

    def ask() -> httpx.Response:
        account, id = accounts.holder(song.listener, store.resolve([song.track_id])[0])
        server = opened.enter_context(accounts.connect(account))
        return opened.enter_context(closing(server.media("stream", headers, id=id)))

    if _is_unknown(reply := ask()):
        accounts.mend(wait=SYNC_AWAITED_SECONDS)
        return ask()
    return reply


def _is_unknown(reply: httpx.Response) -> bool:
    with suppress(httpx.HTTPError, ValueError, LookupError, TypeError):
        if "json" in reply.headers.get("content-type", ""):
            return bool(json.loads(reply.read())["subsonic-response"]["error"]["code"] == NOT_FOUND)
    return False


def check_is_audio(reply: httpx.Response) -> None:
    if not (reply.is_success and reply.headers.get("content-type", "").startswith(_AUDIO)):
        raise ServiceError("the server that holds this track sent no audio; sync it again")


def seems_foreign(reply: httpx.Response, seconds: float | None) -> bool:
    """Whether a stream seems to have a format that browsers lack."""
    kind = reply.headers.get("content-type", "").lower()
    whole = reply.headers.get("content-range", "").rpartition("/")[2]
    size = whole or reply.headers.get("content-length", "")
    if _MP4.search(kind) and seconds and size.isdecimal():
        return 8 * int(size) / seconds > _MOST_LOSSY_BITS
    return _FOREIGN.search(kind) is not None


def download(store: Store, song: Song, folder: Path) -> Path:
    path = folder / "song"
    with ExitStack() as opened, path.open("wb") as file:
        reply = stream(store, song, {}, opened)
        check_is_audio(reply)
        try:
            file.writelines(reply.iter_bytes())
        except httpx.HTTPError:
            raise ServiceError("the server that holds this track broke off") from None
    return path


def cover_art(store: Store, track_id: str, most_bytes: int) -> bytes:
    """What the server sends for the song's picture; nothing if it has none, or too large a one."""
    accounts = Accounts(store)
    account, song = accounts.holder(None, track_id)
    with accounts.connect(account) as server, suppress(RefusedError, httpx.HTTPError):
        if art := server.call("getSong", id=song).get("song", {}).get("coverArt"):
            with closing(server.media("getCoverArt", {}, id=art, size=COVER_PIXELS)) as reply:
                content = next(reply.iter_bytes(most_bytes + 1), b"")
                return content if len(content) <= most_bytes else b""
    return b""
