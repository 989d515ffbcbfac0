"""Says what a station's next pick is for: which hour, which slot of the clock, which share."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Floats, Indices, Mask, Weights
from segue.radio.hours import Hour, hour_at
from segue.radio.parts import Part, Week
from segue.radio.plan import Plan
from segue.radio.programme import zone_of
from segue.radio.quotas import Quotas
from segue.radio.rates import rates_of
from segue.radio.rests import NO_GAPS, UNKNOWN, Tempo
from segue.radio.rules import MOST, USUAL_TRACK_GAP
from segue.radio.scarcity import Scarcity

LEAST_RATE = 1e-6
TIGHT_PERIOD = 1.15 * USUAL_TRACK_GAP
"""A track that must come back sooner than this has no room to move under the usual gap."""
SHORTER_GAP = 0.6
"""Of its period."""
FAST_ROTATION = 0.02
"""A log that has more than this share of plays inside the usual gap did not keep that gap."""
ARTIST_ALLOWANCE = 1.3
SLOWEST_PACE = 100
PLAYS_REMEMBERED = 4_000
"""With their times: more than a day's."""
_NO_PLAYS = np.empty(0, np.int32)


class Director:
    """If it `follows_log`, tracks come as often as they did there, wherever no clock rules."""

    def __init__(
        self, catalog: Catalog, plan: Plan, playable: Mask | None, follows_log: bool
    ) -> None:
        self._catalog, self._plan, self.follows_log = catalog, plan, follows_log
        favour = rates_of(catalog).shares if follows_log else np.ones(len(catalog))
        self.week = Week(catalog, plan, playable, favour)
        self.quotas = Quotas(self.week, follows_log)
        self.tempo = self._tempo()
        self._scarcities = [Scarcity(self.week, part, plan.rules) for part in self.week.parts]
        self._zone = zone_of(plan.timezone)
        self._hour = Hour(0, 0, 0, (0, 0))
        self._part = self._position = self._played = 0
        self._starts: deque[float] = deque(maxlen=PLAYS_REMEMBERED)

    @property
    def part(self) -> Part:
        return self.week.parts[self._part]

    @property
    def scarcity(self) -> Scarcity:
        return self._scarcities[self._part]

    def leave_log(self) -> None:
        self.follows_log, self.quotas = False, Quotas(self.week, tiered=False)
        self.tempo = self._tempo()

    def slot(self, ahead: int = 0) -> str | None:
        """Of the clock, for the next pick or a later one."""
        clock = self.part.clock
        return clock[(self._position + ahead) % len(clock)] if clock else None

    def move_to(self, time: float) -> range | None:
        """If this is in a new hour, the places in the rotation of that hour's plays yesterday."""
        if self._hour.start <= time < self._hour.end:
            return None
        self._hour = hour_at(time, self._zone)
        if (part := int(self.week.part_of_hour[self._hour.of_week])) != self._part:
            if self.week.parts[part].clock != self.part.clock:
                self._position = 0
            self._part = part
            self.quotas.count(_NO_PLAYS, part)
        (start, end), starts = self._hour.yesterday, np.array(self._starts)
        places = self._played - len(starts) + np.flatnonzero((start <= starts) & (starts < end))
        return range(places[0], places[-1] + 1) if len(places) else range(0)

    def note(self, track: int, time: float, in_slot: bool) -> None:
        self.quotas.count(np.array([track], np.int32), self._part)
        self._position += in_slot
        self._starts.append(time)
        self._played += 1

    def replay(self, tracks: Indices, times: Floats, own: Mask, in_rotation: int) -> None:
        """Go on from these plays, of which the last `in_rotation` have places there."""
        self._starts = deque(times[len(times) - in_rotation :].tolist(), PLAYS_REMEMBERED)
        self._played, self._hour = in_rotation, Hour(0, 0, 0, (0, 0))
        parts = self._parts_at(times)
        self._part = int(parts[-1]) if len(parts) else 0
        self.quotas.forget()
        for run in np.split(np.arange(len(tracks)), np.flatnonzero(np.diff(parts)) + 1):
            self.quotas.count(tracks[run], int(parts[run[0]]) if len(run) else 0)
        same_clock = np.array([part.clock == self.part.clock for part in self.week.parts])[parts]
        begun = np.flatnonzero(~same_clock).max(initial=-1) + 1
        self._position = self._position_after(tracks[begun:][own[begun:]])

    def _parts_at(self, times: Floats) -> Indices:
        parts = np.zeros(len(times), np.int32)
        hour = self._hour
        for place, time in enumerate(times.tolist() if len(self.week.parts) > 1 else ()):
            if not hour.start <= time < hour.end:
                hour = hour_at(time, self._zone)
            parts[place] = self.week.part_of_hour[hour.of_week]
        return parts

    def _position_after(self, tracks: Indices) -> int:
        """Where the clock stands: the place from which it fits the last tracks best.

        A count would not do, as logs are cut short, picks are withdrawn and clocks are edited.
        """
        clock = self.part.clock
        if not clock:
            return 0
        latest = tracks[: -2 * len(clock) - 1 : -1]
        fits = np.array([self.week.members(slot)[latest] & (latest >= 0) for slot in clock])
        ages = np.arange(len(latest))
        positions = (len(tracks) + np.arange(len(clock))) % len(clock)
        scores = [fits[(p - 1 - ages) % len(clock), ages] @ 0.9**ages for p in positions]
        return int(positions[np.argmax(scores)])

    def _tempo(self) -> Tempo:
        parts, rules = self.week.parts, self._plan.rules
        clocked = any(part.clock for part in parts)
        gaps = self._shorter_gaps(parts) if rules.track_gap is None else NO_GAPS
        if not self.follows_log and not clocked:
            return Tempo(gaps=gaps)
        rates = self.week.rates()
        return Tempo(_periods(rates), UNKNOWN if clocked else self._paces(rates), gaps)

    def _shorter_gaps(self, parts: Sequence[Part]) -> Indices:
        """Where a plan or a dated log turns tracks over faster than the usual gap would allow."""
        planned = [part.rates for part in parts if part.clock or part.shares]
        if not planned and self.follows_log and self._catalog.lately is not None:
            shares = rates_of(self._catalog).shares
            if np.maximum(shares - 1 / USUAL_TRACK_GAP, 0).sum() > FAST_ROTATION:
                planned = [shares]
        if not planned:
            return NO_GAPS
        periods = _periods(np.max(planned, axis=0))
        return np.where(periods < TIGHT_PERIOD, SHORTER_GAP * periods, MOST).astype(np.int32)

    def _paces(self, rates: Floats) -> Weights:
        leads = self._catalog.attribute("artist").codes
        shares = np.bincount(leads, rates, self._catalog.credits.size)
        return np.minimum(_periods(ARTIST_ALLOWANCE * shares), np.float32(SLOWEST_PACE))


def _periods(rates: Array) -> Weights:
    return (1 / np.maximum(rates, LEAST_RATE)).astype(np.float32)
