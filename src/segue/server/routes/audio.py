"""The sound of a track."""

from collections.abc import AsyncIterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

import httpx
from fastapi import APIRouter, Header, Response
from fastapi.concurrency import iterate_in_threadpool
from fastapi.responses import FileResponse, StreamingResponse

from segue.core.errors import ServiceError
from segue.server.access import CallerDep
from segue.server.schemas import Text
from segue.server.service import LibraryDep

router = APIRouter(prefix="/api/v1", tags=["catalog"])

PASSED_ON = ("content-type", "content-length", "content-range", "accept-ranges")
AUDIO = ("audio/", "application/ogg", "application/octet-stream", "video/")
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
    range: Annotated[str | None, Header()] = None,
) -> Response:
    """From the music folder, else a synced server, else a preview. `Range` allows seeking."""
    headers = {"Accept-Encoding": "identity"} | (
        {"Range": range} if range and range.isascii() else {}
    )
    with ExitStack() as opened:
        source = library.browse(caller.name).sound(track_id, headers, opened)
        if isinstance(source, Path):
            media_type = MEDIA_TYPES.get(source.suffix.lower(), "application/octet-stream")
            return FileResponse(source, media_type=media_type)
        passed = {name: source.headers[name] for name in PASSED_ON if name in source.headers}
        if source.status_code == 416:
            return Response(None, 416, {"content-range": passed.get("content-range", "")})
        if not (source.is_success and passed.get("content-type", "").startswith(AUDIO)):
            raise ServiceError("the server that holds this track sent no audio; sync it again")
        return StreamingResponse(_relay(source, opened.pop_all()), source.status_code, passed)


async def _relay(reply: httpx.Response, opened: ExitStack) -> AsyncIterator[bytes]:
    # A player that seeks or skips hangs up in mid-stream, and the source must then be let go.
    with opened, suppress(httpx.HTTPError):
        async for chunk in iterate_in_threadpool(reply.iter_raw()):
            yield chunk
