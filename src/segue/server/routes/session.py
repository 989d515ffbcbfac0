"""Signing in, and the state of the server."""

import secrets

from fastapi import APIRouter, Request, Response

from segue.server.access import CallerDep, cookie_name
from segue.server.schemas import Reply
from segue.server.service import ServiceDep

BROWSER = " in browser "
COOKIE_SECONDS = 365 * 86_400

router = APIRouter(prefix="/api/v1", tags=["session"])
health = APIRouter(tags=["session"])


class Health(Reply):
    ready: bool


class LibraryState(Reply):
    tracks: int
    playable: bool
    """Whether there is a model. If not, the library is empty or its first fit is running."""
    owned: bool
    """Whether any track is in a music folder, a synced server or an imported catalog."""
    busy: bool
    """Whether the server is starting, or a job of the caller's is unfinished."""


class Me(Reply):
    name: str
    owner: bool
    has_history: bool
    """Whether there is a profile for a station to follow."""
    has_unknown_artists: bool
    """Whether their history names artists that the library lacks."""
    library: LibraryState


@health.get("/healthz", responses={503: {"model": Health}}, openapi_extra={"security": []})
async def check_health(service: ServiceDep, response: Response) -> Health:
    """503 until the first model is loaded. An empty library is ready."""
    response.status_code = 200 if service.ready else 503
    return Health(ready=service.ready)


@router.get("/me")
def who_am_i(caller: CallerDep, service: ServiceDep) -> Me:
    busy = not service.ready or any(job.unfinished for job in service.jobs.of(caller.name))
    catalog = service.library.browse(caller.name).catalog
    listener = service.library.stations.profiles.if_ready(caller.name)
    playable = listener is not None
    owned = catalog.has("owned") and catalog.tracks["owned"].any()
    return Me(
        name=caller.name,
        owner=caller.is_owner,
        has_history=listener is not None and listener.has_history,
        has_unknown_artists=listener is not None and len(listener.history.translator.strangers) > 0,
        library=LibraryState(tracks=len(catalog), playable=playable, owned=owned, busy=busy),
    )


@router.post("/session", status_code=204)
def sign_in(caller: CallerDep, service: ServiceDep, request: Request, response: Response) -> None:
    """Trade a token for a cookie, which serves for every later call, and for `<audio>`."""
    if BROWSER in caller.label:
        return
    label = f"{caller.label}{BROWSER}{secrets.token_hex(4)}"
    response.set_cookie(
        cookie_name(request.headers.get("host", "")),
        service.library.listeners.add_token(caller.name, label),
        max_age=COOKIE_SECONDS,
        secure=request.url.scheme == "https",
        httponly=True,
        samesite="strict",
    )


@router.delete("/session", status_code=204)
def sign_out(caller: CallerDep, service: ServiceDep, request: Request, response: Response) -> None:
    """End the cookie that made this call. The token that it was traded for stays valid."""
    if BROWSER in caller.label:
        service.library.listeners.revoke(caller.name, caller.label)
    response.delete_cookie(cookie_name(request.headers.get("host", "")))
