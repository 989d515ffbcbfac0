"""Progress and notes on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from segue.core.progress import Advance, Reporter


class TerminalReporter(Reporter):
    @contextmanager
    def task(self, description: str, total: int | None) -> Iterator[Advance]:
        yield lambda steps: None

    def note(self, message: str) -> None:
        print(message, file=sys.stderr)
