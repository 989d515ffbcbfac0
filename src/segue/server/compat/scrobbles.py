"""ListenBrainz's calls for scrobblers, so that any of them can feed a listener's history."""

import time
from collections.abc import Callable, Coroutine
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field, field_validator
from starlette.datastructures import MutableHeaders

from segue.server import limits
from segue.server.access import CallerDep
from segue.server.service import ServiceDep

MOST_LISTENS = 1_000
BODY_BYTES = MOST_LISTENS * 10_240
"""Both are ListenBrainz's own limits."""
MOST_SECONDS_AHEAD = 86_400
"""Forgives a device that takes its local time for UTC."""

Name = Annotated[str, Field(max_length=limits.NAME_LENGTH, pattern=r"\S")]


class ListenedTrack(BaseModel):
    artist_name: Name
    track_name: Name
    release_name: Annotated[str | None, Field(max_length=limits.NAME_LENGTH)] = None
    additional_info: dict[str, Any] | None = None


class Listen(BaseModel):
    listened_at: Annotated[int | None, Field(ge=10**9, lt=2**32)] = None
    track_metadata: ListenedTrack

    @field_validator("listened_at")
    @classmethod
    def _has_happened(cls, seconds: int | None) -> int | None:
        if seconds is not None and seconds > time.time() + MOST_SECONDS_AHEAD:
            raise ValueError("it is more than a day ahead; check the device's clock")
        return seconds


class Submission(BaseModel):
    listen_type: Literal["single", "import", "playing_now"]
    payload: Annotated[list[Listen], Field(min_length=1, max_length=MOST_LISTENS)]


class Refusal(BaseModel):
    code: int
    error: str


class _Route(APIRoute):
    """Refuses as ListenBrainz does. Scrobblers drop a listen on a 400, and retry on much else."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def answer(request: Request) -> Response:
            # ListenBrainz reads any body as JSON, so its own client library names no type.
            MutableHeaders(scope=request.scope)["content-type"] = "application/json"
            try:
                return await handle(Request(request.scope, request.receive))
            except RequestValidationError as error:
                first = error.errors()[0]
                status, why = 400, f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
            except HTTPException as error:
                status, why = error.status_code, error.detail
            return JSONResponse({"code": status, "error": why}, status)

        return answer


router = APIRouter(
    prefix="/1",
    tags=["scrobblers"],
    route_class=_Route,
    responses={status: {"model": Refusal} for status in (400, 401)},
)


@router.get("/validate-token")
def validate_token(request: Request, service: ServiceDep, token: str = "") -> dict[str, Any]:
    """Whose token this is. Older scrobblers give it in the query."""
    caller = service.identify(token) if token else request.scope["caller"]
    if caller is not None:
        return {"code": 200, "message": "Token valid.", "valid": True, "user_name": caller.name}
    if not (token or "authorization" in request.headers):
        raise HTTPException(400, "give a token, as `Authorization: Token TOKEN`")
    return {"code": 200, "message": "Token invalid.", "valid": False}


@router.post("/submit-listens", max_body_size=BODY_BYTES)
def submit_listens(
    submission: Submission, caller: CallerDep, service: ServiceDep
) -> dict[str, str]:
    """Add plays to the caller's history. One that is sent again counts once."""
    if submission.listen_type != "playing_now":
        if any(listen.listened_at is None for listen in submission.payload):
            raise HTTPException(400, "each listen needs `listened_at`")
        service.library.scrobble(
            caller.name, [listen.model_dump() for listen in submission.payload]
        )
    return {"status": "ok"}
