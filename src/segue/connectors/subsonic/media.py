"""A synced song's audio and picture."""

import re
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import httpx

from segue.connectors.subsonic.sync import last_account
from segue.core.errors import ServiceError
from segue.core.http import RefusedError
from segue.storage.store import Store

COVER_PIXELS = 600
_AUDIO = ("audio/", "application/ogg", "application/octet-stream", "video/")
_FOREIGN = re.compile(r"wma|asf|aif|ape|monkey|wavpack|x-wv|musepack|ds[dfs]|dff|speex|alac")
_MP4 = re.compile(r"mp4|m4a")
_MOST_LOSSY_BITS = 400_000
"""For a second. ALAC has the media type of AAC, and only its size gives it away."""


def stream(store: Store, song: str, headers: dict[str, str], opened: ExitStack) -> httpx.Response:
    server = opened.enter_context(last_account(store))
    return opened.enter_context(closing(server.media("stream", headers, id=song)))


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


def download(store: Store, song: str, folder: Path) -> Path:
    path = folder / "song"
    with ExitStack() as opened, path.open("wb") as file:
        reply = stream(store, song, {}, opened)
        check_is_audio(reply)
        try:
            file.writelines(reply.iter_bytes())
        except httpx.HTTPError:
            raise ServiceError("the server that holds this track broke off") from None
    return path


def cover_art(store: Store, song: str, most_bytes: int) -> bytes:
    """What the server sends for the song's picture; nothing if it has none, or too large a one."""
    with last_account(store) as server, suppress(RefusedError, httpx.HTTPError):
        if art := server.call("getSong", id=song).get("song", {}).get("coverArt"):
            with closing(server.media("getCoverArt", {}, id=art, size=COVER_PIXELS)) as reply:
                content = next(reply.iter_bytes(most_bytes + 1), b"")
                return content if len(content) <= most_bytes else b""
    return b""
