"""The models in use, each replaced in one step when the library changes."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple, TypeAlias

from segue.core.errors import NotFoundError, NotReadyError
from segue.models.base import Predictor
from segue.models.registry import DEFAULT_MODEL
from segue.radio.personal.listener import warm_up
from segue.storage.snapshot import Snapshot
from segue.storage.store import Store
from segue.storage.views import Audience

RETRY_SECONDS = 60
PUBLIC = Audience()

_Key: TypeAlias = tuple[str, Audience]


class _Membership(NamedTuple):
    audience: Audience
    snapshot: Snapshot
    revision: int


class _StandIn(NamedTuple):
    audience: Audience
    corpus_version: str


class _Attempts:
    """Work that has failed is not tried again at once, unless something has changed."""

    def __init__(self) -> None:
        self._failed: tuple[object, float] = (None, 0)

    @contextmanager
    def of(self, stamp: object) -> Iterator[bool]:
        """Gives whether the work is due."""
        failed, when = self._failed
        try:
            yield stamp != failed or time.monotonic() - when >= RETRY_SECONDS
        except Exception:
            self._failed = stamp, time.monotonic()
            raise


class ModelsInUse:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._in_use: dict[_Key, Predictor] = {}
        self._stand_ins: dict[_Key, _StandIn] = {}
        self._members: dict[str, _Membership] = {}
        self._refreshing, self._learning = _Attempts(), _Attempts()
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
        return self._in_use.get(_key(name, audience))

    def refresh(self) -> None:
        """Bring every model in use up to date. After a large change, `learn` must follow.

        Until it has, a stand-in serves, which has the new counts and the old weights.
        """
        self.in_background = True
        audiences = self._audiences()
        stamp = self._store.stamp(), audiences, self._store.models.stamp()
        with self._refreshing.of(stamp) as due:
            if not due:
                return
            names = [DEFAULT_MODEL, *(name for name, _ in list(self._in_use))]
            wanted = {_key(name, audience): audience for name in names for audience in audiences}
            for key in self._in_use.keys() - wanted.keys():
                self._drop(key)
            for key, audience in wanted.items():
                if key[0] == DEFAULT_MODEL or key in self._in_use:
                    with suppress(NotReadyError):
                        self._load(key[0], audience)
        self.ready = True

    def learn(self) -> None:
        """Fit the models for which a stand-in serves. Another thread may `refresh` meanwhile."""
        for (name, _), (audience, version) in list(self._stand_ins.items()):
            with self._learning.of((name, audience, version)) as due, suppress(NotReadyError):
                if due:
                    self._store.models.current(name, partial(self._store.audiences.view, audience))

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
        key = _key(name, audience)
        with self._loading:
            try:
                predictor = self._up_to_date(name, audience)
            except NotReadyError:
                self._drop(key)
                raise
            if predictor is not self._in_use.get(key):
                # Kernels load, or compile, on first use, which no listener should wait for.
                if self.in_background:
                    warm_up(predictor)
                self._in_use[key] = predictor
                self.ready = True
            return predictor

    def _up_to_date(self, name: str, audience: Audience) -> Predictor:
        models, key = self._store.models, _key(name, audience)
        latest = partial(self._store.audiences.view, audience)
        if self.in_background and (old := self._in_use.get(key)):
            view = latest()
            wanted = _StandIn(audience, view.corpus_version)
            if self._stand_ins.get(key) == wanted and not models.is_current(name, view):
                return old
            if models.must_learn(name, view):
                predictor = models.stand_in(old, view)
                self._stand_ins[key] = wanted
                return predictor
        self._stand_ins.pop(key, None)
        return models.current(name, latest)

    def _drop(self, key: _Key) -> None:
        self._in_use.pop(key, None)
        self._stand_ins.pop(key, None)


def _key(name: str, audience: Audience) -> _Key:
    """A history that has grown is still the same listener's, whose last model serves meanwhile."""
    return name, audience._replace(history="")
