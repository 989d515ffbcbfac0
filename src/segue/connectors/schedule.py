"""Repeats the remembered syncs."""

import threading
import traceback

from segue.connectors import syncs
from segue.core import progress
from segue.storage.store import Store


class Schedule:
    """Runs every sync at its start, and again `seconds` after each round ends."""

    def __init__(self, library: Store, seconds: float) -> None:
        self._library, self._seconds = library, seconds
        self._stopping = threading.Event()
        # A sync that is cut off resumes, so an exit need not wait for one.
        self._thread = threading.Thread(target=self._repeat, name="syncs", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()

    def _repeat(self) -> None:
        while not self._stopping.is_set():
            try:
                for run in syncs.sync_all(self._library):
                    if run.trouble:
                        progress.note(f"error: the sync of {run}: {run.trouble}")
                    if self._stopping.is_set():
                        return
            except Exception:
                # Whatever went wrong, the next round must still come.
                traceback.print_exc()
            self._stopping.wait(self._seconds)
