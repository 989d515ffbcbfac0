"""The models in use, each replaced in one step when the library changes."""

import threading
import time

from segue.core.errors import NotReadyError
from segue.models.base import Predictor
from segue.models.registry import DEFAULT_MODEL
from segue.radio.personal.listener import warm_up
from segue.storage.store import Store

RETRY_SECONDS = 60


class ModelsInUse:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._in_use: dict[str, Predictor] = {}
        self._failed_at: tuple[object, float] = (None, 0)
        self.in_background = False
        """Whether someone calls `refresh`. If not, each use checks that its model is current."""
        self.ready = False
        """Whether a model has been loaded, or there was nothing to learn from."""
        self._loading = threading.Lock()

    def get(self, name: str = DEFAULT_MODEL) -> Predictor:
        """With `refresh` at work, only a first use waits: the old model serves during a refit."""
        if self.in_background and (predictor := self._in_use.get(name)):
            return predictor
        return self._load(name)

    def shared(self, name: str) -> Predictor | None:
        """As `get`, but None while the library has no tracks at all."""
        return (
            self.get(name)
            if (self.in_background and name in self._in_use) or len(self._store.catalog())
            else None
        )

    def peek(self, name: str = DEFAULT_MODEL) -> Predictor | None:
        """The model, if it is there without waiting."""
        return self._in_use.get(name)

    def refresh(self) -> None:
        """Bring every model in use up to date. A failure is not tried again at once."""
        self.in_background = True
        stamp = self._store.stamp(), self._store.models.stamp()
        failed, when = self._failed_at
        if stamp == failed and time.monotonic() - when < RETRY_SECONDS:
            return
        try:
            for name in dict.fromkeys([DEFAULT_MODEL, *self._in_use]):
                self._load(name)
        except Exception as error:
            self._failed_at = stamp, time.monotonic()
            if not isinstance(error, NotReadyError):
                raise
        self.ready = True

    def _load(self, name: str) -> Predictor:
        with self._loading:
            try:
                predictor = self._store.predictor(name)
            except NotReadyError:
                self._in_use.pop(name, None)
                raise
            if predictor is not self._in_use.get(name):
                # Kernels load, or compile, on first use, which no listener should wait for.
                if self.in_background:
                    warm_up(predictor)
                self._in_use[name] = predictor
                self.ready = True
            return predictor
