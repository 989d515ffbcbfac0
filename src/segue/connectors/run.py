"""One run of one sync: where it stores things, and a count of what it did."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from segue.connectors.secrets import FILE_NAME, secret
from segue.core import progress
from segue.core.errors import InputError, SegueError
from segue.core.locks import exclusive
from segue.corpus.curation import Limits
from segue.formats.reading import Reading
from segue.storage.store import Store
from segue.storage.sync_state import SyncState

SETTINGS = "settings"


class Run:
    def __init__(
        self, store: Store, service: str, listener: str | None, full: bool = False
    ) -> None:
        self.store, self.service, self.listener = store, service, listener
        self.full = full
        """Whether to fetch again what seems not to have changed."""
        self.state = SyncState(store.database, service, listener)
        self.shared_state = SyncState(store.database, service)
        self.announce: Callable[[str], None] = progress.note
        """Is told what is about to be sent out, and may raise to stop that."""
        self.tally: Counter[str] = Counter()
        self.trouble: SegueError | None = None
        """Why it stopped, or what failed in a part that the rest went on without."""

    def __str__(self) -> str:
        return self.service + (f" for {self.listener}" if self.listener else "")

    @property
    def settings(self) -> dict[str, Any]:
        """Those that the last sync which worked had."""
        settings: dict[str, Any] = self.state.get(SETTINGS, {})
        return settings

    def alone(self) -> AbstractContextManager[None]:
        """While this is held, nothing else syncs with the service or writes to it."""
        lock = self.store.path / f"sync-{self.service}.lock"
        return exclusive(lock, f"another sync of {self.service}")

    def secret(self, kind: str) -> str | None:
        return secret(self.store.path, self._secret_name(kind), self.listener)

    def missing_secret(self, kind: str) -> InputError:
        file = self.store.path / FILE_NAME
        return InputError(f"set {self._secret_name(kind)}, in the environment or in {file}")

    def needs_listener(self, what: str) -> str:
        if self.listener is None:
            raise InputError(f"{what} needs --listener NAME")
        return self.listener

    def add(self, readings: Sequence[Reading], curated: Limits | None = None) -> None:
        if not readings:
            return
        summary = self.store.add(readings, self.listener, curated)
        self.tally.update({"playlists stored": summary.playlists, "new events": summary.events})
        self.tally.update({f"rejected: {rule}": n for rule, n in summary.rejected.items()})
        for reading in readings:
            for skip in reading.skipped:
                self.tally[f"skipped: {skip.reason}"] += skip.rows
        for failure in summary.failures:
            progress.note(str(failure))

    def add_events(self, reading: Reading) -> None:
        # An empty reading would be taken for a source of playlists that has none.
        if reading.events.height:
            self.add([reading])

    def _secret_name(self, kind: str) -> str:
        return f"SEGUE_{self.service.upper()}_{kind}"
