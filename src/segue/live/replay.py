"""Keeps a `Station` in memory in step with its stored log, replaying as seldom as it can."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from segue.catalog.describing import Names, names_of
from segue.catalog.matching import search_values
from segue.core.arrays import Indices
from segue.live import airtime
from segue.live.log import PLACES_PER_PICK, Log
from segue.live.records import Slot, SlotState, Stored
from segue.radio.personal.listener import Listener
from segue.radio.plan import Plan
from segue.radio.station import Pick

GRACE = 3600
"""How long a reservation outlasts the time at which its track would end."""
REVIEW_SECONDS = 15 * 60
"""Between reviews the margin only grows, which errs on the safe side."""
SLOW_PICK_SECONDS = 0.005

Resolve = Callable[[Iterable[str]], list[str]]


class Replay:
    def __init__(self, listener: Listener, plan: Plan, stored: Stored, resolve: Resolve) -> None:
        self.listener, self.plan, self.plan_text = listener, plan, stored.plan
        self.catalog, self._resolve = listener.catalog, resolve
        self.version: int | None = None
        """The version of the station whose log it holds."""
        # Without the count of picks, a seeded station would repeat its draws after each restart.
        seed = None if plan.seed is None else plan.seed + (stored.picks << 64)
        self.station = listener.play(replace(plan, seed=seed))
        self.slow = False
        """Whether its last picks took long, as under a narrow filter on a large catalog."""
        self._review_by = 0.0

    def is_current(self, stored: Stored, now: float) -> bool:
        return self.version == stored.version and now < self._review_by

    def catch_up(self, log: Log, stored: Stored, now: float) -> None:
        if self.version != stored.version:
            slots = self._current(log.within_reach(self.plan.rules))
            self._review(slots, now)
            steered = sum(slot.pick > stored.opened for slot in slots)
            self.station.replay([airtime.airing_of(slot) for slot in slots], since=steered)
            self.version = stored.version
        else:
            self._review(log.within_reach(self.plan.rules, gaps=False), now)

    def doubt(self) -> None:
        """Have the next `catch_up` look again at what may not have aired."""
        self._review_by = 0

    def pick(self, n: int) -> list[Pick]:
        picks: list[Pick] = []
        station, start = self.station, time.thread_time()
        while len(picks) < n and (chosen := station.next()):
            picks += chosen
            # Until it is confirmed, its air time is in doubt.
            margin = station.margin + self.catalog.durations[chosen[0].track]
            station.margin = min(float(margin), station.rules.window)
        self.slow = time.thread_time() - start > n * SLOW_PICK_SECONDS
        return picks

    def route(self, to: str, n: int) -> list[Pick]:
        self.station.margin = self.station.rules.window
        self.doubt()
        return self.station.route(to, n)

    def slots(self, picks: Sequence[Pick], stored: Stored, now: float) -> list[Slot]:
        slots, total = [], 0.0
        for number, (track, reason, relaxed) in enumerate(picks, stored.picks + 1):
            seconds = float(self.catalog.durations[track])
            total += seconds
            slot = reservation(number, names_of(self.catalog, track), seconds, reason, now, total)
            slots.append(slot._replace(relaxed=",".join(relaxed)) if relaxed else slot)
        return slots

    def first_banned(self, queue: Sequence[Slot]) -> Slot | None:
        banned = self.listener.bans.mask
        if banned is None:
            return None
        own = [slot for slot in self._current(queue) if not slot.requested]
        found = zip(own, self._tracks(own), strict=True)
        return next((slot for slot, track in found if track >= 0 and banned[track]), None)

    def first_clash(self, queue: Sequence[Slot], aired: Slot) -> Slot | None:
        """The first queued pick that shares an artist or album with one that aired out of turn."""
        artists = set(self._artists([aired]).tolist())
        for slot in queue:
            same_album = aired.album is not None and slot.album == aired.album
            shared = same_album or not artists.isdisjoint(self._artists([slot]).tolist())
            if not slot.requested and (shared or slot.track_id == aired.track_id):
                return slot
        return None

    def _review(self, slots: Sequence[Slot], now: float) -> None:
        rules = self.plan.rules
        self.station.margin = airtime.margin(slots, rules.window, now)
        neighbours = airtime.possible_neighbours(slots, rules.artist_gap, rules.window)
        self.station.avoid = self._artists(neighbours)
        waiting = (slot.expires for slot in slots if slot.state == SlotState.RESERVED)
        self._review_by = min([now + REVIEW_SECONDS, *waiting])

    def _tracks(self, slots: Sequence[Slot]) -> list[int]:
        tracks: list[int] = self.catalog.lookup([slot.track_id or "" for slot in slots]).tolist()
        return tracks

    def _artists(self, slots: Sequence[Slot]) -> Indices:
        offsets, artists, _ = self.catalog.credits
        credited = [
            artists[offsets[track] : offsets[track + 1]]
            if track >= 0
            else self.catalog.credited(slot.artist, slot.title)
            for slot, track in zip(slots, self._tracks(slots), strict=True)
        ]
        return np.concatenate([np.empty(0, np.int32), *credited])

    def _current(self, slots: Sequence[Slot]) -> list[Slot]:
        """With the ids of tracks that have since been merged replaced by the surviving ones."""
        pairs = zip(slots, self._tracks(slots), strict=True)
        missing = [slot.track_id for slot, track in pairs if track < 0 and slot.track_id]
        if not missing:
            return list(slots)
        now_called = dict(zip(missing, self._resolve(missing), strict=True))
        return [s._replace(track_id=now_called.get(s.track_id or "", s.track_id)) for s in slots]


def reservation(
    pick: int, names: Names, seconds: float, reason: str, now: float, ends_in: float
) -> Slot:
    place, expires = pick * PLACES_PER_PICK, now + ends_in + GRACE
    return Slot(
        pick, place, *names[:4], seconds, reason, "", False, SlotState.RESERVED, now, expires
    )


def still_possible(plan: Plan, listener: Listener, resolve: Resolve) -> Plan:
    """The plan without the tracks, artists or taste that have gone since it was made.

    Its filters stay as they are: they never give way.
    """
    catalog, steering = listener.catalog, plan.steering

    def present(ids: Sequence[str]) -> list[str]:
        return [track for track in resolve(ids) if catalog.lookup([track])[0] >= 0]

    artists = [name for name in steering.artists if len(search_values(catalog, "artist", name, 1))]
    gone = plan.taste is not None and plan.taste > listener.tastes().height
    start, near, taste = (
        present(steering.start),
        present(steering.near),
        None if gone else plan.taste,
    )
    return plan.changed(start=start, near=near, artists=artists, taste=taste)
