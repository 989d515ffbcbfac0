"""Repeats the remembered syncs."""

import threading
import traceback

from segue.connectors.syncs import Syncs
from segue.core import progress


class Schedule:
    """Runs every sync at its start, and again `seconds` after each round ends."""

    def __init__(self, syncs: Syncs, seconds: float) -> None:
        self._syncs, self._seconds = syncs, seconds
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
                for run in self._syncs.run_all():
                    if run.trouble:
                        progress.note(f"error: the sync of {run}: {run.trouble}")
            except Exception:
                # Whatever went wrong, the next round must still come.
                traceback.print_exc()
            self._stopping.wait(self._seconds)
