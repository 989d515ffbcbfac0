"""The way to the real server and back.

It uses aiohttp, as httpx takes several times the CPU for each call that is only passed on.
"""

import asyncio
import re
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TypeAlias
from urllib.parse import urlsplit

import aiohttp
from starlette.types import Receive, Scope, Send
from yarl import URL

Headers: TypeAlias = list[tuple[str, str]]

CONNECT_SECONDS = 10
_HOP_BY_HOP = "connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect|host|date"
# A server may believe these of any call from Segue's address, in place of a login.
_CLAIMS = (
    ".*remote.?(?:user|name|email|groups)|x.(?:auth|webauth|authentik).*|forwarded"
    "|x.forwarded.(?:user|preferred.username|email|groups|for)|x.real.ip|true.client.ip"
)
_KEPT_FROM_SERVER = re.compile(f"{_HOP_BY_HOP}|{_CLAIMS}".encode())
_KEPT_FROM_CLIENT = re.compile(_HOP_BY_HOP.encode(), re.IGNORECASE)


class Upstream:
    def __init__(self, address: str) -> None:
        url = urlsplit(str(URL(address)))
        self._origin, self._base = f"{url.scheme}://{url.netloc}", url.path.rstrip("/")
        self._mark = "x-segue-" + secrets.token_hex(4)

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        # A stream holds its connection for as long as a track plays, and may rest during a pause.
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
        ) as self._session:
            yield

    def has_sent(self, scope: Scope) -> bool:
        """Whether a request has come round again, as when the proxy's own port was synced."""
        return (self._mark.encode(), b"1") in scope["headers"]

    def within(self, path: str) -> str:
        """A path without the server's base, which its own pages put in their links."""
        return path[len(self._base) :] if f"{path}/".startswith(f"{self._base}/") else path

    def headers(self, scope: Scope) -> Headers:
        """The client's, and those that tell the server where it came from and what it called."""
        given = dict(scope["headers"])
        headers = [
            (name.decode("latin-1"), value.decode(errors="replace"))
            for name, value in scope["headers"]
            if not _KEPT_FROM_SERVER.fullmatch(name)
        ]
        headers.append((self._mark, "1"))
        if scope.get("client"):
            headers.append(("x-forwarded-for", scope["client"][0]))
        if b"x-forwarded-host" not in given and b"host" in given:
            headers.append(("x-forwarded-host", given[b"host"].decode("latin-1")))
        if b"x-forwarded-proto" not in given:
            headers.append(("x-forwarded-proto", scope["scheme"]))
        return headers

    async def request(
        self, method: str, target: str, headers: Headers, body: bytes | AsyncIterator[bytes] | None
    ) -> aiohttp.ClientResponse:
        """`target` is a path, from its first slash, and a query. It goes as it is written."""
        url = URL(self._origin + self._base + target, encoded=True)
        return await self._session.request(
            method, url, headers=headers, data=body, allow_redirects=False
        )

    async def forward(
        self, scope: Scope, body: bytes | AsyncIterator[bytes] | None, plain: bool = False
    ) -> aiohttp.ClientResponse:
        """The server's reply to the client's own request; if `plain`, not compressed."""
        target = self.within(scope["raw_path"].decode("latin-1"))
        if query := scope["query_string"]:
            target += "?" + query.decode("latin-1")
        headers = self.headers(scope)
        if plain:
            headers = [header for header in headers if header[0] != "accept-encoding"]
        return await self.request(scope["method"], target, headers, body)

    async def relay(
        self, reply: aiohttp.ClientResponse, receive: Receive, send: Send, read: bytes = b""
    ) -> None:
        """Send a reply on as fast as the client takes it, after the part that has been `read`."""
        headers = [
            (name.lower(), self._local(value) if name.lower() == b"location" else value)
            for name, value in reply.raw_headers
            if not _KEPT_FROM_CLIENT.fullmatch(name)
        ]
        async with reply:
            await send({"type": "http.response.start", "status": reply.status, "headers": headers})
            if reply.content.is_eof():
                await send(
                    {"type": "http.response.body", "body": read + reply.content.read_nowait()}
                )
                return
            watch = asyncio.create_task(_close_on_leaving(reply, receive))
            try:
                async for chunk in reply.content.iter_any():
                    await send({"type": "http.response.body", "body": chunk, "more_body": True})
                await send({"type": "http.response.body"})
            except aiohttp.ClientError:
                pass  # The reply stays unfinished, so the client does not take a part for all.
            finally:
                watch.cancel()

    def _local(self, location: bytes) -> bytes:
        """A redirect within the server must not lead round the proxy."""
        origin = self._origin.encode()
        return location.removeprefix(origin) if location.startswith(origin + b"/") else location


async def _close_on_leaving(reply: aiohttp.ClientResponse, receive: Receive) -> None:
    """A player that seeks or skips hangs up, and the server should then stop sending."""
    while (await receive())["type"] != "http.disconnect":
        pass
    reply.close()
