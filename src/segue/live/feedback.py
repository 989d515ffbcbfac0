"""What follows from a listener's event: it is stored, learned from, and confirms a reservation."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache

from segue.catalog.describing import Names
from segue.core.errors import InputError, NotFoundError
from segue.live.directory import Directory
from segue.live.profiles import Profiles
from segue.live.records import Receipt, Slot, SlotState, Stored
from segue.live.replay import Replay
from segue.live.reservations import STATIONS_IN_MEMORY, Reservations
from segue.radio.personal.event import AIRINGS, KINDS, Event
from segue.radio.personal.signals import second_of
from segue.radio.plan import Plan
from segue.storage.listeners.naming import banned_names
from segue.storage.store import Store

_plan_of = lru_cache(STATIONS_IN_MEMORY)(Plan.from_json)


class EventRecorder:
    def __init__(
        self,
        store: Store,
        profiles: Profiles,
        reservations: Reservations,
        clock: Callable[[], float],
    ) -> None:
        self._store, self._clock = store, clock
        self._profiles, self._reservations = profiles, reservations
        self._directory = Directory(store.database)

    def take(self, who: str, event: Event, stored: Stored | None = None) -> Receipt:
        """Call it while holding the listener's lock. `stored` is its station, if just read."""
        airing, kept = event.kind in AIRINGS, event.kind in KINDS
        if airing and event.track_id and not event.station_id:
            event = replace(event, station_id=self._directory.holding(who, event.track_id))
        station_id, aired = event.station_id, None
        if stored is None and station_id is not None:
            stored = self._directory.find(who, station_id)
        slot, plan = (self._slot(stored, event), _plan_of(stored.plan)) if stored else (None, None)
        # Airplay is not taste: it goes into the station's log, and not into a history.
        on_broadcast = airing and plan is not None and plan.broadcast
        kept = kept and not on_broadcast
        names, seconds = Names(), 0.0
        if event.subject == "track" or not event.name_or_id:
            given = slot.names if slot else Names(event.track_id, event.artist, event.title)
            names, seconds = self._profiles.identify(who, given)
        if kept:
            model = plan.model if plan and slot and not slot.requested else None
            event = self._completed(who, event, names, model)
        with self._reservations.transaction(durable=kept):
            if kept and not self._store.listeners.record(who, event):
                return Receipt(False, [])
            if stored and on_broadcast and not self._is_new(stored, event):
                return Receipt(False, [])
            revision = self._store.listeners.revision(who)
            if station_id and airing:
                slot = slot or self._reservations.enter(who, station_id, names, seconds)
                state = SlotState(event.kind)
                time = self._clock() if event.time is None else second_of(event.time)
                aired = self._reservations.confirm(
                    who, station_id, slot, state, event.seconds, time
                )
        if kept:
            self._profiles.learn(who, event, revision)
        recall = self._reservations.recall
        if station_id and event.kind == "banned":
            return Receipt(True, recall(who, station_id, Replay.first_unplayable))
        if station_id and slot and aired and aired.place != slot.place:
            return Receipt(True, recall(who, station_id, lambda r, q: r.first_clash(q, aired)))
        return Receipt(True, [])

    def _is_new(self, stored: Stored, event: Event) -> bool:
        with self._reservations.log(stored) as log:
            return event.id is None or log.is_new(event.id, stored.picks)

    def _slot(self, stored: Stored, event: Event) -> Slot | None:
        with self._reservations.log(stored) as log:
            slot = None if event.pick is None else log.numbered(event.pick)
            if slot and event.track_id and slot.track_id not in (None, event.track_id):
                ours, theirs = self._store.resolve([str(slot.track_id), event.track_id])
                if ours != theirs:
                    raise InputError(f"pick {slot.pick} is not the track {event.track_id!r}")
            if not slot and event.track_id:
                return log.awaiting(event.track_id)
        if not slot and event.pick is not None:
            raise NotFoundError(f"the station has no pick {event.pick}")
        return slot

    def _completed(self, who: str, event: Event, names: Names, model: str | None) -> Event:
        """With its subject's names, its time, and the model that picked its track."""
        if event.subject == "filter":
            catalog = self._profiles.catalog(who)
            names = Names(title=banned_names(catalog, "filter", event.title or "")["title"])
        elif event.subject != "track":
            name = event.name_or_id or getattr(names, event.subject)
            if not name:
                raise InputError(f"the track has no {event.subject}")
            artist = (event.artist or names.artist) if event.subject == "album" else None
            names = Names(artist=artist)._replace(**{event.subject: name})
            if event.kind == "banned" and event.album and event.subject == "album" and not artist:
                meant = banned_names(self._profiles.catalog(who), "album", name)
                names = Names(artist=meant["artist"], album=meant["album"])
            elif event.subject == "genre" and not event.genre:
                names = Names(genre=name.strip("; ").partition(";")[0])  # Its main one.
        return replace(
            event,
            **names._asdict(),
            time=event.time or datetime.fromtimestamp(self._clock(), UTC),
            model=model,
        )
