"""Progress and notes on standard error. Work that is over in a moment shows nothing."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from segue.cli.output import printable
from segue.core.progress import Advance, Reporter

SECONDS_BEFORE_A_BAR = 0.5
SECONDS_BEFORE_A_LINE = 2.0


@dataclass(eq=False)
class _Task:
    description: str
    total: int | None
    done: int = 0

    def advance(self, steps: int) -> None:
        self.done += steps


class TerminalReporter(Reporter):
    """Draws a bar for the innermost task on a terminal, and writes plain lines to a log."""

    def __init__(self) -> None:
        self._tasks: list[_Task] = []
        self._lock = threading.Lock()

    @contextmanager
    def task(self, description: str, total: int | None) -> Iterator[Advance]:
        task, over = _Task(printable(description), total), threading.Event()
        with self._lock:
            outermost = not self._tasks
            self._tasks.append(task)
        show = self._draw_bar if sys.stderr.isatty() else self._write_lines
        watcher = threading.Thread(target=show, args=(task, over), daemon=True)
        if outermost:
            watcher.start()
        try:
            yield task.advance
        finally:
            over.set()
            if outermost:
                watcher.join()
            self._tasks.remove(task)

    def note(self, message: str) -> None:
        print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)

    def _write_lines(self, task: _Task, over: threading.Event) -> None:
        written = None
        while not over.wait(SECONDS_BEFORE_A_LINE):
            if (description := self._tasks[-1].description) != written:
                self.note(f"{description}...")
                written = description

    def _draw_bar(self, task: _Task, over: threading.Event) -> None:
        if over.wait(SECONDS_BEFORE_A_BAR):
            return
        from rich import progress
        from rich.console import Console

        columns = (
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TimeElapsedColumn(),
        )
        console = Console(stderr=True)
        with progress.Progress(
            *columns, console=console, transient=True, redirect_stdout=False
        ) as bar:
            line = bar.add_task(task.description)
            while not over.is_set():
                innermost = self._tasks[-1]
                bar.tasks[0].total = innermost.total
                bar.update(line, description=innermost.description, completed=innermost.done)
                over.wait(0.1)
