"""A station's slots in SQLite: reserving, confirming, expiring and withdrawing them."""

import json
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

from segue.live.records import KEPT, Slot, SlotState

PRUNE_EVERY = 100
PLACES_PER_PICK = 1 << 20
"""Leaves room between two picks for those that air out of turn."""
PLACES_PER_REQUEST = 64

_INSERT = (
    f"INSERT INTO slots (station, {', '.join(Slot._fields)}) VALUES (?{', ?' * len(Slot._fields)})"
)
# A reservation expires by the passing of time, so nothing has to sweep for it.
_STATE = "CASE WHEN state = 'reserved' AND expires <= :now THEN 'expired' ELSE state END"
_COLUMNS = ", ".join(_STATE if name == "state" else name for name in Slot._fields)


class Log:
    """The slots of the station with this `key`, as of `now`. Change them inside a transaction."""

    def __init__(self, db: sqlite3.Connection, key: int, now: float) -> None:
        self._db, self._key, self._now = db, key, now

    def append(self, slots: Sequence[Slot]) -> None:
        self._db.executemany(_INSERT, [(self._key, *slot) for slot in slots])
        if any(slot.pick % PRUNE_EVERY == 0 for slot in slots):
            oldest = slots[-1].place - KEPT * PLACES_PER_PICK
            self._run("DELETE FROM slots WHERE station = :key AND place <= :oldest", oldest=oldest)
            stale = "DELETE FROM broadcast_events WHERE station = :key AND pick <= :oldest"
            self._run(stale, oldest=slots[-1].pick - KEPT)

    def latest(self, limit: int) -> list[Slot]:
        """Oldest first, as are all lists of slots."""
        return list(self._newest_first(limit=limit))[::-1]

    def within_reach(self, span: float, count: int) -> list[Slot]:
        """The latest slots: more than `span` seconds of them, and at least `count`."""
        slots: list[Slot] = []
        seconds = 0.0
        for slot in self._newest_first():
            if seconds > span and len(slots) >= count:
                break
            slots.append(slot)
            seconds += slot.air_seconds
        return slots[::-1]

    def plays_before(self, slot: Slot, limit: int) -> list[tuple[str | None, float]]:
        """Only the ids and times, which are much quicker to read than whole slots."""
        rows = self._run(
            "SELECT track_id, coalesce(confirmed, reserved) FROM slots "
            "WHERE station = :key AND place < :place ORDER BY place DESC LIMIT :n",
            place=slot.place,
            n=max(limit, 0),
        )
        return rows.fetchall()[::-1]

    def free_place_before(self, slot: Slot) -> int:
        place = slot.place - PLACES_PER_REQUEST
        while next(self._newest_first("place = :place", 1, place=place), None):
            place -= PLACES_PER_REQUEST
        return place

    def is_new(self, event_id: str, pick: int) -> bool:
        """Note a broadcast's event, which came when the station was at this pick."""
        noting = "INSERT OR IGNORE INTO broadcast_events VALUES (:key, :id, :pick)"
        return self._run(noting, id=event_id, pick=pick).rowcount > 0

    def queue(self) -> list[Slot]:
        return list(self._newest_first("state = 'reserved' AND expires > :now"))[::-1]

    def numbered(self, pick: int) -> Slot | None:
        return next(self._newest_first("pick = :pick", 1, pick=pick), None)

    def awaiting(self, track_id: str) -> Slot | None:
        """The slot that a report of this track most likely means."""
        last = self._last_confirmed()
        if last is not None and last.track_id == track_id and last.state == SlotState.STARTED:
            return last
        found = list(self._newest_first("track_id = :id AND confirmed IS NULL", id=track_id))
        queued = [slot for slot in reversed(found) if slot.state == SlotState.RESERVED]
        on_air = [last] if last is not None and last.track_id == track_id else []
        return next(iter(queued + on_air + found), None)

    def confirm(
        self, slot: Slot, state: SlotState, heard: float | None, time: float
    ) -> tuple[Slot, bool]:
        """Record that a slot aired. Returns it as changed, and whether others were passed over."""
        changed, passed = slot._replace(state=state, heard=heard), False
        if slot.confirmed is None:
            last = self._last_confirmed()
            after = 0 if last is None else last.place
            changed = changed._replace(confirmed=time)
            if slot.requested or slot.place < after:
                changed = changed._replace(place=after + 1)
            else:
                passed = self._expire(after + 1, slot.place)
        elif state is SlotState.STARTED:
            return slot, False
        self._run(
            "UPDATE slots SET place = :place, state = :state, confirmed = :confirmed, "
            "heard = :heard WHERE station = :key AND place = :former",
            former=slot.place,
            **changed._asdict(),
        )
        return changed, passed

    def recall(self, first: Slot) -> None:
        """Expire the queue from this slot on, as each pick rests on those before it."""
        self._expire(first.place, sys.maxsize)

    def remove(self, picks: Sequence[int]) -> None:
        self._run(
            "DELETE FROM slots WHERE station = :key AND confirmed IS NULL "
            "AND pick IN (SELECT value FROM json_each(:picks))",
            picks=json.dumps(picks),
        )

    def _last_confirmed(self) -> Slot | None:
        return next(self._newest_first("confirmed IS NOT NULL", 1), None)

    def _expire(self, start: int, stop: int) -> bool:
        """Outside requests stay: the station cannot know when they will air."""
        changed = self._run(
            "UPDATE slots SET expires = min(expires, :now) WHERE station = :key "
            "AND place >= :start AND place < :stop AND confirmed IS NULL AND NOT requested",
            start=start,
            stop=stop,
        )
        return changed.rowcount > 0

    def _newest_first(self, condition: str = "1", limit: int = -1, **values: Any) -> Iterator[Slot]:
        query = f"SELECT {_COLUMNS} FROM slots WHERE station = :key AND {condition} "
        with closing(self._run(query + "ORDER BY place DESC LIMIT :n", n=limit, **values)) as rows:
            yield from map(Slot._make, rows)

    def _run(self, statement: str, **values: Any) -> sqlite3.Cursor:
        return self._db.execute(statement, {"key": self._key, "now": self._now, **values})
