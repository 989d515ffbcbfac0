"""The models in use, each replaced in one step when the library changes."""

import threading
import time

from segue.core.errors import InputError, NotReadyError
from segue.models.base import Predictor
from segue.models.registry import DEFAULT_MODEL, predictor_class
from segue.radio.personal.listener import warm_up
from segue.storage.store import Store

RETRY_SECONDS = 60


class ModelsInUse:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._in_use: dict[str, Predictor] = {}
        self._failed_at: tuple[object, float] = (None, 0)
        self.ready = False
        """Whether a model has been loaded, or there was nothing to learn from."""
        self._loading = threading.Lock()

    def get(self, name: str = DEFAULT_MODEL) -> Predictor:
        """Waits only for a model's first use. After that the old one serves during a refit."""
        if predictor := self._in_use.get(name):
            return predictor
        predictor_class(name)
        return self._load(name)

    def shared(self, name: str) -> Predictor | None:
        """As `get`, but None while the library has no tracks at all."""
        return self.get(name) if name in self._in_use or len(self._store.catalog()) else None

    def private(self, name: str, who: str) -> Predictor:
        """Of one listener's own history, for a library that has nothing else."""
        try:
            return self._store.model(name, who)
        except InputError as error:
            raise NotReadyError(str(error)) from None

    def peek(self, name: str = DEFAULT_MODEL) -> Predictor | None:
        """The model, if it is there without waiting."""
        return self._in_use.get(name)

    def refresh(self) -> None:
        """Bring every model in use up to date. A failure is not tried again at once."""
        stamp, (failed, when) = self._store.stamp(), self._failed_at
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
                predictor = self._store.model(name)
            except InputError as error:  # There is too little to learn from.
                self._in_use.pop(name, None)
                raise NotReadyError(str(error)) from None
            if predictor is not self._in_use.get(name):
                # Kernels load, or compile, on first use, which no listener should wait for.
                warm_up(predictor)
                self._in_use[name] = predictor
                self.ready = True
            return predictor
