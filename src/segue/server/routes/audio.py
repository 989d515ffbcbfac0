"""The sound of a track."""

import os
from typing import Annotated

from fastapi import APIRouter, Header, Response
from fastapi.responses import FileResponse

from segue.core.errors import NotFoundError
from segue.server.schemas import Text
from segue.server.service import ServiceDep

router = APIRouter(prefix="/api/v1", tags=["catalog"])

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
    track_id: Text, service: ServiceDep, range: Annotated[str | None, Header()] = None
) -> Response:
    """From the music folder, else a synced server, else a preview. `Range` allows seeking."""
    shelf, (track_id,) = service.shelf, service.library.resolve([track_id])
    file = shelf.file(track_id)
    if file and file.is_file() and os.access(file, os.R_OK):
        media_type = MEDIA_TYPES.get(file.suffix.lower(), "application/octet-stream")
        return FileResponse(file, media_type=media_type)
    if shelf.remote.kind(track_id):
        return shelf.remote.response(track_id, range)
    raise NotFoundError(
        "the track's file is gone or unreadable" if file else "the track has no audio"
    )
