"""The slots of one listener's station "player": what has been on, and what is queued."""

from functools import cached_property

from segue.catalog.describing import Names
from segue.core.errors import NotFoundError
from segue.live.directory import Directory, advance
from segue.live.player.state import STATION
from segue.live.records import Slot, SlotState, Stored
from segue.live.replay import reservation
from segue.live.stations import LiveStations
from segue.radio.personal.event import Event
from segue.radio.personal.listener import Listener
from segue.radio.plan import Plan

RECENT = 60
"""Reaches from the end of the longest queue back to all that its reasons can name."""


class Lineup:
    """Use it while holding the listener's lock."""

    def __init__(self, stations: LiveStations, directory: Directory, who: str, now: float) -> None:
        self.stations, self.who = stations, who
        self._directory, self._now = directory, now

    @property
    def exists(self) -> bool:
        return bool(self._directory.summaries(self.who, STATION))

    @cached_property
    def key(self) -> int:
        return self._stored().key

    @property
    def plan(self) -> Plan:
        return self.stations.summary(self.who, STATION).plan

    @property
    def listener(self) -> Listener:
        return self.stations.profiles.listener(self.who, self.plan.model)

    def recent(self, limit: int = RECENT) -> list[Slot]:
        return self.stations.history(self.who, STATION, limit)

    def queue(self) -> list[Slot]:
        return self.stations.queue(self.who, STATION)

    def clear(self, *states: SlotState) -> bool:
        """Withdraw the picks that are in these states, and say whether there were any."""
        picks = [slot.pick for slot in self.recent() if slot.state in states]
        if picks:
            self.stations.withdraw(self.who, STATION, picks)
        return bool(picks)

    def numbered(self, pick: int | None) -> Slot | None:
        with self.stations.reservations.log(self._stored()) as log:
            return None if pick is None else log.numbered(pick)

    def aired(self, pick: int, track_id: str | None) -> Slot:
        """The slot of a pick that a tab has put on, even if it was withdrawn meanwhile."""
        slot = self.numbered(pick) or self._reinstate(pick, track_id)
        return slot if slot.confirmed else self.confirm(slot, SlotState.STARTED)

    def confirm(self, slot: Slot, state: SlotState, heard: float | None = None) -> Slot:
        return self.stations.reservations.confirm(self.who, STATION, slot, state, heard, self._now)

    def report(self, event: Event) -> None:
        self.stations.report(self.who, event)

    def _reinstate(self, pick: int, track_id: str | None) -> Slot:
        names, seconds = self.stations.profiles.identify(self.who, Names(track_id))
        slot = reservation(pick, names, seconds, "", self._now, seconds)
        with self.stations.reservations.transaction() as db:
            stored = self._stored()
            if pick > stored.picks:
                raise NotFoundError(f"the player has no pick {pick}")
            with self.stations.reservations.log(stored) as log:
                log.append([slot])
            advance(db, stored)
        # What was queued in its place did not reckon with it.
        slot = self.confirm(slot, SlotState.STARTED)
        self.clear(SlotState.RESERVED)
        return slot

    def _stored(self) -> Stored:
        return self._directory.find(self.who, STATION)
