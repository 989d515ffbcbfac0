"""What every request passes before its body is read: the host, the calling site, the token."""

from collections.abc import Callable, Collection
from ipaddress import ip_address

from starlette.requests import cookie_parser
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from segue.core.errors import StorageError
from segue.server.access import CHALLENGE, NO_TOKEN, Caller, cookie_name
from segue.server.errors import problem

_POLICY = (
    b"default-src 'self'; img-src 'self' data:; media-src 'self' blob:; "
    b"base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_ALWAYS = [
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
_FOR_API = [*_ALWAYS, (b"cache-control", b"no-store")]
_FOR_PAGE = [
    *_ALWAYS,
    (b"cache-control", b"no-cache"),
    (b"content-security-policy", _POLICY),
    (b"referrer-policy", b"no-referrer"),
]


class Gate:
    """`hosts` are the names that the server answers to besides addresses; None allows any."""

    def __init__(
        self, app: ASGIApp, identify: Callable[[str], Caller | None], hosts: Collection[str] | None
    ) -> None:
        self._app, self._identify, self._hosts = app, identify, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        is_api = scope["path"].startswith(("/api/", "/openapi.json"))

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = dict(message["headers"])
                usual = [pair for pair in (_FOR_API if is_api else _FOR_PAGE) if pair[0] not in own]
                message["headers"] = [*message["headers"], *usual]
            await send(message)

        try:
            refusal = self._refusal(scope, is_api)
        except StorageError as error:
            refusal = problem(507, str(error))
        return await (refusal or self._app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope, is_api: bool) -> Response | None:
        headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
        host = headers.get(b"host", "")
        if not self._answers_to(host):
            return problem(400, f"this server is not {host!r}; see `segue serve --allow-host`")
        token = _given_token(headers)
        # A scrobbler in a browser's extension is another site. It gives its token, as no page can.
        guarded = is_api or (scope["method"] not in ("GET", "HEAD") and token is None)
        if guarded and _from_elsewhere(headers, host):
            return problem(403, "another site may not call this server from a browser")
        if token is None:
            token = cookie_parser(headers.get(b"cookie", "")).get(cookie_name(host))
        scope["caller"] = self._identify(token) if token else None
        if is_api and scope["caller"] is None:
            return problem(401, NO_TOKEN, CHALLENGE)
        return None

    def _answers_to(self, host: str) -> bool:
        """Another site can point its own name at this machine, but cannot own an address."""
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if self._hosts is None or name.lower() in self._hosts:
            return True
        try:
            ip_address(name)
        except ValueError:
            return False
        return True


def _from_elsewhere(headers: dict[bytes, str], host: str) -> bool:
    """Browsers set both headers, and pages can forge neither. Another port is another site."""
    if site := headers.get(b"sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get(b"origin")
    return origin is not None and origin.partition("://")[2] != host


def _given_token(headers: dict[bytes, str]) -> str | None:
    scheme, _, token = headers.get(b"authorization", "").partition(" ")
    return token.strip() if scheme.lower() in ("bearer", "token") else None
