"""Each listener's profile and bans in memory, kept true to the database."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from typing import NamedTuple

from segue.catalog.catalog import UNKNOWN_DURATION, Catalog
from segue.catalog.describing import Names, names_of
from segue.core.errors import InputError, NotFoundError, NotReadyError
from segue.live.cache import Recent
from segue.live.models import ModelsInUse
from segue.models.base import Predictor
from segue.models.registry import DEFAULT_MODEL
from segue.radio.personal.event import Event
from segue.radio.personal.listener import Listener
from segue.radio.personal.profile import History
from segue.storage.store import Store
from segue.storage.views import Audience

LISTENERS_IN_MEMORY = 256


class _Known(NamedTuple):
    listener: Listener
    revision: int
    audience: Audience
    guests: dict[str, int]
    """The revision of each."""


class Profiles:
    """Call `learn` while holding the listener's `lock`."""

    def __init__(self, store: Store, models: ModelsInUse) -> None:
        self._store, self._models = store, models
        self._known: Recent[str, dict[tuple[str, ...], _Known]] = Recent(LISTENERS_IN_MEMORY)
        self._locks: dict[str, threading.RLock] = {}

    def lock(self, who: str) -> threading.RLock:
        return self._locks.get(who) or self._locks.setdefault(who, threading.RLock())

    def listener(
        self, who: str, model: str, revision: int | None = None, guests: Sequence[str] = ()
    ) -> Listener:
        """Built anew after a refit, or when events have been changed and not just added."""
        with self.lock(who):
            if revision is None:
                revision = self._store.listeners.revision(who)
            audience = self._models.audience(who, revision)
            predictor = self._models.get(model, audience)
            by_model = self._known.take(who) or {}
            known = by_model.get((model, *guests))
            if known is not None and known.listener.predictor is not predictor:
                known = None
            if known is None or not self._is_current(known, revision, guests):
                known = self._read(who, guests, known, predictor, audience)
            if guests:  # Only their latest company is kept, which bounds what they can take up.
                by_model = {key: other for key, other in by_model.items() if len(key) == 1}
            by_model[model, *guests] = known._replace(audience=audience)
            self._known.put(who, by_model)
            return known.listener

    def at_hand(
        self, who: str, model: str, revision: int, guests: Sequence[str] = ()
    ) -> Listener | None:
        """The listener, if they are in memory and up to date."""
        known = (self._known.peek(who) or {}).get((model, *guests))
        if known is None or not self._is_current(known, revision, guests):
            return None
        current = known.listener.predictor is self._models.peek(model, known.audience)
        return known.listener if current else None

    def if_ready(self, who: str) -> Listener | None:
        """The listener; None if they have no model, or must wait for the library's first fit."""
        audience = self._models.audience(who)
        if self._models.peek(DEFAULT_MODEL, audience) or audience != self._store.audiences.of(None):
            with suppress(NotReadyError):
                return self.listener(who, DEFAULT_MODEL)
        return None

    def history(self, who: str) -> History:
        """From memory if they are there. Otherwise it needs no model."""
        if self._known.peek(who) and (listener := self.if_ready(who)):
            return listener.history
        return History.from_events(self._store.catalog(), self._store.listeners.recent(who))

    def catalog(self, who: str) -> Catalog:
        """The tracks that they can play, without waiting for the library's model."""
        audience = self._models.audience(who)
        if self._models.in_background and (predictor := self._models.peek(DEFAULT_MODEL, audience)):
            return predictor.catalog
        if audience.listener is not None:
            return self._models.get(DEFAULT_MODEL, audience).catalog
        return self._store.audiences.view(audience).catalog

    def locate(self, who: str, track_id: str) -> tuple[Catalog, int]:
        """A catalog that has the track, by this id or a former one, and its number; else -1."""
        catalog = self.catalog(who)
        if (track := catalog.lookup([track_id])[0]) < 0:
            # The model may be older than the library.
            catalog = self._store.audiences.view(
                Audience(self._models.audience(who).owners)
            ).catalog
            track = catalog.lookup(self._store.resolve([track_id]))[0]
        return catalog, int(track)

    def identify(self, who: str, given: Names) -> tuple[Names, float]:
        """A track's names and seconds from the catalog; failing that, the names as given."""
        if given.track_id:
            catalog, track = self.locate(who, given.track_id)
            if track >= 0:
                return names_of(catalog, track), float(catalog.durations[track])
        if given.artist or given.title:
            return given, UNKNOWN_DURATION
        if given.track_id:
            raise NotFoundError(f"unknown track id {given.track_id!r}")
        raise InputError("name the track by its track_id, or by artist and title")

    def learn(self, who: str, event: Event, revision: int) -> None:
        """Pass on the stored event that made this `revision`."""
        by_model = self._known.take(who) or {}
        for key, known in by_model.items():
            if event.name_or_id and known.revision == revision - 1:
                known.listener.learn(event)
                by_model[key] = known._replace(revision=revision)
                if not event.track_id or known.listener.catalog.lookup([event.track_id])[0] >= 0:
                    self._models.pass_over(who, revision)
        self._known.put(who, by_model)

    def roll_back(self, who: str, revision: int) -> None:
        """What they have learned since this `revision` was not stored after all."""
        by_model = self._known.take(who) or {}
        self._known.put(who, {key: k for key, k in by_model.items() if k.revision <= revision})

    def _is_current(self, known: _Known, revision: int, guests: Sequence[str]) -> bool:
        return known.revision == revision and known.guests == self._revisions(guests)

    def _read(
        self,
        who: str,
        guests: Sequence[str],
        known: _Known | None,
        predictor: Predictor,
        audience: Audience,
    ) -> _Known:
        listeners = self._store.listeners
        with self._store.database.reading():
            revision, company = listeners.revision(who), self._revisions(guests)
            added = listeners.added_since(who, known.revision) if known and not guests else None
            if known is None or added is None:
                own, *others = map(listeners.recent, (who, *company))
                return _Known(Listener(predictor, own, guests=others), revision, audience, company)
        known.listener.extend(added)
        # A station settles some things when it is made. Seeing another listener, it is made again.
        return _Known(copy(known.listener), revision, audience, company)

    def _revisions(self, guests: Sequence[str]) -> dict[str, int]:
        """Of those who have not been removed."""
        listeners = self._store.listeners
        present = listeners.names() if guests else []
        return {name: listeners.revision(name) for name in guests if name in present}
