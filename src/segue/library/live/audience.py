"""Each listener's profile and bans in memory, kept true to the database."""

import threading
from typing import NamedTuple

from segue.library.events import SUBJECTS, Event
from segue.library.listeners import Listeners
from segue.library.live.models import ModelsInUse
from segue.library.live.recent import Recent
from segue.radio.personal.listener import Listener

LISTENERS_IN_MEMORY = 256


class _Known(NamedTuple):
    listener: Listener
    revision: int


class Audience:
    """Call its methods while holding the listener's `lock`."""

    def __init__(self, listeners: Listeners, models: ModelsInUse) -> None:
        self._listeners, self._models = listeners, models
        self._known: Recent[str, dict[str, _Known]] = Recent(LISTENERS_IN_MEMORY)
        self._locks: dict[str, threading.RLock] = {}

    def lock(self, who: str) -> threading.RLock:
        return self._locks.setdefault(who, threading.RLock())

    def listener(self, who: str, model: str, revision: int) -> Listener:
        """Built anew after a refit, or if their events were changed by anyone else."""
        predictor = self._models.get(model)
        by_model = self._known.take(who) or {}
        known = by_model.get(model)
        if not known or known.revision != revision or known.listener.predictor is not predictor:
            known = _Known(Listener(predictor, self._listeners.events(who)), revision)
        self._known.put(who, by_model | {model: known})
        return known.listener

    def hear(self, who: str, event: Event, revision: int) -> None:
        """Pass on the stored event that made this `revision`."""
        by_model = self._known.take(who) or {}
        current = {m: k.listener for m, k in by_model.items() if k.revision == revision - 1}
        about_track = event.subject == "track"
        name = event.track_id if about_track else getattr(event, SUBJECTS[event.subject])
        for listener in current.values() if name else ():
            listener.hear(
                event.kind, event.subject, str(name), artist=event.artist, time=event.time
            )
        self._known.put(who, {m: _Known(listener, revision) for m, listener in current.items()})
