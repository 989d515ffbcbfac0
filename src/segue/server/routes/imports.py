"""Uploads and refits, which run as jobs."""

from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from starlette.requests import ClientDisconnect

from segue.core.errors import InputError, StorageError
from segue.formats.options import ReadOptions
from segue.server import limits
from segue.server.access import CallerDep, require_owner
from segue.server.jobs import Job
from segue.server.schemas import Reply, Text
from segue.server.service import ServiceDep

router = APIRouter(prefix="/api/v1", tags=["imports"])

_RAW_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}


class Jobs(Reply):
    jobs: list[Job]


@router.post(
    "/imports", status_code=202, max_body_size=limits.UPLOAD_BYTES, openapi_extra=_RAW_BODY
)
async def upload_file(
    request: Request,
    caller: CallerDep,
    service: ServiceDep,
    name: Annotated[Text, Query(description="The file's name.")],
    replace: Annotated[
        bool, Query(description="Whether it takes the place of the first upload of this name.")
    ] = False,
    timezone: Annotated[Text | None, Query(description="Of times that name none.")] = None,
    history: Annotated[
        bool, Query(description="Whether a table of times and tracks is the caller's listening.")
    ] = True,
) -> Job:
    """The body is one file, or a zip of them. History goes to the caller, playlists to everyone."""
    options: dict[str, Any] = {"timezone": timezone, "history": history}
    ReadOptions.of(**options)  # A bad one is refused before the upload, and not after it.

    def work(job: Job) -> None:
        with spool:
            summary = service.library.upload(
                name, spool, caller.name, caller.is_owner, replace, **options
            )
        job.notes += [*summary.lines(), *map(str, summary.failures)]

    try:
        with ExitStack() as unless_submitted:
            # Waiting uploads are kept on disk. The file has no name, so a crash leaves nothing.
            spool = unless_submitted.enter_context(TemporaryFile(dir=service.library.path))
            async for chunk in request.stream():
                spool.write(chunk)
            spool.seek(0)
            job = service.jobs.submit(caller.name, f"Import {name}", work)
            unless_submitted.pop_all()
    except OSError as error:
        raise StorageError(f"cannot keep the upload: {error.strerror}") from error
    except ClientDisconnect:
        raise InputError("the upload was cut off") from None
    return job


@router.post("/imports/demo", status_code=202, dependencies=[Depends(require_owner)])
def add_demo(caller: CallerDep, service: ServiceDep) -> Job:
    """Add the bundled, model-made playlists. `segue playlists remove demo` takes them out."""

    def work(job: Job) -> None:
        job.notes += service.library.import_demo().lines()

    return service.jobs.submit(caller.name, "Import the demo playlists", work)


@router.post("/refit", status_code=202, dependencies=[Depends(require_owner)])
def refit_model(caller: CallerDep, service: ServiceDep) -> Job:
    """Fit the default model again. The server does so itself whenever the corpus changes."""

    def work(job: Job) -> None:
        service.library.refit()

    return service.jobs.submit(caller.name, "Refit", work)


@router.get("/jobs")
def list_jobs(caller: CallerDep, service: ServiceDep) -> Jobs:
    """The caller's own since the server started, newest first."""
    return Jobs(jobs=service.jobs.of(caller.name))


@router.get("/jobs/{id}")
def show_job(id: str, caller: CallerDep, service: ServiceDep) -> Job:
    return service.jobs.find(caller.name, id)
