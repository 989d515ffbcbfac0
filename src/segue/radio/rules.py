"""Rotation rules: how often an artist, album or song may come back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from enum import IntFlag, auto
from numbers import Real
from typing import Any, NamedTuple, TypeVar

from segue.core.errors import InputError

MOST = 1_000_000
MOST_WINDOWS = 8
USUAL_TRACK_GAP = 200
DAY = 86_400

Settings = TypeVar("Settings")


class Breach(IntFlag):
    """The rules, in the order in which they give way when no track keeps them all."""

    TIRED = auto()
    """Its track or artist could do with a longer rest. Like the next, it is never reported."""
    CROWDED = auto()
    """Its artist has been heard enough for now, though no rule says so."""
    SAME_HOUR = auto()
    TRACK_REST = auto()
    SONG_SPACING = auto()
    ALBUM_CAP = auto()
    ARTIST_CAP = auto()
    SONG_CAP = auto()
    ARTIST_SPACING = auto()
    MARGIN = auto()
    """No breach yet, but one if the queued tracks are cut short. It is never reported."""
    CLOCK = auto()
    ALBUM_LIMIT = auto()
    ARTIST_LIMIT = auto()
    ALBUM_RUN = auto()
    ARTIST_RUN = auto()
    SONG_REPEAT = auto()

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(str(rule.name).lower().replace("_", " ") for rule in self)


class Limit(NamedTuple):
    """At most so many plays of one song, album or artist in any stretch of `seconds`."""

    kind: str
    seconds: float
    most: int
    breach: Breach
    setting: str


@dataclass(frozen=True)
class Window:
    """Further limits, over a stretch of their own. 0 is no limit."""

    window: float = DAY
    artist_limit: int = 0
    album_limit: int = 0
    song_limit: int = 0

    def __post_init__(self) -> None:
        for field in fields(self):
            _check(field.name, getattr(self, field.name), field.type is int)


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
    track_gap: int | None = None
    """The fewest other tracks before a track returns. By default 200, and more in a playlist."""
    artist_minutes: float = 0
    """The least time from the end of an artist's track to the start of their next."""
    song_minutes: float = 0
    artist_daily: int = 0
    """The most tracks in any 24 hours."""
    song_daily: int = 0
    vary_hours: bool | None = None
    """No song in the hour that it had yesterday. By default, only a broadcast keeps this."""
    windows: Sequence[Window] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "windows", listed(Window, self.windows, "windows", MOST_WINDOWS))
        if self.vary_hours not in (None, True, False):
            raise InputError(f"vary_hours must be true or false, not {self.vary_hours!r}")
        if self.track_gap is not None:
            _check("track_gap", self.track_gap, whole=True)
        for field in fields(self):
            if field.type in (int, float):
                _check(field.name, getattr(self, field.name), field.type is int)

    @property
    def gap(self) -> int:
        return USUAL_TRACK_GAP if self.track_gap is None else int(self.track_gap)

    @property
    def limits(self) -> list[Limit]:
        """Those of the main window."""
        return _limits(self, Breach.SONG_REPEAT, Breach.ALBUM_LIMIT, Breach.ARTIST_LIMIT)

    @property
    def caps(self) -> list[Limit]:
        """Those of every other stretch of time."""
        caps = [
            Limit("artist", 60 * self.artist_minutes, 1, Breach.ARTIST_SPACING, "artist_minutes"),
            Limit("song", 60 * self.song_minutes, 1, Breach.SONG_SPACING, "song_minutes"),
            Limit("artist", DAY, self.artist_daily, Breach.ARTIST_CAP, "artist_daily"),
            Limit("song", DAY, self.song_daily, Breach.SONG_CAP, "song_daily"),
        ]
        for window in self.windows:
            caps += _limits(window, Breach.SONG_CAP, Breach.ALBUM_CAP, Breach.ARTIST_CAP)
        return [cap for cap in caps if cap.seconds and cap.most]


def amended(part: Settings, changes: Mapping[str, Any], noun: str) -> Settings:
    """A dataclass with these fields replaced. The `noun` names one that it lacks."""
    dataclass_: Any = part
    if unknown := changes.keys() - {field.name for field in fields(dataclass_)}:
        raise InputError(f"there is no {noun} {min(unknown, key=str)!r}")
    changed: Settings = replace(dataclass_, **changes)
    return changed


def listed(kind: type[Settings], items: object, name: str, most: int) -> tuple[Settings, ...]:
    """A list of dataclasses, each of which may be given as a mapping of its fields."""
    if not isinstance(items, list | tuple) or not all(isinstance(i, kind | Mapping) for i in items):
        raise InputError(f"{name} must be a list of tables of settings, not {items!r}")
    if len(items) > most:
        raise InputError(f"there may be {most} {name}, not {len(items):,}")
    noun = f"{kind.__name__.lower()} setting"
    return tuple(item if isinstance(item, kind) else amended(kind(), item, noun) for item in items)


def _limits(of: Rules | Window, *breaches: Breach) -> list[Limit]:
    limits = [
        Limit(kind, of.window, getattr(of, f"{kind}_limit"), breach, f"{kind}_limit")
        for kind, breach in zip(("song", "album", "artist"), breaches, strict=True)
    ]
    return [limit for limit in limits if limit.seconds and limit.most]


def _check(name: str, value: object, whole: bool) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= MOST or (whole and value % 1):
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{name} must be {kind} from 0 to {MOST:,}, not {value!r}")
