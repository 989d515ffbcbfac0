"""The sound of a track, and its picture."""

from collections.abc import AsyncIterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

import httpx
from fastapi import APIRouter, Header, Query, Response
from fastapi.concurrency import iterate_in_threadpool
from fastapi.responses import FileResponse, StreamingResponse

from segue.connectors.subsonic.media import check_is_audio
from segue.server.access import CallerDep
from segue.server.schemas import Text
from segue.server.service import LibraryDep

router = APIRouter(prefix="/api/v1", tags=["catalog"])

PASSED_ON = ("content-type", "content-length", "content-range", "accept-ranges")
COVER_KEPT = {"Cache-Control": "private, max-age=3600"}
# Python's own table depends on the system, and lacks most of these.
MEDIA_TYPES = {
    ".mp3": "audio/mpeg",
    ".flac": "audio/flac",
    ".wav": "audio/wav",
    ".aac": "audio/aac",
    **dict.fromkeys((".ogg", ".oga", ".opus"), "audio/ogg"),
    **dict.fromkeys((".m4a", ".m4b", ".mp4"), "audio/mp4"),
    **dict.fromkeys((".aif", ".aiff"), "audio/aiff"),
}


@router.get("/audio", response_class=Response, responses={200: {"content": {"audio/*": {}}}})
def play_audio(
    track_id: Text,
    caller: CallerDep,
    library: LibraryDep,
    convert: Annotated[
        bool | None, Query(description="Whether to send FLAC. By default, for what browsers lack.")
    ] = None,
    range: Annotated[str | None, Header()] = None,
    user_agent: Annotated[str, Header(include_in_schema=False)] = "",
) -> Response:
    """From the music folder, else a synced server, else a preview. `Range` allows seeking."""
    headers = {"Accept-Encoding": "identity"} | (
        {"Range": range} if range and range.isascii() else {}
    )
    if convert is None and not (
        library.audio.can_convert or "Chrome/" in user_agent or "Firefox/" in user_agent
    ):
        convert = False  # Safari plays ALAC, and other programs play nearly anything.
    with ExitStack() as opened:
        source = library.browse(caller.name).sound(track_id, headers, opened, convert)
        if isinstance(source, Path):
            media_type = MEDIA_TYPES.get(source.suffix.lower(), "application/octet-stream")
            return FileResponse(source, media_type=media_type)
        passed = {name: source.headers[name] for name in PASSED_ON if name in source.headers}
        if source.status_code == 416:
            return Response(None, 416, {"content-range": passed.get("content-range", "")})
        check_is_audio(source)
        return StreamingResponse(_relay(source, opened.pop_all()), source.status_code, passed)


@router.get(
    "/cover/{track_id:path}", response_class=Response, responses={200: {"content": {"image/*": {}}}}
)
def show_cover(track_id: Text, caller: CallerDep, library: LibraryDep) -> Response:
    """The album's picture, from the track's file, its folder or a synced server; else 404."""
    content, media_type = library.browse(caller.name).cover(track_id)
    return Response(content, media_type=media_type, headers=COVER_KEPT)


async def _relay(reply: httpx.Response, opened: ExitStack) -> AsyncIterator[bytes]:
    # A player that seeks or skips hangs up in mid-stream, and the source must then be let go.
    with opened, suppress(httpx.HTTPError):
        async for chunk in iterate_in_threadpool(reply.iter_raw()):
            yield chunk
