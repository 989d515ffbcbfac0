"""Something that a listener did, in the one form that it has from any interface to the store."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self

from segue.core.errors import InputError

MOST_PLAYS = 1_000
"""Of one track without a time. A player left on repeat should not become the whole profile."""
KINDS = ("played", "skipped", "liked", "banned")
"""Those that are stored. `started` only tells a live station what is on air."""
HEARD = ("played", "skipped")
AIRINGS = ("started", *HEARD)
SUBJECTS = {
    "track": "title",
    "album": "album",
    "artist": "artist",
    "genre": "genre",
    "filter": "title",
}
"""What an event can be about, and the field that names it. A filter is as "album=*Live*"."""


@dataclass(frozen=True)
class Event:
    """A subject other than the track is the one that is named, or else the track's own."""

    kind: str
    subject: str = "track"
    track_id: str | None = None
    artist: str | None = None
    title: str | None = None
    album: str | None = None
    genre: str | None = None
    time: datetime | None = field(default_factory=lambda: datetime.now(UTC))
    seconds: float | None = None
    """How much was heard."""
    station_id: str | None = None
    pick: int | None = None
    """The station's reservation that it is about. It can stand for the track."""
    model: str | None = None
    id: str | None = None
    """Chosen by a client, so that sending the event again changes nothing."""

    def __post_init__(self) -> None:
        for value, known in ((self.kind, (*KINDS, "started")), (self.subject, SUBJECTS)):
            if value not in known:
                raise InputError(f"an event cannot be {value!r}; choose from {', '.join(known)}")
        if self.kind in AIRINGS and self.subject != "track":
            raise InputError(f"only a track can be {self.kind}")
        if self.subject == "filter" and self.kind != "banned":
            raise InputError("a filter can only be banned")
        if not isinstance(self.time, datetime | None) or not (self.seconds or 0) >= 0:
            raise InputError("an event's time must be a datetime, and its seconds 0 or more")
        if self.pick is not None and self.station_id is None:
            raise InputError("a pick needs the station_id that it belongs to")
        if not (self.track_id or getattr(self, SUBJECTS[self.subject])) and self.pick is None:
            raise InputError(f"the event names no {self.subject}: give a track_id, pick or name")

    @classmethod
    def about(cls, kind: str, subject: str, name_or_id: str, **details: Any) -> Self:
        named = SUBJECTS[subject] if subject in SUBJECTS and subject != "track" else "track_id"
        details[named] = name_or_id
        return cls(kind, subject, **details)

    @property
    def name_or_id(self) -> str | None:
        return self.track_id if self.subject == "track" else getattr(self, SUBJECTS[self.subject])
