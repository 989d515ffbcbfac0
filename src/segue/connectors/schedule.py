"""Repeats the work that keeps a served library current."""

import threading
import traceback
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from segue.core import progress

Chore: TypeAlias = Callable[[], Iterable[str]]
"""Does its work, and gives a line for each part that failed."""


class Schedule:
    """Does the chores in order at its start, and again `seconds` after each round ends."""

    def __init__(self, chores: Sequence[Chore], seconds: float) -> None:
        self._chores, self._seconds = chores, seconds
        self._stopping = threading.Event()
        # Work that is cut off loses nothing, so an exit need not wait for it.
        self._thread = threading.Thread(target=self._repeat, name="schedule", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()

    def _repeat(self) -> None:
        while not self._stopping.is_set():
            for chore in self._chores:
                try:
                    for trouble in chore():
                        progress.note(f"error: {trouble}")
                except Exception:
                    # Whatever went wrong, the other chores and the next round must still come.
                    traceback.print_exc()
            self._stopping.wait(self._seconds)
