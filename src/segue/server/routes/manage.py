"""What the owner would otherwise need a terminal for: folders, imports and listeners."""

import os
from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query

from segue.core.errors import InputError
from segue.library.advice import Step
from segue.library.folders import Folder, existing, list_folder
from segue.library.import_list import Imported
from segue.library.library import INVITED
from segue.library.reports import Report
from segue.server import limits
from segue.server.access import CallerDep, require_owner
from segue.server.jobs import Job
from segue.server.routes.imports import HowToRead
from segue.server.schemas import Body, Reply, Text
from segue.server.service import LibraryDep, ServiceDep

router = APIRouter(prefix="/api/v1", tags=["owner"], dependencies=[Depends(require_owner)])

PathText = Annotated[str, Query(min_length=1, max_length=limits.PATH_LENGTH)]


class Scan(Body, HowToRead):
    path: PathText
    """A folder or file on the server."""


class Imports(Reply):
    imports: list[Imported]


class Advice(Reply):
    knowledge: str
    step: Step
    suggestion: str
    artists: int
    """How many have an owned track."""
    related_from: str
    """The service that is asked for related artists."""


class Listener(Reply):
    name: str
    events: int
    last: datetime | None


class Listeners(Reply):
    listeners: list[Listener]


class Named(Body):
    name: Text


class Invitation(Reply):
    name: str
    token: str
    """It cannot be shown again. Their sign-in link is `/#token=TOKEN`."""


@router.get("/folders")
def browse_folders(path: PathText | None = None) -> Folder:
    """The folders in one of the server's. With no `path`, in the likeliest place for music."""
    return list_folder(path)


@router.post("/imports/folder", status_code=202)
def scan_folder(scan: Scan, caller: CallerDep, service: ServiceDep) -> Job:
    """Import a folder or a file of the server's."""
    path, options = existing(scan.path), scan.options()

    def work(job: Job) -> None:
        # A table that is no history must be read for nobody in particular.
        listener = caller.name if options.pop("history") else None
        job.tell(Report.of(service.library.import_(path, listener, check=False, **options)))

    return service.jobs.submit(caller.name, f"Scan {path}", work)


@router.post("/imports/rescan", status_code=202)
def rescan_folder(source: PathText, caller: CallerDep, service: ServiceDep) -> Job:
    """Import what has changed in a music folder, with the options that it last had."""

    def work(job: Job) -> None:
        (summary,) = service.library.rescan(source)
        job.tell(Report.of(summary))

    return service.jobs.submit(caller.name, f"Scan {source}", work)


@router.get("/imports")
def list_imports(caller: CallerDep, library: LibraryDep) -> Imports:
    """Each folder, upload and sync, but for other listeners' histories."""
    return Imports(imports=library.imports(caller.name))


@router.delete("/imports", status_code=202)
def undo_import(source: PathText, caller: CallerDep, service: ServiceDep) -> Job:
    """Take out all that one of `GET /imports` gave. No file of yours is deleted."""

    def work(job: Job) -> None:
        job.notes.append(f"Removed {service.library.undo_import(source, caller.name)}.")

    return service.jobs.submit(caller.name, f"Remove {source}", work)


@router.get("/advice")
def show_advice(caller: CallerDep, library: LibraryDep) -> Advice:
    """How much is known of the owned music, and the step that would help most."""
    advice = library.advice(caller.name)
    sources = (sync.settings["source"] for sync in library.syncs.remembered("related"))
    return Advice(
        **asdict(advice),
        knowledge=advice.knowledge,
        suggestion=advice.suggestion,
        related_from=next(sources, "listenbrainz"),
    )


@router.post("/imports/related", status_code=202)
def fetch_related(caller: CallerDep, service: ServiceDep) -> Job:
    """As `segue sync related`: it sends the names of owned artists and tracks to a service."""

    def work(job: Job) -> None:
        url = os.environ.get("SEGUE_RELATED_URL")
        run = service.library.syncs.run("related", url=url, check=False)
        job.notes += [f"{what}: {count:,}" for what, count in run.tally.items() if count]
        if run.trouble:
            raise run.trouble
        job.notes = job.notes or ["Nothing new: every artist has been asked about."]

    # It may wait on the service for many minutes, which must hold up no import.
    return service.jobs.submit(caller.name, "Fetch related artists", work, apart=True)


@router.get("/listeners", response_model=Listeners)
def list_listeners(library: LibraryDep) -> Any:
    return {"listeners": library.listeners.table().to_dicts()}


@router.post("/listeners", status_code=201)
def add_listener(listener: Named, library: LibraryDep) -> Invitation:
    return Invitation(name=listener.name, token=library.listeners.add(listener.name, label=INVITED))


@router.post("/listeners/token")
def renew_token(listener: Named, library: LibraryDep) -> Invitation:
    """A new token in place of all that they had, which signs them out everywhere."""
    if library.listeners.is_owner(listener.name):
        raise InputError("the owner gets a new link each time that the server starts")
    return Invitation(
        name=listener.name, token=library.listeners.renew_token(listener.name, INVITED)
    )
