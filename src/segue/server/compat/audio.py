"""Audio from a Subsonic server, or a Deezer preview. It passes through, so logins stay here."""

import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, suppress

import httpx
from starlette.concurrency import iterate_in_threadpool
from starlette.responses import Response, StreamingResponse

from segue.connectors import syncs
from segue.connectors.deezer import previews
from segue.connectors.run import Run
from segue.connectors.subsonic import sync as subsonic
from segue.connectors.subsonic.client import Subsonic
from segue.core.errors import ServiceError
from segue.core.http import Client
from segue.library.library import Library

RECHECK_SECONDS = 5
_PASSED_ON = ("content-type", "content-length", "content-range", "accept-ranges")
_AUDIO = ("audio/", "application/ogg", "application/octet-stream", "video/")


class RemoteAudio:
    """As of one state of the library. Only a service that has been synced is ever called."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._songs = _ids(library, "subsonic")
        self._deezer_ids = _ids(library, "deezer")
        self._previews, self._previews_until = False, 0.0

    def kind(self, track_id: str) -> str | None:
        if track_id in self._songs:
            return "subsonic"
        # Turning previews on or off changes no track, so it brings no new state of the library.
        if time.monotonic() >= self._previews_until:
            self._previews = previews.address(self._library) is not None
            self._previews_until = time.monotonic() + RECHECK_SECONDS
        return "preview" if self._previews else None

    def response(self, track_id: str, range: str | None) -> Response:
        headers = {"Accept-Encoding": "identity"}
        if range and range.isascii():
            headers["Range"] = range
        with ExitStack() as opened:
            if track_id in self._songs:
                reply = opened.enter_context(self._server()).audio(self._songs[track_id], headers)
            else:
                link = previews.link(self._library, track_id, self._deezer_ids.get(track_id))
                reply = opened.enter_context(Client("Deezer", link)).stream(link, headers)
            opened.callback(reply.close)
            passed = {name: reply.headers[name] for name in _PASSED_ON if name in reply.headers}
            if reply.status_code == 416:
                return Response(None, 416, {"content-range": passed.get("content-range", "")})
            if not (reply.is_success and passed.get("content-type", "").startswith(_AUDIO)):
                raise ServiceError("the server that holds this track sent no audio; sync it again")
            return StreamingResponse(_relay(reply, opened.pop_all()), reply.status_code, passed)

    def _server(self) -> Subsonic:
        for job in reversed(syncs.remembered(self._library, "subsonic")):
            run = Run(self._library, job.service, job.listener)
            return subsonic.connect(run, subsonic.Settings(**job.settings))
        raise ServiceError("no account on the Subsonic server is remembered; sync it again")


def _ids(library: Library, service: str) -> dict[str, str]:
    return dict(library.external_ids(service).select("track_id", "external_id").iter_rows())


async def _relay(reply: httpx.Response, opened: ExitStack) -> AsyncIterator[bytes]:
    # A player that seeks or skips hangs up in mid-stream, and the source must then be let go.
    with opened, suppress(httpx.HTTPError):
        async for chunk in iterate_in_threadpool(reply.iter_raw()):
            yield chunk
