"""The synced accounts of the one server. Each may be shown other libraries than the rest."""

import threading
import time
from collections.abc import Collection
from hashlib import sha256
from typing import NamedTuple
from weakref import WeakKeyDictionary

import polars as pl

from segue.connectors.run import Run
from segue.connectors.subsonic.client import Subsonic
from segue.connectors.syncs import Syncs
from segue.core import progress
from segue.core.errors import InputError, NotFoundError, ServiceError
from segue.storage.snapshot import ServerIds, Snapshot
from segue.storage.store import Store
from segue.storage.sync_state import SyncState

SERVICE = "subsonic"
MEND_AT_MOST_EVERY = 600
"""Seconds. A song that is simply gone must not keep the server busy with syncs."""

_SONGS, _SONGS_VERSION, _MENDED = "songs", "songs version", "mended"
_views: WeakKeyDictionary[Snapshot, dict[tuple[str, ...], ServerIds]] = WeakKeyDictionary()


class Account(NamedTuple):
    listener: str | None
    url: str
    user: str


def connect(run: Run, url: str, user: str | None) -> Subsonic:
    if not (url and user):
        raise InputError("give the server's address and an account, with --url and --user")
    password, api_key = run.secret("PASSWORD"), run.secret("API_KEY")
    if not (password or api_key):
        raise run.missing_secret("PASSWORD")
    return Subsonic(url, user, password, api_key)


def among(ids: ServerIds, songs: Collection[str]) -> ServerIds:
    """With only these songs. Of two copies of a track, the one that is among them stands for it."""
    tracks = {id: track for id, track in ids.tracks.items() if id in songs}
    return ServerIds(tracks, {track: id for id, track in tracks.items()})


class Accounts:
    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self, url: str | None = None) -> list[Account]:
        """Those at an address, by default the one that was synced last. The latest comes last."""
        accounts = [
            Account(listener, settings["url"].rstrip("/"), settings.get("user") or listener or "")
            for _, listener, settings in Syncs(self._store).remembered(SERVICE)
        ]
        wanted = url.rstrip("/") if url else accounts and accounts[-1].url
        return [account for account in accounts if account.url == wanted]

    def last(self) -> Account:
        for account in self.all()[-1:]:
            return account
        raise ServiceError(
            "no account on a Subsonic server is remembered; run `segue sync subsonic`"
        )

    def connect(self, account: Account) -> Subsonic:
        return connect(Run(self._store, SERVICE, account.listener), account.url, account.user)

    def ids(self, listener: str | None) -> ServerIds:
        """The songs that a listener may hear. None stands for the server's owner, who has all."""
        return self._shown_to([account.listener for account in self._speaking_for(listener)])

    def ids_of(self, listener: str | None) -> ServerIds:
        """The songs of the very account that was synced for a listener, or for none."""
        return self._shown_to([listener])

    def holder(self, listener: str | None, track_id: str) -> tuple[Account, str]:
        """The account that plays a track to a listener, and the id that it knows the track by."""
        if track_id in self.ids(listener).ids:
            for account in reversed(self._speaking_for(listener) or self.all() or [self.last()]):
                if song := self.ids_of(account.listener).ids.get(track_id):
                    return account, song
        raise NotFoundError("the server does not show this track to your account")

    def remember(self, listener: str | None, songs: pl.Series) -> None:
        """Note the ids of the songs that a listener's account is shown."""
        ids = songs.sort().to_list()
        version = sha256("\n".join(ids).encode()).hexdigest()
        if self._state(listener).get(_SONGS_VERSION) != version:
            self._state(listener).update({_SONGS: ids, _SONGS_VERSION: version})

    def tracks_of_others(self, listener: str | None, url: str, songs: pl.Series) -> pl.DataFrame:
        """The library's rows for what other accounts are shown besides these songs."""
        others = [account for account in self.all(url) if account.listener != listener]
        theirs = set().union(*(self.ids_of(a.listener).tracks for a in others)).difference(songs)
        if not theirs:
            return pl.DataFrame()
        snapshot = self._store.snapshot()
        entries = snapshot["entries"][snapshot["holdings"].filter(source=SERVICE)["entry"]]
        return entries.filter(pl.col("external_id").is_in([f"{SERVICE}:{id}" for id in theirs]))

    def mend(self, wait: float = 0) -> None:
        """Sync again in the background, as the server's ids are no longer those that are known."""
        state = self._state(None)
        if self.all() and abs(time.time() - state.get(_MENDED, 0)) > MEND_AT_MOST_EVERY:
            state.update({_MENDED: time.time()})
            # A sync that is cut off resumes, so an exit need not wait for it.
            thread = threading.Thread(target=self._sync_all, name="subsonic sync", daemon=True)
            thread.start()
            thread.join(wait)

    def _sync_all(self) -> None:
        progress.note("The Subsonic server's songs have changed, so it is synced again.")
        for account in self.all():
            run = Syncs(self._store).run(SERVICE, account.listener, full=True, check=False)
            if run.trouble:
                progress.note(f"error: the sync of {run}: {run.trouble}")

    def _speaking_for(self, listener: str | None) -> list[Account]:
        """Their own account; or else the one that belongs to no listener; or else all at once."""
        if listener is None:
            return []
        accounts = self.all()
        if own := [account for account in accounts if account.listener == listener]:
            return own
        if self._store.listeners.is_owner(listener):
            return []
        return [account for account in accounts if account.listener is None] or accounts

    def _shown_to(self, listeners: list[str | None]) -> ServerIds:
        """What all their accounts are shown. One that has not told yet may see everything."""
        snapshot, states = self._store.snapshot(), [self._state(name) for name in listeners]
        told = {version: state for state in states if (version := state.get(_SONGS_VERSION))}
        views, key = _views.setdefault(snapshot, {}), tuple(sorted(told))
        if key not in views:
            ids = snapshot.ids_on(SERVICE)
            for state in told.values():
                if not (songs := set(state.get(_SONGS, ()))).issuperset(ids.tracks):
                    ids = among(ids, songs)
            views[key] = ids
        return views[key]

    def _state(self, listener: str | None) -> SyncState:
        return SyncState(self._store.database, SERVICE, listener)
