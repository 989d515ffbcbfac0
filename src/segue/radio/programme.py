"""The settings that shape a station's week: its clock, its shares and its dayparts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from segue.core.errors import InputError
from segue.radio.steering import as_lists, as_names

ANY = "any"
"""The slot of a clock that every track fits."""
DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
WEEK_HOURS = 7 * 24
MOST_SLOTS = 100
MOST_SHARES = 30
MOST_DAYPARTS = 50
_HOURS = re.compile(r"\s*(\d\d?)(?::00)?\s*-\s*(\d\d?)(?::00)?\s*")


@dataclass(frozen=True)
class Daypart:
    """What differs from the rest of the plan in some hours of the week."""

    name: str | None = None
    days: Sequence[str] = ()
    """Such as "sat" or "mon-fri". By default, all."""
    hours: str = "0-24"
    """From and until, as in "6-10". "22-6" runs into the next day."""
    allow: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Replaces the station's list for each attribute here."""
    exclude: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Adds to the station's."""
    shares: Mapping[str, float] = field(default_factory=dict)
    """Adds to the station's, and replaces those of the same name."""
    clock: Sequence[str] | None = None
    """Replaces the station's. An empty one turns that off."""

    def __post_init__(self) -> None:
        cleaned = {
            "days": as_names(self.days),
            "allow": as_lists(self.allow),
            "exclude": as_lists(self.exclude),
            "shares": as_shares(self.shares),
            "clock": None if self.clock is None else as_clock(self.clock),
        }
        for name, value in cleaned.items():
            object.__setattr__(self, name, value)
        self.week_hours()

    @property
    def label(self) -> str:
        return self.name or " ".join([*self.days, self.hours])

    def week_hours(self) -> list[int]:
        """Its hours, counted from Monday's midnight."""
        found = _HOURS.fullmatch(str(self.hours))
        if not found or int(found[1]) > 23 or int(found[2]) > 24:
            raise InputError(f'hours must be whole hours, as in "6-10", not {self.hours!r}')
        first, last = int(found[1]), int(found[2])
        days = [day for text in self.days or ["mon-sun"] for day in _days(text)]
        hours = range(first, last if last > first else last + 24)
        return [(24 * day + hour) % WEEK_HOURS for day in days for hour in hours]


def selection(text: object) -> tuple[str, str]:
    """The attribute and the value of "attribute=value"."""
    attribute, _, value = (part.strip() for part in str(text).partition("="))
    if not attribute or not value:
        raise InputError(f'a share or a slot is written "attribute=value", not {text!r}')
    return attribute.lower(), value


def as_clock(slots: object) -> tuple[str, ...]:
    names = as_names(slots)
    if len(names) > MOST_SLOTS:
        raise InputError(f"a clock may have {MOST_SLOTS} slots, not {len(names):,}")
    return tuple(name if name == ANY else "=".join(selection(name)) for name in names)


def as_shares(shares: object) -> dict[str, float]:
    if not isinstance(shares, Mapping) or len(shares) > MOST_SHARES:
        raise InputError(f'shares must be up to {MOST_SHARES} pairs such as "local=yes" = 0.25')
    for name, share in shares.items():
        if not isinstance(share, Real) or not 0 <= float(share) <= 1:
            raise InputError(f"the share of {name} must be from 0 to 1, not {share!r}")
    return {"=".join(selection(name)): float(share) for name, share in shares.items()}


def zone_of(name: object) -> ZoneInfo:
    try:
        return ZoneInfo(str(name))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f'there is no time zone {name!r}; give one like "Europe/Oslo"') from None


def _days(text: str) -> list[int]:
    ends = []
    for name in text.lower().split("-", 1):
        start = name.strip()
        found = [n for n, day in enumerate(DAYS) if len(start) > 2 and day.startswith(start)]
        if not found:
            raise InputError(f'days must be such as "sat" or "mon-fri", not {text!r}')
        ends += found
    return [(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)]
