"""Rotation rules: how often an artist, album or song may come back."""

from dataclasses import dataclass, fields
from enum import IntFlag, auto
from numbers import Real

from segue.core.errors import InputError

MOST = 1_000_000


class Breach(IntFlag):
    """The rules, in the order in which they give way when no track keeps them all."""

    TIRED = auto()
    """Its track or artist could do with a longer rest. Like the next, it is never reported."""
    CROWDED = auto()
    """Its artist would leave the last picks with too few others."""
    TRACK_REST = auto()
    ARTIST_SPACING = auto()
    MARGIN = auto()
    """No breach yet, but one if the queued tracks are cut short. It is never reported."""
    ALBUM_LIMIT = auto()
    ARTIST_LIMIT = auto()
    ALBUM_RUN = auto()
    ARTIST_RUN = auto()
    SONG_REPEAT = auto()

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(str(rule.name).lower().replace("_", " ") for rule in self)


@dataclass(frozen=True)
class Rules:
    """Limits on a station's rotation. 0 turns a rule off."""

    window: float = 3 * 3600
    """The seconds of any stretch in which the three limits hold."""
    artist_limit: int = 4
    album_limit: int = 3
    song_limit: int = 1
    """Counts every version of a song."""
    artist_run: int = 3
    """The most tracks in a row."""
    album_run: int = 2
    artist_gap: int = 3
    """The fewest other tracks between two of one artist."""
    track_gap: int = 200
    """The fewest other tracks before a track returns."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value, whole = getattr(self, field.name), field.type is int
            if (
                not isinstance(value, Real)
                or not 0 <= float(value) <= MOST
                or (whole and value % 1)
            ):
                kind = "a whole number" if whole else "a number"
                raise InputError(f"{field.name} must be {kind} from 0 to {MOST:,}, not {value!r}")
