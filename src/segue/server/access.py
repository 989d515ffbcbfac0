"""Who is calling. A token's label says whether it is the owner's, and whether a browser's."""

from typing import Annotated, NamedTuple
from urllib.parse import unquote

from fastapi import Depends, HTTPException, Request

from segue.library.library import OWNER

CHALLENGE = {"WWW-Authenticate": "Bearer"}
NO_TOKEN = "this call needs a valid token, as `Authorization: Bearer TOKEN`"


class Caller(NamedTuple):
    name: str
    label: str

    @property
    def is_owner(self) -> bool:
        return self.label.startswith(OWNER)


def cookie_name(host: str) -> str:
    """Browsers share cookies among a host's ports, so each server names its own by its port."""
    port = host.rpartition(":")[2]
    return f"segue_{port}" if port.isascii() and port.isdigit() else "segue"


async def caller_of(request: Request) -> Caller:
    caller: Caller | None = request.scope["caller"]
    if caller is None:
        raise HTTPException(401, NO_TOKEN, CHALLENGE)
    # A browser's tabs share a cookie, so an old tab would otherwise act as whoever signed in last.
    meant = request.headers.get("segue-listener")
    if meant is not None and unquote(meant) != caller.name:
        raise HTTPException(412, "another listener has signed in on this browser")
    return caller


CallerDep = Annotated[Caller, Depends(caller_of)]


async def require_owner(caller: CallerDep) -> None:
    if not caller.is_owner:
        raise HTTPException(403, "only the owner may do this")
