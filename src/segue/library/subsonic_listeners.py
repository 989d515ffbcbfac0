"""The people who reach Segue with their Subsonic account, and what their clients tell of them."""

import time
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import polars as pl

from segue.catalog.describing import Names
from segue.connectors.run import Run
from segue.connectors.subsonic.accounts import SERVICE, Accounts, among
from segue.connectors.subsonic.history import follow_stars
from segue.connectors.subsonic.playback import Playback
from segue.core.errors import InputError
from segue.core.http import Json
from segue.library.instant_mixes import InstantMixes
from segue.library.server_radio import ServerRadio, artists_on
from segue.live.cache import Recent
from segue.live.stations import LiveStations
from segue.models.registry import DEFAULT_MODEL
from segue.radio.personal.event import Event
from segue.storage.store import Store

CLIENTS_IN_MEMORY = 1_000
LISTING_KEPT_SECONDS = 3600
SAME_PLAY_SECONDS = 90
RECENT_EVENTS = 20
RATINGS = {1: "skipped", 2: "skipped", 4: "liked", 5: "liked"}


class SubsonicListeners:
    """Its callers answer for it that the server has accepted the account's login."""

    def __init__(self, store: Store, live: LiveStations, mixes: InstantMixes) -> None:
        self._store, self._profiles, self._mixes = store, live.profiles, mixes
        self._accounts = Accounts(store)
        self._playbacks: Recent[tuple[str, str], Playback] = Recent(CLIENTS_IN_MEMORY)
        self._listings: dict[str, tuple[float, Collection[str]]] = {}

    def address(self) -> str:
        """That of the synced server."""
        if not (accounts := self._accounts.all()):
            raise InputError("there is no server to stand in front of; run `segue sync subsonic`")
        return accounts[-1].url

    def admit(self, name: str, typed: str) -> tuple[str, bool]:
        """An account's listener, and whether they are new. `typed` is its name as it logged in."""
        synced = {a.user: a.listener for a in self._accounts.all() if a.listener}
        if listener := synced.get(name) or synced.get(typed):
            return listener, False
        if name in synced.values():
            raise InputError(f"the listener {name} has another account on the Subsonic server")
        listeners = self._store.listeners
        return name, name not in listeners.names() and listeners.ensure(name)

    def radio(self, who: str) -> ServerRadio:
        """An account that was never synced is offered all songs, until its own are listed."""
        if self._is_synced(who):
            return self._mixes.on(who, SERVICE)
        ids = self._accounts.ids(None)
        return self._mixes.on(
            who, SERVICE, among(ids, songs) if (songs := self._listing(who)) else ids
        )

    def kind_of(self, id: str) -> str | None:
        """Whether an id is known as that of a "song" or an "artist"."""
        if id in self._store.snapshot().ids_on(SERVICE).tracks:
            return "song"
        return "artist" if id in artists_on(self._store, SERVICE) else None

    def lacks_listing(self, who: str) -> bool:
        """Whether it is unknown which songs their account is shown."""
        return not (self._is_synced(who) or self._listing(who))

    def take_listing(self, who: str, songs: Collection[str]) -> None:
        self._listings[who] = time.monotonic(), songs
        if any(song not in self._store.last_seen.ids_on(SERVICE).tracks for song in songs):
            self.mend()

    def mend(self) -> None:
        """Sync again soon, as the server has other songs than are known."""
        self._accounts.mend()

    def scrobbled(self, who: str, client: str, plays: Sequence[tuple[str, float | None]]) -> None:
        """Store plays, each a song's id and its Unix time, if the client gave one."""
        with self._profiles.lock(who):
            for song, second in plays:
                if found := self._identify(who, song):
                    names, length = found
                    self._playback(who, client).scrobbled(str(names.track_id))
                    # A phone's clock may be ahead.
                    when = datetime.fromtimestamp(min(second or time.time(), time.time()), UTC)
                    id = second and f"subsonic play {song} {second}"
                    self._hear(
                        who, Event("played", **names._asdict(), time=when, id=id or None), length
                    )

    def reported(
        self, who: str, client: str, song: str, state: str, position: float, counts: bool = True
    ) -> None:
        """Follow a client's playback. One that scrobbles by itself says that no report `counts`."""
        with self._profiles.lock(who):
            if not (found := self._identify(who, song)):
                return
            playback, (names, length) = self._playback(who, client), found
            for kind, track_id, seconds in playback.report(
                str(names.track_id), length, state, position, time.monotonic()
            ):
                if counts or kind == "skipped":
                    names, length = self._profiles.identify(who, Names(track_id))
                    seconds = min(seconds, length)
                    began = datetime.now(UTC) - timedelta(seconds=seconds)
                    event = Event(kind, **names._asdict(), time=began, seconds=seconds)
                    self._hear(who, event, length)

    def starred(self, who: str, stars: Json) -> None:
        """Take all that the account has starred now, as a sync does."""
        follow_stars(Run(self._store, SERVICE, who), stars)

    def rated(self, who: str, song: str, rating: int) -> None:
        """A song's rating takes the place of its last one."""
        with self._profiles.lock(who):
            if found := self._identify(who, song):
                id = f"subsonic rating {found[0].track_id}"
                for kind in set(RATINGS.values()):
                    self._store.listeners.retract(who, kind, [id])
                if rating in RATINGS:
                    self._record(who, Event(RATINGS[rating], **found[0]._asdict(), id=id))

    def _hear(self, who: str, event: Event, length: float) -> None:
        """Store a play or a skip, unless another route has just brought it."""
        recent = self._store.listeners.events(who, RECENT_EVENTS, kind=event.kind)
        apart = (pl.col("time") - event.time).abs().dt.total_seconds()
        same = apart < min(SAME_PLAY_SECONDS, length / 2)
        if recent.filter(same, track_id=event.track_id).is_empty():
            # The radio's own picks weigh less, or it would soon be following itself.
            if self._mixes.has_offered(who, str(event.track_id)):
                event = replace(event, station_id=SERVICE, model=DEFAULT_MODEL)
            self._record(who, event)

    def _record(self, who: str, event: Event) -> None:
        if self._store.listeners.record(who, event):
            self._profiles.learn(who, event, self._store.listeners.revision(who))

    def _identify(self, who: str, song: str) -> tuple[Names, float] | None:
        """None for a podcast, or a song that the next sync will bring with its play count."""
        track_id = self._store.snapshot().ids_on(SERVICE).tracks.get(song)
        return self._profiles.identify(who, Names(track_id)) if track_id else None

    def _playback(self, who: str, client: str) -> Playback:
        playback = self._playbacks.take((who, client)) or Playback()
        self._playbacks.put((who, client), playback)
        return playback

    def _is_synced(self, who: str) -> bool:
        return any(account.listener == who for account in self._accounts.all())

    def _listing(self, who: str) -> Collection[str]:
        when, songs = self._listings.get(who, (0, ()))
        return songs if time.monotonic() - when < LISTING_KEPT_SECONDS else ()
