"""Imports and refits, run one at a time behind the requests."""

import secrets
import threading
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Literal

from segue.core import progress
from segue.core.errors import InputError, NotFoundError, NotReadyError, SegueError
from segue.library.reports import Asked, Report, without_commands
from segue.server import limits
from segue.server.errors import log

CHORE_EVERY = 1.0
REMEMBERED = 200


@dataclass
class Step:
    name: str
    total: int | None = None
    done: int = 0


@dataclass
class Job:
    id: str
    description: str
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    notes: list[str] = field(default_factory=list)
    """What was taken and what was skipped, a line each."""
    error: str | None = None
    questions: list[Asked] = field(default_factory=list)
    """What the files that were left out leave open."""
    step: Step | None = None
    """What it is doing now."""

    @property
    def unfinished(self) -> bool:
        return self.state in ("waiting", "running")

    def tell(self, report: Report) -> None:
        self.questions = report.questions
        if report.error:
            raise InputError(report.error)
        self.notes += report.notes


class _Watcher(progress.Reporter):
    def __init__(self, job: Job) -> None:
        self._job = job

    @contextmanager
    def task(self, description: str, total: int | None) -> Iterator[progress.Advance]:
        outer, step = self._job.step, Step(description, total)

        def advance(steps: int) -> None:
            step.done += steps

        self._job.step = step
        try:
            yield advance
        finally:
            self._job.step = outer


class Jobs:
    """`chore` runs at the start, after the last waiting job, and each idle second."""

    def __init__(self, chore: Callable[[], None]) -> None:
        self._chore = chore
        self._queue: SimpleQueue[tuple[Job, Callable[[Job], None]]] = SimpleQueue()
        self._by_listener: dict[str, list[Job]] = {}
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        # All writes are atomic, so an exit need not wait for a long fit.
        self._thread = threading.Thread(target=self._work, name="jobs", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()

    def submit(
        self, who: str, description: str, work: Callable[[Job], None], *, apart: bool = False
    ) -> Job:
        """A job `apart` starts at once, and the others do not wait for it."""
        with self._lock:
            jobs = self._by_listener.setdefault(who, [])
            if sum(job.state == "waiting" for job in jobs) >= limits.WAITING_JOBS:
                raise NotReadyError(f"{limits.WAITING_JOBS} of your jobs are waiting already")
            job = Job(secrets.token_hex(8), description)
            jobs[:] = [job, *jobs[: REMEMBERED - 1]]
        if apart:
            threading.Thread(target=_run, args=(job, work), name="job", daemon=True).start()
        else:
            self._queue.put((job, work))
        return job

    def of(self, who: str) -> list[Job]:
        """Newest first."""
        return list(self._by_listener.get(who, []))

    def find(self, who: str, job_id: str) -> Job:
        for job in self.of(who):
            if job.id == job_id:
                return job
        raise NotFoundError(f"there is no job {job_id!r}")

    def forget_all_but(self, listeners: Collection[str]) -> None:
        with self._lock:
            self._by_listener = {k: v for k, v in self._by_listener.items() if k in listeners}

    def _work(self) -> None:
        _attempt(self._chore)
        while not self._stopping.is_set():
            try:
                job, work = self._queue.get(timeout=CHORE_EVERY)
            except Empty:
                if not self._stopping.is_set():
                    _attempt(self._chore)
            else:
                _run(job, work, self._chore_if_last)

    def _chore_if_last(self) -> None:
        if self._queue.empty():
            self._chore()


def _run(job: Job, work: Callable[[Job], None], then: Callable[[], None] = lambda: None) -> None:
    job.state = "running"
    with progress.watched_by(_Watcher(job)):
        job.error = _attempt(lambda: work(job))
        if trouble := _attempt(then):
            job.notes.append(trouble)
    job.state = "failed" if job.error else "done"


def _attempt(work: Callable[[], None]) -> str | None:
    """Why the work failed, if it did."""
    try:
        work()
    except (SegueError, OSError) as error:
        log(f"error: {error}")
        return without_commands(str(error))
    except Exception:
        for line in traceback.format_exc().splitlines():
            log(line)
        return "an unexpected error; the server's log has the details"
    return None
