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
LONGEST_OPENING = 200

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
        rules = self.plan.rules
        if self.version == stored.version:
            self._review(log.within_reach(2 * rules.window, rules.artist_gap), now)
            return
        slots = self._within_reach(log)
        self._review(slots, now)
        steered = sum(slot.pick > stored.opened for slot in slots)
        earlier = log.plays_before(slots[0], self.station.memory - len(slots)) if slots else ()
        self.station.replay([airtime.airing_of(slot) for slot in slots], steered, earlier)
        self.version = stored.version

    def would_break(self, log: Log, request: Slot) -> tuple[str, ...]:
        """The rules that a request breaks at its place in the log."""
        before = [slot for slot in self._within_reach(log) if slot.place < request.place]
        self.version = None
        self.station.replay([airtime.airing_of(slot) for slot in before])
        return self.station.would_break(airtime.airing_of(request))

    def same_song(self, queue: Sequence[Slot], request: Slot) -> Slot | None:
        """The first of the queue that is a version of this song."""
        songs = [self.station.song_of(airtime.airing_of(s)) for s in (request, *queue)]
        for slot, song in zip(queue, songs[1:], strict=True):
            if song == songs[0] and (song >= 0 or slot.names == request.names):
                return slot
        return None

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

    def first_unplayable(self, queue: Sequence[Slot]) -> Slot | None:
        """The first queued pick that has since been banned, filtered out or removed."""
        own = [slot for slot in self._current(queue) if not slot.requested]
        found = zip(own, self._tracks(own), strict=True)
        forbids = self.station.playable.forbids
        return next((slot for slot, track in found if track < 0 or forbids(track)), None)

    def first_clash(self, queue: Sequence[Slot], aired: Slot) -> Slot | None:
        """The first queued pick that shares an artist or album with one that aired out of turn."""
        artists = set(self._artists([aired]).tolist())
        for slot in queue:
            same_album = aired.album is not None and slot.album == aired.album
            shared = same_album or not artists.isdisjoint(self._artists([slot]).tolist())
            if not slot.requested and (shared or slot.track_id == aired.track_id):
                return slot
        return None

    def _within_reach(self, log: Log) -> list[Slot]:
        """The slots that the rules' windows, their margin and the gaps can reach."""
        rules = self.plan.rules
        count = max(rules.artist_gap, rules.artist_run, rules.album_run, rules.gap, LONGEST_OPENING)
        return self._current(log.within_reach(self.station.reach + rules.window, count))

    def _review(self, slots: Sequence[Slot], now: float) -> None:
        rules = self.plan.rules
        self.station.margin = airtime.margin(slots, rules.window, now)
        neighbours = airtime.possible_neighbours(slots, rules.artist_gap, rules.window)
        # A request may air at any moment, whatever its place in the queue.
        requests = [slot for slot in slots if slot.requested and slot.state == SlotState.RESERVED]
        self.station.avoid = self._artists([*neighbours, *requests])
        self.station.time = airtime.next_start(slots, now)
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
