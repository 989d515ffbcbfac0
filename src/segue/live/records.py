"""What clients and live stations tell each other."""

import json
from dataclasses import asdict, dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple, Self

from segue.models.registry import DEFAULT_MODEL
from segue.radio.rules import Rules
from segue.radio.steering import Steering


@dataclass(frozen=True)
class Plan:
    """All that defines a station, apart from what it has played."""

    steering: Steering = field(default_factory=Steering)
    rules: Rules = field(default_factory=Rules)
    taste: int | None = None
    seed: int | None = None
    name: str | None = None
    model: str = DEFAULT_MODEL

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        plan = json.loads(text)
        parts = {"steering": Steering(**plan["steering"]), "rules": Rules(**plan["rules"])}
        return cls(**plan | parts)


class SlotState(StrEnum):
    RESERVED = "reserved"
    EXPIRED = "expired"
    """Out of the queue. It may have aired unreported, or may yet, so the rules still count it."""
    STARTED = "started"
    PLAYED = "played"
    SKIPPED = "skipped"


class Slot(NamedTuple):
    """One track's turn on a station. Times are Unix seconds, by the server's clock."""

    pick: int
    """Its number on the station, never used twice."""
    place: int
    """Sorts slots in the order in which they aired, or are expected to."""
    track_id: str | None
    artist: str | None
    title: str | None
    album: str | None
    seconds: float
    reason: str
    relaxed: str
    """The rules that it breaks, separated by commas."""
    requested: bool
    """Whether it came from outside."""
    state: str
    reserved: float
    expires: float
    confirmed: float | None = None
    heard: float | None = None
    """Its seconds on air, if the client said."""


class Batch(NamedTuple):
    slots: list[Slot]
    shortfall: str | None = None
    """Why there are fewer than were asked for."""


class Report(NamedTuple):
    """Something that a listener did."""

    id: str
    kind: str
    """played, skipped, liked or banned; or started, which only confirms a reservation."""
    track_id: str | None = None
    station_id: str | None = None
    pick: int | None = None
    seconds: float | None = None
    time: datetime | None = None
    subject: str = "track"
    name: str | None = None
    """The artist, album or genre that is the subject; by default, the track's own."""


class Receipt(NamedTuple):
    new: bool
    """False if the event was known already."""
    withdrawn: list[int]
    """Picks of the event's station that should no longer air."""


class StationInfo(NamedTuple):
    id: str
    plan: Plan
    created: float
    picks: int


class Stored(NamedTuple):
    """A station's row, and the revision of its listener."""

    key: int
    plan: str
    picks: int
    opened: int
    version: int
    revision: int
