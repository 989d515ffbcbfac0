"""What clients and live stations tell each other."""

from enum import StrEnum
from typing import NamedTuple

from segue.catalog.describing import Names
from segue.radio.plan import Plan

STATION_ID = "^[A-Za-z0-9_-]{1,64}$"
KEPT = 5_000
"""Slots stored for each station: more than a week on air."""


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

    @property
    def names(self) -> Names:
        return Names(self.track_id, self.artist, self.title, self.album)

    @property
    def air_seconds(self) -> float:
        """What the rules count for it."""
        if self.state == SlotState.SKIPPED:
            return self.heard or 0.0
        # A smaller shortfall, such as a crossfade, is left to the margin, which needs no replay.
        if self.heard is not None and self.heard < self.seconds / 2:
            return self.heard
        return self.seconds


class Batch(NamedTuple):
    slots: list[Slot]
    shortfall: str | None = None
    """Why there are fewer than were asked for."""
    notice: str | None = None
    """What to tell a person, once: that the start is banned, say."""


class Admission(NamedTuple):
    slot: Slot
    withdrawn: list[int]
    """Picks that should no longer air, as they clash with a request that went before them."""
    notice: str | None
    """Says so if the song was already queued."""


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
