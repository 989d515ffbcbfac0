"""How long work tells a person what it is doing. Silent until an interface sets a reporter."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeAlias

Advance: TypeAlias = Callable[[int], None]


class Reporter:
    """Receives progress and notes, from any thread. This one discards them."""

    @contextmanager
    def task(self, description: str, total: int | None) -> Iterator[Advance]:
        yield lambda steps: None

    def note(self, message: str) -> None:
        pass


_reporter = Reporter()
_watcher: ContextVar[Reporter] = ContextVar("watcher")
_notices: ContextVar[list[str]] = ContextVar("notices")


def report_to(reporter: Reporter) -> None:
    global _reporter
    _reporter = reporter


def task(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Mark a stretch of work; call the yielded function with each number of steps finished."""
    return _watcher.get(_reporter).task(description, total)


@contextmanager
def watched_by(reporter: Reporter) -> Iterator[None]:
    """For a while, this thread's tasks go to another reporter."""
    token = _watcher.set(reporter)
    try:
        yield
    finally:
        _watcher.reset(token)


def note(message: str) -> None:
    _reporter.note(message)


def notice(message: str) -> None:
    """A note about a result, which is for whoever asked for that result."""
    if (collected := _notices.get(None)) is None:
        note(message)
    else:
        collected.append(message)


@contextmanager
def collecting_notices() -> Iterator[list[str]]:
    """For a while, this thread's notices go into a list."""
    token = _notices.set([])
    try:
        yield _notices.get()
    finally:
        _notices.reset(token)
