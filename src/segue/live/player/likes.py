"""Which tracks each listener likes, wherever they said so."""

import polars as pl

from segue.live.cache import Recent
from segue.live.profiles import LISTENERS_IN_MEMORY
from segue.storage.listeners.store import Listeners


class Likes:
    def __init__(self, listeners: Listeners) -> None:
        self._listeners = listeners
        self._known: Recent[str, tuple[int, frozenset[str]]] = Recent(LISTENERS_IN_MEMORY)

    def of(self, who: str) -> frozenset[str]:
        """Track ids. A page asks every few seconds, so they are read only after a change."""
        revision, known = self._listeners.revision(who), self._known.peek(who)
        if known is None or known[0] != revision:
            known = revision, frozenset(self._events(who)["track_id"])
            self._known.put(who, known)
        return known[1]

    def take_back(self, who: str, track_id: str) -> None:
        self._listeners.retract(who, "liked", self._events(who).filter(track_id=track_id)["id"])

    def _events(self, who: str) -> pl.DataFrame:
        return self._listeners.events(who, kind="liked").filter(subject="track")
