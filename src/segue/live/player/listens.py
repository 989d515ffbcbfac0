"""What was heard of each pick, and the event that follows from it.

Tabs report stretches of a track. These only ever add up, so it does not matter in which order
they come, how often, or how late: the stored event is put right each time.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime

from segue.live.player.lineup import Lineup
from segue.live.player.state import STATION
from segue.live.records import Slot, SlotState
from segue.radio.personal.event import Event
from segue.storage.store import Store

ENOUGH_SHARE, ENOUGH_SECONDS = 0.5, 240
"""Either makes a play, as it does for scrobblers."""
NEARLY_ALL = 0.9
"""Skipping the rest is no dislike."""
ROUNDING_SECONDS = 0.3
LISTENS_KEPT = 2_000

Stretches = Sequence[Sequence[float]]


@dataclass
class Listen:
    stretches: Stretches = field(default_factory=list)
    duration: float = 0
    began: float | None = None
    ending: str | None = None
    """How a tab left it: "ended", "skipped", "passed" for lack of audio, or "dropped"."""
    stored_kind: str | None = None
    stored_seconds: float = 0

    @property
    def seconds(self) -> float:
        return round(sum(end - start for start, end in self.stretches), 2)

    @property
    def kind(self) -> str | None:
        """The event that it makes. Dragging to the end is a skip, and silence says nothing."""
        if not self.seconds:
            return None
        enough = min(ENOUGH_SHARE * self.duration, ENOUGH_SECONDS)
        if self.seconds >= (NEARLY_ALL * self.duration if self.ending == "skipped" else enough):
            return "played"
        return "skipped" if self.ending in ("ended", "skipped") else None


def joined(stretches: Iterable[Sequence[float]]) -> Stretches:
    """In order, with those that overlap made one."""
    result: list[list[float]] = []
    for start, end in sorted(map(tuple, stretches)):
        if result and start <= result[-1][1]:
            result[-1][1] = max(result[-1][1], end)
        elif end > start:
            result.append([start, end])
    return result


class Listens:
    def __init__(self, store: Store, lineup: Lineup) -> None:
        self._store, self._lineup = store, lineup

    def hear(
        self, slot: Slot, stretches: Stretches, duration: float | None, began: float, over: bool
    ) -> None:
        """Add what has sounded. The player may be `over` the pick by now."""
        listen = self._load(slot)
        listen.stretches = joined([*listen.stretches, *stretches])
        listen.duration = duration or listen.duration
        listen.began = listen.began or began
        if over:
            self._conclude(slot, listen)
        self._save(slot, listen)

    def end(self, slot: Slot, ending: str | None) -> None:
        listen = self._load(slot)
        listen.ending = listen.ending or ending
        self._conclude(slot, listen)
        self._save(slot, listen)

    def _conclude(self, slot: Slot, listen: Listen) -> None:
        kind, seconds, who = listen.kind, listen.seconds, self._lineup.who
        if kind is None:
            # A track with no audio was not turned down, so the station goes on from it.
            if listen.ending != "passed":
                self._lineup.confirm(slot, SlotState.SKIPPED, seconds)
        elif kind != listen.stored_kind or seconds > listen.stored_seconds + ROUNDING_SECONDS:
            id = f"{STATION}-{self._lineup.key}-{slot.pick}"
            began = datetime.fromtimestamp(listen.began or slot.reserved, UTC)
            if listen.stored_kind:
                self._store.listeners.retract(who, listen.stored_kind, [id])
            self._lineup.report(
                Event(kind, time=began, seconds=seconds, station_id=STATION, pick=slot.pick, id=id)
            )
            listen.stored_kind, listen.stored_seconds = kind, seconds

    def _load(self, slot: Slot) -> Listen:
        sql = "SELECT listen FROM listens WHERE station = ? AND pick = ?"
        rows = self._store.database.query(sql, (self._lineup.key, slot.pick))
        return Listen(**json.loads(rows[0][0])) if rows else Listen(duration=slot.seconds)

    def _save(self, slot: Slot, listen: Listen) -> None:
        key, text = self._lineup.key, json.dumps(asdict(listen))
        with self._store.database.transaction(durable=False) as db:
            db.execute("REPLACE INTO listens VALUES (?, ?, ?)", (key, slot.pick, text))
            oldest = slot.pick - LISTENS_KEPT
            db.execute("DELETE FROM listens WHERE station = ? AND pick < ?", (key, oldest))
