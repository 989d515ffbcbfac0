"""Changes to a station, made to its stored log and to its copy in memory together.

The database is the truth. Memory holds only what can be rebuilt from it, so a restart, a refit
and a change by another process all have one remedy: replay the log.
"""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from segue.catalog.describing import Names
from segue.core.errors import StorageError
from segue.live import airtime
from segue.live.cache import Recent
from segue.live.directory import Directory, advance
from segue.live.log import Log
from segue.live.profiles import Profiles
from segue.live.records import Admission, Batch, Slot, SlotState, Stored
from segue.live.replay import Replay, reservation, still_possible
from segue.radio.plan import Plan
from segue.radio.station import Pick, Station
from segue.storage.store import Store

STATIONS_IN_MEMORY = 2_048
BRIEF_WAIT_SECONDS = 0.005
"""With no wait, one call in a thread would send the next to a thread too, and so on for ever."""

T = TypeVar("T")
Choose = Callable[[Replay], list[Pick]]
Confine = Callable[[str, Station], None]
"""Keeps a station to the tracks that this listener can be given the sound of."""


class Reservations:
    """Call its methods while holding the listener's lock."""

    def __init__(
        self, store: Store, profiles: Profiles, clock: Callable[[], float], confine: Confine
    ) -> None:
        self._store, self._profiles, self._clock = store, profiles, clock
        self._confine = confine
        self._directory = Directory(store.database)
        self._replays: Recent[int, Replay] = Recent(STATIONS_IN_MEMORY)
        # A thread that waits here goes on at once, where SQLite would have it sleep and retry.
        self._writing = threading.RLock()

    @contextmanager
    def transaction(self, durable: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with self._writing, self._store.database.transaction(durable) as db:
                yield db
        except StorageError as error:
            if not _is_busy(error):
                self._replays.clear()  # They may hold what was rolled back.
            raise

    @contextmanager
    def log(self, stored: Stored) -> Iterator[Log]:
        with self._store.database.connection() as db:
            yield Log(db, stored.key, self._clock())

    def reserve(self, who: str, station_id: str, choose: Choose) -> Batch:
        # Choosing holds no database lock, so another process may get there first: choose again.
        while True:
            stored = self._directory.find(who, station_id)
            replay = self._replay(who, stored)
            slots = self._choose(replay, stored, choose)
            with self.transaction() as db:
                if batch := self._save(db, replay, stored, slots):
                    return batch

    def at_once(self, who: str, station_id: str, work: Callable[[Stored], T]) -> T | None:
        """Do the work in one transaction, which is not durable.

        None if the database is busy, or the station is slow or not wholly in memory.
        """
        if not self._writing.acquire(timeout=BRIEF_WAIT_SECONDS):
            return None
        stored = None
        try:
            with self.transaction():
                stored = self._directory.find(who, station_id)
                return work(stored) if self._is_warm(who, stored) else None
        except BaseException as error:
            if stored is not None:
                self._profiles.roll_back(who, stored.revision)
            if _is_busy(error):
                return None
            raise
        finally:
            self._writing.release()

    def reserve_warm(self, stored: Stored, choose: Choose) -> Batch | None:
        """Work for `at_once`."""
        if not (replay := self._replays.take(stored.key)):
            return None
        with self.transaction() as db:
            return self._save(db, replay, stored, self._choose(replay, stored, choose))

    def enter(self, who: str, station_id: str, names: Names, seconds: float) -> Slot:
        """Log a track that aired unannounced."""
        with self.transaction() as db:
            stored, now = self._directory.find(who, station_id), self._clock()
            slot = _request(stored, names, seconds, now)
            Log(db, stored.key, now).append([slot])
            advance(db, stored, 1)
            return slot

    def admit(
        self, who: str, station_id: str, names: Names, seconds: float, first: bool
    ) -> Admission:
        """Queue a request, last or `first`, and say what it breaks."""
        while True:
            stored = self._directory.find(who, station_id)
            replay, slot = (
                self._replay(who, stored),
                _request(stored, names, seconds, self._clock()),
            )
            with self.log(stored) as log:
                queue = log.queue()
                if first and queue:
                    slot = slot._replace(place=log.free_place_before(queue[0]))
                relaxed, twin = replay.would_break(log, slot), replay.same_song(queue, slot)
            self._replays.put(stored.key, replay)
            slot = slot._replace(relaxed=",".join(relaxed))
            with self.transaction() as db:
                if advance(db, stored, 1):
                    Log(db, stored.key, self._clock()).append([slot])
                    break
        withdrawn = (
            self.recall(who, station_id, lambda r, q: r.first_clash(q, slot)) if first else []
        )
        notice = f"This song was already queued, as pick {twin.pick}." if twin else None
        return Admission(slot, withdrawn, notice)

    def confirm(
        self,
        who: str,
        station_id: str,
        slot: Slot,
        state: SlotState,
        heard: float | None,
        time: float,
    ) -> Slot:
        with self.transaction() as db:
            stored = self._directory.find(who, station_id)
            log = Log(db, stored.key, self._clock())
            changed, passed_over = log.confirm(slot, state, heard, time)
            advance(db, stored)
        # Most confirmations only say that what was presumed has happened, and need no replay.
        before, after = (airtime.airing_of(s)._replace(time=0) for s in (slot, changed))
        as_presumed = changed.place == slot.place and after == before
        if replay := self._replays.take(stored.key):
            if as_presumed and replay.version == stored.version:
                replay.version += 1
            out_of_turn = passed_over or slot.state == SlotState.EXPIRED or slot.requested
            if out_of_turn or replay.plan.is_timed:
                replay.doubt()
            self._replays.put(stored.key, replay)
        return changed

    def recall(
        self, who: str, station_id: str, first: Callable[[Replay, Sequence[Slot]], Slot | None]
    ) -> list[int]:
        """Expire the queue from the slot that `first` finds, and return the picks that went."""
        stored = self._directory.find(who, station_id)
        with self.log(stored) as log:
            queue = log.queue()
            if not queue:
                return []
            replay = self._replay(who, stored)
            found = first(replay, queue)
            self._replays.put(stored.key, replay)
            if found is None:
                return []
            with self.transaction() as db:
                log.recall(found)
                advance(db, self._directory.find(who, station_id))
        return [slot.pick for slot in queue if slot.place >= found.place and not slot.requested]

    def _choose(self, replay: Replay, stored: Stored, choose: Choose) -> list[Slot]:
        now = self._clock()
        if not replay.is_current(stored, now):
            with self.log(stored) as log:
                replay.catch_up(log, stored, now)
        return replay.slots(choose(replay), stored, now)

    def _save(
        self, db: sqlite3.Connection, replay: Replay, stored: Stored, slots: list[Slot]
    ) -> Batch | None:
        if not advance(db, stored, len(slots)):
            return None
        Log(db, stored.key, self._clock()).append(slots)
        replay.version = stored.version + 1
        self._replays.put(stored.key, replay)
        notices, replay.station.notices = replay.station.notices, []
        return Batch(slots, replay.station.shortfall, " ".join(notices) or None)

    def _is_warm(self, who: str, stored: Stored) -> bool:
        replay = self._replays.peek(stored.key)
        if replay is None or replay.slow or replay.plan_text != stored.plan:
            return False
        model, guests = replay.plan.model, replay.plan.guests
        return replay.listener is self._profiles.at_hand(who, model, stored.revision, guests)

    def _replay(self, who: str, stored: Stored) -> Replay:
        """Takes it out of memory, so that work that fails leaves nothing half changed there."""
        replay = self._replays.take(stored.key)
        if replay is not None and replay.plan_text != stored.plan:
            replay = None
        plan = Plan.from_json(stored.plan) if replay is None else replay.plan
        listener = self._profiles.listener(who, plan.model, stored.revision, plan.guests)
        if replay is not None and replay.listener is listener:
            return replay
        resolve = self._store.resolve
        plan = still_possible(Plan.from_json(stored.plan), listener, resolve)
        replay = Replay(listener, plan, stored, resolve)
        self._confine(who, replay.station)
        return replay


def _request(stored: Stored, names: Names, seconds: float, now: float) -> Slot:
    slot = reservation(stored.picks + 1, names, seconds, "requested", now, seconds)
    return slot._replace(requested=True)


def _is_busy(error: BaseException) -> bool:
    return getattr(error.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
