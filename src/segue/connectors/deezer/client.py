"""The calls of Deezer's API that Segue makes."""

import re
from collections.abc import Iterator
from typing import Any

from segue.core.errors import ServiceError
from segue.core.http import BusyError, Client, Json, RefusedError

PAGE = 100
PER_SECOND = 9.0
"""The quota is 50 calls in 5 seconds."""
QUOTA_PAUSE = 5.0
QUOTA, FORBIDDEN, BAD_TOKEN, BUSY, NOT_FOUND = 4, 200, 300, 700, 800


class Deezer(Client):
    def __init__(self, address: str, token: str | None = None) -> None:
        self.token = token
        super().__init__("Deezer", address, secrets=(token,), per_second=PER_SECOND)

    def check(self, document: Json) -> None:
        # Some good replies carry an empty `error`.
        if error := document.get("error"):
            details = error if isinstance(error, dict) else {"message": error}
            code = details.get("code")
            message = f"{details.get('message')}" + (f" (code {code})" if code else "")
            if code in (QUOTA, BUSY):
                raise BusyError(message, QUOTA_PAUSE if code == QUOTA else None)
            raise RefusedError(message, code)

    def items(self, path: str, **query: Any) -> Iterator[Json]:
        """A whole list. A page may be short, so only a missing `next` is the end."""
        index = 0
        while True:
            page = self.get(path, index=index, limit=PAGE, **query)
            yield from page.get("data") or []
            if not page.get("next"):
                return
            # Take only the place from `next`, so that a token goes to no other address.
            following = re.search(r"[?&]index=(\d+)", str(page["next"]))
            if following is None or int(following[1]) <= index:
                raise ServiceError(f"Deezer: the pages of {path} do not advance")
            index = int(following[1])
