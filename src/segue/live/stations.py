"""Live stations: fetching reserves a track, an event confirms it, and the rules count both."""

import re
import secrets
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from segue.catalog.describing import Names
from segue.core import progress
from segue.core.errors import InputError, NotFoundError, NotReadyError
from segue.live.directory import Directory, advance
from segue.live.feedback import EventRecorder
from segue.live.models import ModelsInUse
from segue.live.profiles import Profiles
from segue.live.records import (
    KEPT,
    STATION_ID,
    Admission,
    Batch,
    Receipt,
    Slot,
    StationInfo,
    Stored,
)
from segue.live.replay import Replay
from segue.live.reservations import Confine, Reservations
from segue.radio.personal.event import AIRINGS, Event
from segue.radio.plan import Plan, check_count
from segue.radio.station import Station
from segue.storage.store import Store

T = TypeVar("T")


class LiveStations:
    """Safe to call from any thread. `who` is a listener's name, and station ids are their own."""

    def __init__(
        self,
        store: Store,
        clock: Callable[[], float] = time.time,
        confine: Confine = lambda who, station: None,
    ) -> None:
        self.models = ModelsInUse(store)
        self._store, self._clock, self._confine = store, clock, confine
        self._directory = Directory(store.database)
        self.profiles = Profiles(store, self.models)
        self.reservations = Reservations(store, self.profiles, clock, confine)
        self._recorder = EventRecorder(store, self.profiles, self.reservations, clock)

    def audition(self, who: str, plan: Plan) -> Station:
        """A station on this plan that is not kept."""
        for guest in plan.guests:
            self._store.listeners.require(guest)
        listener = self.profiles.listener(who, plan.model, None, plan.guests)
        if plan.steering.favourites and not listener.has_favourites:
            raise NotReadyError(f"{who!r} has no favourites yet; like or star tracks or albums")
        return listener.play(self._current(plan))

    def rehearse(self, who: str, plan: Plan) -> Station:
        """As `audition`, but confined as a station that is kept would be."""
        station = self.audition(who, plan)
        self._confine(who, station)
        return station

    def summaries(self, who: str) -> list[StationInfo]:
        return self._directory.summaries(who)

    def summary(self, who: str, station_id: str) -> StationInfo:
        for summary in self._directory.summaries(who, station_id):
            return summary
        raise NotFoundError(f"there is no station {station_id!r}")

    def open(self, who: str, plan: Plan, station_id: str | None = None) -> str:
        """A new station, or the one with this id under this plan, with its history intact."""
        station_id = station_id or secrets.token_hex(8)
        if not isinstance(plan, Plan) or not re.fullmatch(STATION_ID, station_id):
            raise InputError("a station needs a Plan, and an id of 1 to 64 letters, digits, - or _")
        with self.profiles.lock(who):
            self._save(who, station_id, plan)
        return station_id

    def steer(self, who: str, station_id: str, **changes: Any) -> None:
        """Change only these settings. A `start` or `artists` replaces the old direction."""
        if reopen := bool(changes.get("start") or changes.get("artists")):
            changes = {"start": (), "near": (), "artists": ()} | changes
        with self.profiles.lock(who):
            plan = self.summary(who, station_id).plan.changed(**changes)
            self._save(who, station_id, plan, reopen)

    def close(self, who: str, station_id: str) -> None:
        with self.profiles.lock(who):
            self._directory.delete(self._directory.find(who, station_id).key)

    def next(self, who: str, station_id: str, n: int = 1) -> Batch:
        check_count("n", n)
        with self.profiles.lock(who):
            return self.reservations.reserve(who, station_id, lambda replay: replay.pick(n))

    def never_wait(self) -> None:
        """Prepare this thread, as an event loop's, for `next_at_once` and `report_at_once`."""
        self._store.database.never_wait()

    def next_at_once(self, who: str, station_id: str, n: int = 1) -> Batch | None:
        """As `next`, but None if it would have to wait for a lock, or to load anything."""
        reserve = partial(self.reservations.reserve_warm, choose=lambda replay: replay.pick(n))
        return self._at_once(who, station_id, reserve)

    def route(self, who: str, station_id: str, to: str, n: int) -> Batch:
        """Reserve a smooth path of `n` tracks, from the end of the queue to the track `to`."""
        (to,) = self._store.resolve([to])
        with self.profiles.lock(who):
            return self.reservations.reserve(who, station_id, lambda replay: replay.route(to, n))

    def request(
        self,
        who: str,
        station_id: str,
        track_id: str | None = None,
        artist: str | None = None,
        title: str | None = None,
        album: str | None = None,
        seconds: float | None = None,
        next: bool = False,
    ) -> Slot:
        """Queue a track chosen elsewhere, catalogued or not, so that the rules count it."""
        admission = self.admit(
            who, station_id, Names(track_id, artist, title, album), seconds, next
        )
        if admission.notice:
            progress.note(admission.notice)
        return admission.slot

    def admit(
        self, who: str, station_id: str, track: Names, seconds: float | None, next: bool
    ) -> Admission:
        """As `request`, with what a client should know besides."""
        names, duration = self.profiles.identify(who, track)
        with self.profiles.lock(who):
            return self.reservations.admit(who, station_id, names, seconds or duration, next)

    def withdraw(
        self,
        who: str,
        station_id: str,
        picks: Iterable[int] | None = None,
        after: int | None = None,
    ) -> None:
        """Take back reservations that will never air: `picks`, all `after` one, or the queue."""
        with self.profiles.lock(who), self.reservations.transaction() as db:
            stored = self._directory.find(who, station_id)
            if after is not None:
                picks = range(max(after, stored.picks - KEPT) + 1, stored.picks + 1)
            with self.reservations.log(stored) as log:
                log.remove([slot.pick for slot in log.queue()] if picks is None else list(picks))
            advance(db, stored)

    def queue(self, who: str, station_id: str) -> list[Slot]:
        with self.profiles.lock(who):
            self.reservations.recall(who, station_id, Replay.first_unplayable)
            with self.reservations.log(self._directory.find(who, station_id)) as log:
                return log.queue()

    def history(self, who: str, station_id: str, limit: int = 100) -> list[Slot]:
        """The latest slots in the order of air, with the queue last."""
        with self.reservations.log(self._directory.find(who, station_id)) as log:
            return log.latest(limit)

    def report(self, who: str, event: Event) -> Receipt:
        """Store the event, teach it to the listener's stations, and confirm its reservation."""
        with self.profiles.lock(who):
            return self._recorder.take(who, event)

    def report_at_once(self, who: str, event: Event) -> Receipt | None:
        """As `report`, for an airing on a station, but None if it would have to wait.

        Acknowledge it only after a `flush`, which can serve many.
        """
        if event.station_id is None or event.kind not in AIRINGS:
            return None
        return self._at_once(who, event.station_id, partial(self._recorder.take, who, event))

    def flush(self) -> None:
        """Wait until all that has been reported is on disk."""
        self._store.database.flush()

    def _at_once(self, who: str, station_id: str, work: Callable[[Stored], T]) -> T | None:
        lock = self.profiles.lock(who)
        if not lock.acquire(blocking=False):
            return None
        try:
            return self.reservations.at_once(who, station_id, work)
        finally:
            lock.release()

    def _save(self, who: str, station_id: str, plan: Plan, reopen: bool = False) -> None:
        self.audition(who, plan).check()  # Also refuses a plan that names what the catalog lacks.
        before = self._directory.summaries(who, station_id)
        reopen = reopen or not before or self._opening(before[0].plan) != self._opening(plan)
        self._directory.save(who, station_id, self._current(plan), reopen, self._clock())
        self.reservations.recall(who, station_id, Replay.first_unplayable)

    def _current(self, plan: Plan) -> Plan:
        """The plan with the ids that its tracks have today."""
        steering, resolve = plan.steering, self._store.resolve
        return plan.changed(start=resolve(steering.start), near=resolve(steering.near))

    def _opening(self, plan: Plan) -> object:
        return self._store.resolve(plan.steering.start), plan.steering.artists
