"""The proxy's application. Whatever goes wrong in Segue's part, the server's answer goes out."""

import asyncio
import re
import traceback
from collections import defaultdict
from collections.abc import AsyncIterator, Coroutine
from typing import Any, TypeVar

import aiohttp
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from segue.core.errors import NotFoundError, SegueError
from segue.library.subsonic_listeners import SubsonicListeners
from segue.server.errors import log
from segue.server.proxy import lessons
from segue.server.proxy.answers import ANSWERS, Answer, extensions
from segue.server.proxy.call import Call
from segue.server.proxy.documents import is_success, written
from segue.server.proxy.lessons import LESSONS
from segue.server.proxy.upstream import Upstream

T = TypeVar("T")

ANSWER_SECONDS = 20
LESSON_SECONDS = 3
"""How long a client waits for Segue to learn from a call. The learning goes on without it."""
LARGEST_FORM = 10 * 2**20
EXTENSIONS = "getopensubsonicextensions"
_CALL = re.compile(rf"/rest/({'|'.join([*ANSWERS, *LESSONS, EXTENSIONS])})(?:\.view)?", re.I)
_CALLBACK = re.compile(r"[\w$.]+", re.ASCII)


class Proxy:
    """Takes the requests that come to `port`, and leaves all others to `beside`."""

    def __init__(self, listeners: SubsonicListeners, port: int, beside: ASGIApp) -> None:
        self._listeners, self._port, self._beside = listeners, port, beside
        self._upstream = Upstream(listeners.address())
        self._running: set[asyncio.Task[Any]] = set()
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            async with self._upstream.connected():
                return await self._beside(scope, receive, send)
        if scope["server"][1] != self._port:
            return await self._beside(scope, receive, send)
        try:
            reply = self._refusal(scope) or await self._serve(scope, receive, send)
        except ClientDisconnect:
            return None
        except (aiohttp.ClientError, TimeoutError):
            # The error is not quoted, as it may hold the address and with it a login.
            reply = PlainTextResponse("The Subsonic server does not answer.", 502)
        return await reply(scope, receive, send) if reply else None

    def _refusal(self, scope: Scope) -> Response | None:
        path = scope["path"]
        if not scope["raw_path"].startswith(b"/") or ".." in re.split(r"[/\\;]", path):
            return PlainTextResponse("This path leads out of the Subsonic server.", 400)
        if self._upstream.has_sent(scope):
            return PlainTextResponse("Sync the Subsonic server's own address, not Segue's.", 508)
        return None

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> Response | None:
        """Relay the server's reply, or else return Segue's."""
        upstream, body = self._upstream, _body(scope, receive)
        named = _CALL.fullmatch(upstream.within(scope["path"]))
        if not (named and scope["method"] in ("GET", "POST") and _has_small_body(scope)):
            await upstream.relay(await upstream.forward(scope, body), receive, send)
            return None
        form = b"".join([chunk async for chunk in body]) if body else b""
        call = Call(upstream, scope, named[1].lower(), form)
        is_lesson = call.name in LESSONS
        if not is_lesson and (answer := await self._try(self._answer(call), ANSWER_SECONDS)):
            return answer
        reply = await upstream.forward(scope, form or None, plain=is_lesson)
        read = await reply.content.read() if is_lesson else b""
        if is_lesson and is_success(read):
            await self._try(self._learn(call), LESSON_SECONDS)
        await upstream.relay(reply, receive, send, read)
        return None

    async def _answer(self, call: Call) -> Response | None:
        format, callback = call.get("f"), call.get("callback")
        if format == "jsonp" and not _CALLBACK.fullmatch(callback):
            return None
        if call.name == EXTENSIONS:
            content = await extensions(call)
        elif who := await self._listener(call):
            content = await ANSWERS[call.name](Answer(self._listeners, call, who))
        else:
            return None
        body, media_type = written(call.envelope | content, format, callback)
        return Response(
            body, headers=call.sharing | {"cache-control": "no-store"}, media_type=media_type
        )

    async def _learn(self, call: Call) -> None:
        # A start and a stop may be sent at one moment, and must be taken in their order.
        async with self._turns[call.get("u").lower()]:
            if who := await self._listener(call):
                await LESSONS[call.name](self._listeners, call, who)

    async def _listener(self, call: Call) -> str | None:
        if (account := await call.account()) is None:
            return None
        who, is_new = await asyncio.to_thread(self._listeners.admit, *account)
        if is_new:
            log(f"Added the listener {who}.")
            await lessons.stars(self._listeners, call, who)
        return who

    async def _try(self, work: Coroutine[Any, Any, T], seconds: float) -> T | None:
        """None if it fails or takes longer. Then it runs on, as the next call may gain by that."""
        task = asyncio.create_task(_logged(work))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        await asyncio.wait([task], timeout=seconds)
        return task.result() if task.done() else None


async def _logged(work: Coroutine[Any, Any, T]) -> T | None:
    try:
        return await work
    except (NotFoundError, aiohttp.ClientError):
        pass  # The server's own answer, or its absence, tells the client.
    except SegueError as error:
        log(f"error: the Subsonic proxy: {error}")
    except Exception:
        log(traceback.format_exc())
    return None


def _body(scope: Scope, receive: Receive) -> AsyncIterator[bytes] | None:
    headers = dict(scope["headers"])
    has_body = b"transfer-encoding" in headers or headers.get(b"content-length", b"0") != b"0"
    return Request(scope, receive).stream() if has_body else None


def _has_small_body(scope: Scope) -> bool:
    headers = dict(scope["headers"])
    length = int(headers.get(b"content-length", 0))
    return b"transfer-encoding" not in headers and length <= LARGEST_FORM
