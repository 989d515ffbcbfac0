"""The one HTTP client: time-outs, bounded retries, rate limits, and errors without secrets."""

import json
import logging
import math
import threading
import time
from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import Any, Self, TypeAlias, TypeVar
from urllib.parse import quote_plus

import httpx

from segue.core.errors import InputError, ServiceError

Json: TypeAlias = dict[str, Any]
Result = TypeVar("Result")

ATTEMPTS = 5
FIRST_PAUSE = 0.5
"""Seconds before the second attempt. Each further pause is twice as long."""
LONGEST_PAUSE = 120.0
TIMEOUT = httpx.Timeout(30.0, connect=10.0)
LONGEST_REPLY = 600.0
"""Seconds for a whole body, which `TIMEOUT` alone would let trickle in for ever."""
LARGEST_REPLY = 256 * 2**20
MOST_REDIRECTS = 20


class BusyError(ServiceError):
    """The service turned the call away for now, without acting on it."""

    def __init__(self, message: str, pause: float | None = None) -> None:
        super().__init__(message)
        self.pause = pause


class RefusedError(ServiceError):
    """The service understood the call and said no. `code` is its own, or the HTTP status."""

    def __init__(self, message: str, code: int | None) -> None:
        super().__init__(message)
        self.code = code


class _BrokenError(ServiceError):
    """The call failed on the way, and the service may have acted on it."""


class Client:
    """Calls to one service, from any thread. Subclasses say what its errors look like."""

    def __init__(
        self,
        name: str,
        address: str,
        *,
        secrets: tuple[str | None, ...] = (),
        headers: Mapping[str, str] | None = None,
        per_second: float = math.inf,
        contact: str | None = None,
    ) -> None:
        self.name = name
        self.address = _public(parse_address(address)).rstrip("/")
        self._secrets: list[str] = []
        for secret in filter(None, secrets):
            self.hide(secret)
        self._interval = 1 / per_second
        self._free_at = 0.0
        self._turn = threading.Lock()
        if not all(value.isascii() and value.isprintable() for value in (headers or {}).values()):
            raise InputError(f"the token for {name} has a character that no token has")
        agent = f"Segue/{version('segue')}" + (f" ( {contact} )" if contact else "")
        self._http = httpx.Client(headers={"User-Agent": agent, **(headers or {})}, timeout=TIMEOUT)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def hide(self, secret: str) -> str:
        """Keep a secret out of this client's errors, and return it."""
        self._secrets += [secret, quote_plus(secret)]
        return secret

    def request(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        repeatable: bool = True,
        **parts: Any,
    ) -> Json:
        """The checked JSON of a reply. `parts` go to httpx, and a parameter of None is left out.

        A call that is not `repeatable` is sent again only if it had no effect.
        """
        given = {name: value for name, value in (query or {}).items() if value is not None}
        request = self._http.build_request(method, f"{self.address}/{path}", params=given, **parts)
        return self._attempt(request, lambda response: self._document(response, dict), repeatable)

    def get(self, path: str, **query: Any) -> Json:
        return self.request("GET", path, query)

    def post(self, path: str, form: Mapping[str, Any], *, repeatable: bool = True) -> Json:
        return self.request("POST", path, repeatable=repeatable, data=form)

    def look_up(self, path: str, records: list[Json]) -> list[Json]:
        """For a service that takes a JSON list by POST, answers with one, and changes nothing."""
        request = self._http.build_request("POST", f"{self.address}/{path}", json=records)
        found = self._attempt(request, lambda response: self._document(response, list))
        return [record for record in found if isinstance(record, dict)]

    def stream(self, address: str | httpx.URL, headers: Mapping[str, str]) -> httpx.Response:
        """A reply of any status, with its body unread. The caller closes it."""
        return self._attempt(self._http.build_request("GET", address, headers=headers), lambda r: r)

    def check(self, document: Json) -> None:
        """Raise `RefusedError` or `BusyError` if a reply's JSON is an error, as in an HTTP 200."""

    def _attempt(
        self,
        request: httpx.Request,
        read: Callable[[httpx.Response], Result],
        repeatable: bool = True,
    ) -> Result:
        attempt = 1
        while True:
            try:
                return self._exchange(request, read)
            except ServiceError as error:
                pause = getattr(error, "pause", None) or FIRST_PAUSE * 2 ** (attempt - 1)
                again = isinstance(error, (BusyError, _BrokenError) if repeatable else BusyError)
                if not again or attempt == ATTEMPTS or pause > LONGEST_PAUSE:
                    error.args = (self._safe(f"{self.name}: {error}"),)
                    # The errors of httpx hold the address, and with it any login.
                    raise error from None
                self._hold(pause)
                attempt += 1

    def _exchange(self, request: httpx.Request, read: Callable[[httpx.Response], Result]) -> Result:
        self._wait_for_turn()
        try:
            response = self._send(request)
            reset = _seconds(response.headers.get("X-RateLimit-Reset-In"))
            if reset and response.headers.get("X-RateLimit-Remaining") == "0":
                self._hold(min(reset, LONGEST_PAUSE))
            if response.status_code in (429, 503):
                response.close()
                pause = _seconds(response.headers.get("Retry-After")) or reset
                raise BusyError(f"it is busy ({_status(response)}); try again later", pause)
            return read(response)
        except (httpx.ConnectError, UnicodeError) as error:
            # A wrong address or a bad certificate is the usual cause, and waiting mends neither.
            raise ServiceError(f"cannot connect to {self.address}: {error}") from None
        except httpx.TransportError as error:
            raise _BrokenError(f"no whole reply: {error or type(error).__name__}") from None
        except httpx.HTTPError as error:
            raise ServiceError(f"unusable reply: {error}") from None

    def _send(self, request: httpx.Request) -> httpx.Response:
        """Follow redirects, but none that would change the call or misplace its login."""
        call = request.url.path.removeprefix(httpx.URL(self.address).path.rstrip("/"))
        for _ in range(MOST_REDIRECTS):
            response = self._http.send(request, stream=True)
            if (onward := response.next_request) is None:
                return response
            response.close()
            if not self._may_follow(request, onward):
                there = _public(onward.url)
                if there.endswith(call):
                    raise ServiceError(f"it has moved; use the address {there.removesuffix(call)}")
                raise ServiceError(f"it redirects to {there}; use the address of the server itself")
            request = onward
        raise ServiceError(f"{self.address} redirects without end")

    def _may_follow(self, request: httpx.Request, onward: httpx.Request) -> bool:
        # A form may hold a password, so like a token it goes to no other server.
        has_login = request.method != "GET" or "Authorization" in self._http.headers
        return onward.method == request.method and (
            not has_login or _same_server(request.url, onward.url)
        )

    def _document(self, response: httpx.Response, kind: type[Result]) -> Result:
        body = _body(response, LARGEST_REPLY)
        if response.status_code < 500:
            try:
                document = json.loads(body)
            except (ValueError, RecursionError):
                document = None
            if isinstance(document, dict):
                self.check(document)
            if isinstance(document, kind) and response.is_success:
                return document
        _check_status(response)
        raise ServiceError(f"the reply from {self.address} is not its JSON; check the address")

    def _wait_for_turn(self) -> None:
        with self._turn:
            now = time.monotonic()
            start = max(now, self._free_at)
            self._free_at = start + self._interval
        time.sleep(start - now)

    def _hold(self, seconds: float) -> None:
        with self._turn:
            self._free_at = max(self._free_at, time.monotonic() + seconds)

    def _safe(self, message: str) -> str:
        """One printable line without secrets, even if the service echoed them."""
        for secret in self._secrets:
            message = message.replace(secret, "***")
        return "".join(c if c.isprintable() else " " for c in message)[:500]


