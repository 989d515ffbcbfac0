"""The models in use, each replaced in one step when the library changes."""

import threading
import time
from contextlib import suppress
from typing import NamedTuple

from segue.core.errors import NotFoundError, NotReadyError
from segue.models.base import Predictor
from segue.models.registry import DEFAULT_MODEL
from segue.radio.personal.listener import warm_up
from segue.storage.snapshot import Snapshot
from segue.storage.store import Store
from segue.storage.views import Audience

RETRY_SECONDS = 60
PUBLIC = Audience()


class _Membership(NamedTuple):
    audience: Audience
    snapshot: Snapshot
    revision: int


class ModelsInUse:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._in_use: dict[tuple[str, Audience], Predictor] = {}
        self._members: dict[str, _Membership] = {}
        self._failed_at: tuple[object, float] = (None, 0)
        self.in_background = False
        """Whether someone calls `refresh`. If not, each use checks that its model is current."""
        self.ready = False
        """Whether a model has been loaded, or there was nothing to learn from."""
        self._loading = threading.Lock()

    def audience(self, who: str, revision: int | None = None) -> Audience:
        """Worked out again only when the corpus or the listener's events have changed."""
        snapshot = self._store.last_seen if self.in_background else self._store.snapshot()
        if not self._store.audiences.may_differ(snapshot):
            return PUBLIC
        if revision is None:
            revision = self._store.listeners.revision(who)
        known = self._members.get(who)
        if known is None or known.snapshot is not snapshot or known.revision != revision:
            known = _Membership(self._store.audiences.of(who), snapshot, revision)
            self._members[who] = known
        return known.audience

    def pass_over(self, who: str, revision: int) -> None:
        """The event that made this `revision` has no bearing on their audience."""
        if (known := self._members.get(who)) and known.revision == revision - 1:
            self._members[who] = known._replace(revision=revision)

    def get(self, name: str = DEFAULT_MODEL, audience: Audience = PUBLIC) -> Predictor:
        """With `refresh` at work, only a first use waits: the old model serves during a refit."""
        if self.in_background and (predictor := self.peek(name, audience)):
            return predictor
        return self._load(name, audience)

    def peek(self, name: str, audience: Audience) -> Predictor | None:
        """The model, if it is there without waiting."""
        return self._in_use.get((name, audience))

    def refresh(self) -> None:
        """Bring every model in use up to date. A failure is not tried again at once."""
        self.in_background = True
        corpus, audiences = self._store.stamp(), self._audiences()
        stamp = corpus, audiences, self._store.models.stamp()
        failed, when = self._failed_at
        if stamp == failed and time.monotonic() - when < RETRY_SECONDS:
            return
        wanted = [(DEFAULT_MODEL, audience) for audience in audiences]
        try:
            for name, audience in dict.fromkeys([*wanted, *self._in_use]):
                if audience not in audiences:
                    self._in_use.pop((name, audience), None)
                    continue
                with suppress(NotReadyError):
                    self._load(name, audience)
        except Exception:
            self._failed_at = stamp, time.monotonic()
            raise
        self.ready = True

    def _audiences(self) -> list[Audience]:
        """The library's own, and those of the listeners who have called."""
        audiences = [self._store.audiences.of(None)]
        for who in list(self._members):
            try:
                audiences.append(self.audience(who))
            except NotFoundError:
                self._members.pop(who, None)
        return audiences

    def _load(self, name: str, audience: Audience) -> Predictor:
        store, key = self._store, (name, audience)
        with self._loading:
            try:
                predictor = store.models.current(name, lambda: store.audiences.view(audience))
            except NotReadyError:
                self._in_use.pop(key, None)
                raise
            if predictor is not self._in_use.get(key):
                # Kernels load, or compile, on first use, which no listener should wait for.
                if self.in_background:
                    warm_up(predictor)
                self._in_use[key] = predictor
                self.ready = True
            return predictor
