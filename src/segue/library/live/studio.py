"""Changes to a station, made to its stored log and to its copy in memory together.

The database is the truth. Memory holds only what can be rebuilt from it, so a restart, a refit
and a change by another process all have one remedy: replay the log.
"""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from segue.core.errors import StorageError
from segue.library.library import Library
from segue.library.live import airtime
from segue.library.live.audience import Audience
from segue.library.live.directory import Directory, advance
from segue.library.live.log import Log
from segue.library.live.names import Names
from segue.library.live.recent import Recent
from segue.library.live.records import Batch, Plan, Slot, State, Stored
from segue.library.live.tuner import Tuner, reservation, still_possible
from segue.radio.station import Pick

STATIONS_IN_MEMORY = 2_048

Choose = Callable[[Tuner], list[Pick]]


class Studio:
    """Call its methods while holding the listener's lock."""

    def __init__(self, library: Library, audience: Audience, clock: Callable[[], float]) -> None:
        self._library, self._audience, self._clock = library, audience, clock
        self._directory = Directory(library.database)
        self._tuners: Recent[int, Tuner] = Recent(STATIONS_IN_MEMORY)
        # A thread that waits here goes on at once, where SQLite would have it sleep and retry.
        self._writing = threading.RLock()

    @contextmanager
    def transaction(self, durable: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with self._writing, self._library.database.transaction(durable) as db:
                yield db
        except StorageError as error:
            if not _is_busy(error):
                self._tuners.clear()  # They may hold what was rolled back.
            raise

    @contextmanager
    def log(self, stored: Stored) -> Iterator[Log]:
        with self._library.database.connection() as db:
            yield Log(db, stored.key, self._clock())

    def reserve(self, who: str, station_id: str, choose: Choose) -> Batch:
        # Choosing holds no database lock, so another process may get there first: choose again.
        while True:
            stored = self._directory.find(who, station_id)
            tuner = self._tuner(who, stored)
            slots = self._choose(tuner, stored, choose)
            with self.transaction() as db:
                if batch := self._store(db, tuner, stored, slots):
                    return batch

    def reserve_at_once(self, who: str, station_id: str, choose: Choose) -> Batch | None:
        """None if the database is busy, or the station is slow or not wholly in memory."""
        if not self._writing.acquire(blocking=False):
            return None
        try:
            with self.transaction() as db:
                stored = self._directory.find(who, station_id)
                if not self._is_warm(who, stored) or not (tuner := self._tuners.take(stored.key)):
                    return None
                return self._store(db, tuner, stored, self._choose(tuner, stored, choose))
        except StorageError as error:
            if _is_busy(error):
                return None
            raise
        finally:
            self._writing.release()

    def enter(self, who: str, station_id: str, names: Names, seconds: float) -> Slot:
        """Queue a track that was chosen elsewhere."""
        with self.transaction() as db:
            stored, now = self._directory.find(who, station_id), self._clock()
            slot = reservation(stored.picks + 1, names, seconds, "requested", now, seconds)
            slot = slot._replace(requested=True)
            Log(db, stored.key, now).append([slot])
            advance(db, stored, 1)
            return slot

    def confirm(
        self, who: str, station_id: str, slot: Slot, state: State, heard: float | None
    ) -> Slot:
        with self.transaction() as db:
            stored = self._directory.find(who, station_id)
            changed, passed_over = Log(db, stored.key, self._clock()).confirm(slot, state, heard)
            advance(db, stored)
        # Most confirmations only say that what was presumed has happened, and need no replay.
        as_presumed = changed.place == slot.place and (
            airtime.airing_of(changed) == airtime.airing_of(slot)
        )
        if tuner := self._tuners.take(stored.key):
            if as_presumed and tuner.version == stored.version:
                tuner.version += 1
            if passed_over or slot.state == State.EXPIRED:
                tuner.doubt()
            self._tuners.put(stored.key, tuner)
        return changed

    def recall(
        self, who: str, station_id: str, first: Callable[[Tuner, Sequence[Slot]], Slot | None]
    ) -> list[int]:
        """Expire the queue from the slot that `first` finds, and return the picks that went."""
        stored = self._directory.find(who, station_id)
        with self.log(stored) as log:
            queue = log.queue()
            if not queue:
                return []
            tuner = self._tuner(who, stored)
            found = first(tuner, queue)
            self._tuners.put(stored.key, tuner)
            if found is None:
                return []
            with self.transaction() as db:
                log.recall(found)
                advance(db, self._directory.find(who, station_id))
        return [slot.pick for slot in queue if slot.place >= found.place and not slot.requested]

    def _choose(self, tuner: Tuner, stored: Stored, choose: Choose) -> list[Slot]:
        now = self._clock()
        if not tuner.is_current(stored, now):
            with self.log(stored) as log:
                tuner.catch_up(log, stored, now)
        return tuner.slots(choose(tuner), stored, now)

    def _store(
        self, db: sqlite3.Connection, tuner: Tuner, stored: Stored, slots: list[Slot]
    ) -> Batch | None:
        if not advance(db, stored, len(slots)):
            return None
        Log(db, stored.key, self._clock()).append(slots)
        tuner.version = stored.version + 1
        self._tuners.put(stored.key, tuner)
        return Batch(slots, tuner.station.shortfall)

    def _is_warm(self, who: str, stored: Stored) -> bool:
        tuner = self._tuners.peek(stored.key)
        if tuner is None or tuner.slow or tuner.plan_text != stored.plan:
            return False
        return tuner.listener is self._audience.at_hand(who, tuner.plan.model, stored.revision)

    def _tuner(self, who: str, stored: Stored) -> Tuner:
        """Takes it out of memory, so that work that fails leaves nothing half changed there."""
        tuner = self._tuners.take(stored.key)
        if tuner is not None and tuner.plan_text != stored.plan:
            tuner = None
        plan = Plan.from_json(stored.plan) if tuner is None else tuner.plan
        listener = self._audience.listener(who, plan.model, stored.revision)
        if tuner is not None and tuner.listener is listener:
            return tuner
        resolve = self._library.resolve
        plan = still_possible(Plan.from_json(stored.plan), listener, resolve)
        return Tuner(listener, plan, stored, resolve)


def _is_busy(error: StorageError) -> bool:
    return getattr(error.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
