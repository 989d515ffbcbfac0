"""The calls of the Subsonic API that Segue makes."""

import hashlib
from collections.abc import Mapping
from functools import cached_property
from secrets import token_hex
from typing import Any

import httpx

from segue.core.errors import ServiceError
from segue.core.http import Client, Json, RefusedError

PAGE = 500
NOT_FOUND = 70
_NO_SUCH_LOGIN = (10, 41, 42)
"""A server that knows no tokens or no keys misses a parameter (10), or else says so."""
_PROTOCOL = {"v": "1.16.1", "c": "Segue", "f": "json"}


class Subsonic(Client):
    """One account on one server, entered by its password or an API key."""

    def __init__(
        self, address: str, user: str, password: str | None = None, api_key: str | None = None
    ) -> None:
        self.user, self._password, self._api_key = user, password or "", api_key
        hidden = (self._password.encode().hex(), password, api_key)
        super().__init__("Subsonic", address, secrets=hidden)

    def check(self, document: Json) -> None:
        reply = document.get("subsonic-response")
        if not isinstance(reply, dict):
            raise ServiceError(f"{self.address} does not answer as a Subsonic server does")
        if reply.get("status") != "ok":
            error = reply.get("error") or {}
            code = error.get("code")
            raise RefusedError(f"{error.get('message') or 'refused'} (code {code})", code)

    def call(self, method: str, **query: Any) -> Json:
        reply: Json = self.get(f"rest/{method}.view", **self._login, **query)["subsonic-response"]
        return reply

    def change(self, method: str, *, repeatable: bool = True, **form: Any) -> Json:
        """Like `call`, by POST, which has room for a long list of songs."""
        document = self.post(f"rest/{method}.view", self._login | form, repeatable=repeatable)
        reply: Json = document["subsonic-response"]
        return reply

    def songs(self, offset: int, count: int = PAGE) -> list[Json]:
        """A page of the whole library. Only an empty page is the end."""
        found = self.call(
            "search3", query="", songOffset=offset, songCount=count, artistCount=0, albumCount=0
        )
        return listed(found.get("searchResult3"), "song")

    def owns(self, playlist: Json) -> bool:
        return str(playlist.get("owner", self.user)).lower() == self.user.lower()

    def albums(self, kind: str) -> dict[str, Json]:
        """Those of one of the server's lists, by id."""
        albums: dict[str, Json] = {}
        while True:
            count = len(albums)
            found = self.call("getAlbumList2", type=kind, size=PAGE, offset=count)
            albums |= {album["id"]: album for album in listed(found.get("albumList2"), "album")}
            if len(albums) == count:
                return albums

    def playlists(self) -> list[Json]:
        return listed(self.call("getPlaylists").get("playlists"), "playlist")

    def media(self, method: str, headers: Mapping[str, str], **query: Any) -> httpx.Response:
        """Audio or a picture, unread. A refusal comes as a document, whatever the status."""
        address = httpx.URL(f"{self.address}/rest/{method}.view", params=self._login | query)
        return self.stream(address, headers)

    @cached_property
    def _login(self) -> Json:
        """The safest login that the server takes. Few take a key, so a password stands in."""
        if self._api_key:
            try:
                return self._key_login()
            except RefusedError as refusal:
                if not self._password:
                    if refusal.code in _NO_SUCH_LOGIN:
                        hint = "this server takes no API key; set SEGUE_SUBSONIC_PASSWORD"
                        raise ServiceError(f"Subsonic: {hint}") from None
                    raise
        return self._password_login()

    def _key_login(self) -> Json:
        login = _PROTOCOL | {"apiKey": self._api_key}
        holder = self.get("rest/tokenInfo.view", **login)["subsonic-response"]
        if holder.get("tokenInfo", {}).get("username", "").lower() != self.user.lower():
            raise RefusedError(f"Subsonic: the API key is not that of {self.user}", None)
        return login

    def _password_login(self) -> Json:
        salt = token_hex(8)
        login = _PROTOCOL | {"u": self.user, "s": salt, "t": self.hide(token(self._password, salt))}
        try:
            self.get("rest/ping.view", **login)
        except RefusedError as refusal:
            if refusal.code not in _NO_SUCH_LOGIN:
                raise
            return _PROTOCOL | {"u": self.user, "p": f"enc:{self._password.encode().hex()}"}
        return login


def token(password: str, salt: str) -> str:
    return hashlib.md5((password + salt).encode(), usedforsecurity=False).hexdigest()


def listed(parent: Json | None, name: str) -> list[Json]:
    """Servers omit an empty list, and old ones give a list of one as its item."""
    items = (parent or {}).get(name) or []
    return items if isinstance(items, list) else [items]
