"""What each listener's model may learn from."""

from collections.abc import Callable
from hashlib import sha256
from math import log

import polars as pl

from segue.importing.privacy import UNCLAIMED
from segue.storage.listeners.store import Listeners
from segue.storage.snapshot import Snapshot
from segue.storage.views import Audience, View

SMALL_CORPUS_BYTES = 250_000
"""Of stored playlists, or about 100,000 plays. More would be slow to fit for each listener."""
LEAST_LACKING = 0.2
"""The share of a history that the library must lack for its listener to need their own model."""
MOST_EVENTS = 25_000
GROWTH = 1.05
"""A history must grow by this factor before its model is brought up to date."""


class Audiences:
    def __init__(self, listeners: Listeners, snapshot: Callable[[], Snapshot]) -> None:
        self._listeners, self._snapshot = listeners, snapshot
        self._views: tuple[Snapshot | None, dict[Audience, View]] = (None, {})

    def of(self, listener: str | None) -> Audience:
        """A call that names no listener speaks for the only one, but never has their history."""
        snapshot = self._snapshot()
        audience = Audience(self._owners(listener, snapshot))
        if listener is None or not _is_thin(snapshot):
            return audience
        heard = self._listening(listener)["track_id"]
        lacking = heard.filter(self.view(audience).catalog.lookup(heard) < 0)
        if lacking.n_unique() < 2 or len(lacking) < LEAST_LACKING * len(heard):
            return audience
        return Audience(audience.owners, listener, self._version(listener))

    def may_differ(self, snapshot: Snapshot) -> bool:
        """If not, everyone is the public. It is cheap to ask."""
        return not snapshot["owners"].is_empty() or _is_thin(snapshot)

    def view(self, audience: Audience) -> Snapshot:
        """The library's tables as they are now, for this audience."""
        whole, listener = self._snapshot(), audience.listener
        if listener is not None:
            from segue.storage.listeners.own_corpus import listening_corpus

            return View(whole, audience, lambda: listening_corpus(self._listening(listener)))
        if whole["owners"].is_empty():
            return whole
        seen, views = self._views
        if seen is not whole:
            self._views = _, views = whole, {}
        if audience not in views:
            views[audience] = View(whole, audience, lambda: None)
        return views[audience]

    def _owners(self, listener: str | None, snapshot: Snapshot) -> tuple[str, ...]:
        owners = snapshot["owners"]["owner"]
        if owners.is_empty():
            return ()
        names = self._listeners.names()
        if len(names) == 1 and listener in (None, names[0]):
            allowed = {UNCLAIMED, names[0]}
        elif listener is None or self._listeners.is_owner(listener):
            allowed = {UNCLAIMED, listener or UNCLAIMED}
        else:
            allowed = {listener}
        return tuple(name for name in owners if name in allowed)

    def _listening(self, listener: str) -> pl.DataFrame:
        """What a station picked is left out, or it would teach itself its own accidents."""
        events = self._listeners.events(listener, MOST_EVENTS, aired=False)
        return events.filter(pl.col("kind").is_in(["played", "liked"]), subject="track")

    def _version(self, listener: str) -> str:
        """It changes with a new import, but a single play seldom moves it."""
        counts = dict(self._listeners.unaired(listener))
        size = int(log(sum(counts.values()), GROWTH))
        facts = self._listeners.created(listener), sorted(filter(None, counts)), size
        return sha256(repr(facts).encode()).hexdigest()[:16]


def _is_thin(snapshot: Snapshot) -> bool:
    """Whether the library is too little to be anyone's music: a few playlists, and none owned."""
    return (
        snapshot.size("playlists") <= SMALL_CORPUS_BYTES and not snapshot["tracks"]["owned"].any()
    )
