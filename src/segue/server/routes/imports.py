"""Uploads and refits, which run as jobs."""

from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from pydantic import Field
from starlette.requests import ClientDisconnect

from segue.core.errors import InputError, StorageError
from segue.library.library import Library
from segue.library.reports import Report
from segue.server import limits
from segue.server.access import CallerDep, require_owner
from segue.server.jobs import Job
from segue.server.schemas import Names, Reply, Text
from segue.server.service import ServiceDep

router = APIRouter(prefix="/api/v1", tags=["imports"])

_RAW_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}


class Jobs(Reply):
    jobs: list[Job]


class HowToRead(Reply):
    timezone: Text | None = None
    """Of times that name none."""
    history: bool = True
    """Whether a table of times and tracks is the caller's listening."""
    encoding: Text | None = None
    date_format: Text | None = None
    column: Names = Field(default_factory=list)
    """Each as in "artist=Performer"."""

    def options(self) -> dict[str, Any]:
        """Checked, so that a bad one is refused before the work and not after it."""
        options = self.model_dump(include=set(HowToRead.model_fields) - {"column"})
        options["columns"] = dict(pair.partition("=")[::2] for pair in self.column)
        Library.check_reading(**options)
        return options


class Upload(HowToRead):
    name: Text
    """The file's name."""
    replace: bool = False
    """Whether it takes the place of the first upload of this name."""
    only: Text | None = None
    """The `source` of a question, to read only that file of a zip."""


@router.post(
    "/imports", status_code=202, max_body_size=limits.UPLOAD_BYTES, openapi_extra=_RAW_BODY
)
async def upload_file(
    request: Request,
    caller: CallerDep,
    service: ServiceDep,
    upload: Annotated[Upload, Query()],
) -> Job:
    """The body is one file, or a zip of them. History goes to the caller, playlists to everyone."""
    name, options = upload.name, upload.options()
    options.update(only=upload.only, check=False)

    def work(job: Job) -> None:
        with spool:
            summary = service.library.upload(
                name, spool, caller.name, caller.is_owner, upload.replace, **options
            )
        job.tell(Report.of(summary))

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
