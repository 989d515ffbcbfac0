"""One call of a client, and the further calls that Segue makes with its login."""

import asyncio
import json
from base64 import b64decode
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlencode

from aiohttp import ClientResponse
from starlette.types import Scope

from segue.connectors.subsonic.client import listed
from segue.core.http import Json
from segue.server.proxy.documents import ROOT
from segue.server.proxy.upstream import Upstream

AT_ONCE = 8
PAGE = 500
BAD_LOGIN = range(40, 45)
_PROOFS = ("p", "t", "s", "jwt")
_PASSED_ON = ("user-agent", "origin", "x-forwarded-", "x-segue-")
_ENVELOPE = ("status", "version", "type", "serverVersion", "openSubsonic")


class Account(NamedTuple):
    name: str
    """As the server spells it."""
    typed: str


class Call:
    """A login lives no longer than its call."""

    def __init__(self, upstream: Upstream, scope: Scope, name: str, form: bytes) -> None:
        self.name, self._is_form = name, bool(form)
        parameters = b"&".join([form, scope["query_string"]]).decode(errors="replace")
        self._values = parse_qs(parameters)
        self._upstream, headers = upstream, upstream.headers(scope)
        # Nothing but the login may tell the server who calls, or the two could differ.
        self._headers = [header for header in headers if header[0].startswith(_PASSED_ON)]
        self._headers += _player_cookies(dict(headers).get("cookie", ""))
        self._login = self._sole_login(dict(headers).get("authorization", ""))
        self._turns = asyncio.Semaphore(AT_ONCE)
        self.envelope: Json = {}
        """What the server says of itself in each reply."""
        self.sharing: dict[str, str] = {}
        """Its headers that let a client in a browser read a reply."""

    def get(self, name: str, default: str = "") -> str:
        return self._values.get(name, [default])[0]

    def all(self, name: str) -> list[str]:
        return self._values.get(name, [])

    async def account(self) -> Account | None:
        """Who calls, if the server accepts the login."""
        if "apiKey" in self._login:
            name = (await self.ask("tokenInfo")).get("tokenInfo", {}).get("username")
            return Account(name, name) if name else None
        if not (typed := self._login.get("u")):
            return None
        reply = await self._exchange("getUser", {"username": typed})
        if reply.get("status") == "ok":
            return Account(reply.get("user", {}).get("username") or typed, typed)
        # Some servers show a user only to an administrator.
        if reply.get("error", {}).get("code") not in BAD_LOGIN and await self.ask("ping"):
            return Account(typed, typed)
        return None

    async def ask(self, method: str, **query: Any) -> Json:
        """The server's reply to the same caller; empty if it refuses."""
        reply = await self._exchange(method, query)
        return reply if reply.get("status") == "ok" else {}

    async def songs(self, ids: list[str]) -> list[Json]:
        """Those that the caller is shown, with their own stars and their player's formats."""
        replies = await asyncio.gather(*(self.ask("getSong", id=id) for id in ids))
        return [song for reply in replies for song in listed(reply, "song")]

    async def every_song(self) -> set[str]:
        ids: set[str] = set()
        while True:
            known = len(ids)
            counts = {"songCount": PAGE, "artistCount": 0, "albumCount": 0}
            found = await self.ask("search3", query="", songOffset=known, **counts)
            ids.update(str(song["id"]) for song in listed(found.get("searchResult3"), "song"))
            if len(ids) == known:
                return ids

    async def _exchange(self, method: str, query: Json) -> Json:
        protocol = {"v": self.get("v"), "c": self.get("c"), "f": "json"}
        target, values = f"/rest/{method}.view", urlencode(self._login | protocol | query)
        async with self._turns, await self._send(target, values) as response:
            body = await response.read()
        try:
            reply: Json = json.loads(body)[ROOT]
        except (ValueError, LookupError, TypeError):
            return {}
        if reply.get("status") == "ok":
            self.envelope = {name: reply[name] for name in _ENVELOPE if name in reply}
            self.sharing = {
                name: value
                for name, value in response.headers.items()
                if name.lower().startswith(("access-control-", "vary"))
            }
        return reply

    async def _send(self, path: str, values: str) -> ClientResponse:
        """As the client did: not every server takes a form, and a query may end up in its log."""
        if not self._is_form:
            return await self._upstream.request("GET", f"{path}?{values}", self._headers, None)
        headers = [*self._headers, ("content-type", "application/x-www-form-urlencoded")]
        return await self._upstream.request("POST", path, headers, values.encode())

    def _sole_login(self, authorization: str) -> dict[str, str]:
        """Nothing if there are several, as it is the server's secret which of them it goes by."""
        logins = [{"apiKey": key} for key in set(self.all("apiKey"))]
        proofs = {name: self.get(name) for name in _PROOFS if self.get(name)}
        logins += [{"u": user} | proofs for user in set(self.all("u"))]
        scheme, _, encoded = authorization.partition(" ")
        if not logins and scheme.lower() == "basic":
            with suppress(ValueError):
                user, _, password = b64decode(encoded).partition(b":")
                return {"u": user.decode(), "p": f"enc:{password.hex()}"}
        return logins[0] if len(logins) == 1 else {}


def _player_cookies(cookies: str) -> list[tuple[str, str]]:
    """Navidrome knows a player, and so its transcoding, by a cookie."""
    kept = [c.strip() for c in cookies.split(";") if c.strip().startswith("nd-player-")]
    return [("cookie", "; ".join(kept))] if kept else []
