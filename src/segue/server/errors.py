"""Every failure as `{"detail": "one line that names the cause"}`, with a fitting status."""

from contextlib import suppress
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from segue.core import progress
from segue.core.errors import (
    InputError,
    NotFoundError,
    NotReadyError,
    SegueError,
    ServiceError,
    StorageError,
)

STATUSES: dict[type[SegueError], int] = {
    NotFoundError: 404,
    NotReadyError: 409,
    InputError: 422,
    ServiceError: 502,
    StorageError: 507,
    SegueError: 500,
}


class Problem(BaseModel):
    detail: str


PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request was refused, and nothing was changed."},
    "507": {"model": Problem, "description": "The library could not be read or written."},
}


def problem(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    # A message may quote a request, and JSON can carry half a surrogate pair.
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, headers)


def log(message: str) -> None:
    # The log may be on the very disk that is full.
    with suppress(OSError):
        progress.note(message)


def answer_errors(app: FastAPI) -> None:
    @app.exception_handler(SegueError)
    async def refuse(request: Request, error: SegueError) -> JSONResponse:
        status = next(status for kind, status in STATUSES.items() if isinstance(error, kind))
        if status >= 500:
            log(f"error: {error}")
        return problem(status, str(error))

    @app.exception_handler(RequestValidationError)
    async def refuse_form(request: Request, error: RequestValidationError) -> JSONResponse:
        fault = error.errors()[0]
        if isinstance(fault.get("input"), bytes):
            return problem(422, "send the body with Content-Type: application/json")
        source, *path = fault["loc"]
        where = ".".join(part for part in path if isinstance(part, str)) or source
        return problem(422, f"{where}: {fault['msg']}")