def download(address: str, limit: int) -> bytes:
    """The file at an http(s) address. One of more than `limit` bytes is refused."""

    def read(response: httpx.Response) -> bytes:
        _check_status(response)
        return _body(response, limit)

    with Client("cannot fetch it", address) as client:
        return client._attempt(client._http.build_request("GET", address), read)


def _body(response: httpx.Response, limit: int) -> bytes:
    too_large = ServiceError(f"the reply is larger than the limit of {limit:,} bytes")
    deadline = time.monotonic() + LONGEST_REPLY
    body = bytearray()
    try:
        if int(response.headers.get("Content-Length", 0)) > limit:
            raise too_large
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > limit:
                raise too_large
            if time.monotonic() > deadline:
                raise ServiceError(f"the reply took more than {LONGEST_REPLY:g} seconds")
    finally:
        response.close()
    return bytes(body)


def _check_status(response: httpx.Response) -> None:
    if not response.is_success:
        response.close()
        if response.is_server_error:
            raise _BrokenError(_status(response))
        raise RefusedError(_status(response), response.status_code)


def _status(response: httpx.Response) -> str:
    return f"HTTP {response.status_code} {response.reason_phrase}".strip()


def _seconds(header: str | None) -> float | None:
    try:
        return max(0.0, float(header or ""))
    except ValueError:
        return None


def parse_address(address: str) -> httpx.URL:
    try:
        url = httpx.URL(address)
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return url
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise InputError("an address must look like http://host:port/path or https://host/path")


def _same_server(url: httpx.URL, onward: httpx.URL) -> bool:
    """The step from HTTP to HTTPS, on their usual ports, counts as staying."""
    secured = onward.scheme == "https" and onward.port is None
    return url.netloc == onward.netloc and (url.scheme == onward.scheme or secured)


def _public(url: httpx.URL) -> str:
    """An address without the parts that carry logins."""
    return str(url.copy_with(userinfo=b"", query=None, fragment=None))


def _hide_logins(record: logging.LogRecord) -> bool:
    if isinstance(record.args, tuple):
        record.args = tuple(_public(a) if isinstance(a, httpx.URL) else a for a in record.args)
    return True


# httpx logs the address of every request, and Subsonic and Deezer take their logins there.
logging.getLogger("httpx").addFilter(_hide_logins)
