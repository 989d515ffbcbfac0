"""The one description of a station, whichever interface it came by."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from numbers import Integral
from typing import Any, Self

from segue.core.errors import InputError
from segue.models.registry import DEFAULT_MODEL
from segue.radio.programme import (
    ANY,
    MOST_DAYPARTS,
    Daypart,
    as_clock,
    as_shares,
    selection,
    zone_of,
)
from segue.radio.rules import Rules, amended, listed
from segue.radio.steering import Steering, as_lists, as_names

MOST_TRACKS = 1_000_000
LAST_TRACKS = 8
"""Of a playlist to go on from, so many steer."""


@dataclass(frozen=True)
class Plan:
    """All that defines a station, apart from what it has played."""

    steering: Steering = field(default_factory=Steering)
    rules: Rules = field(default_factory=Rules)
    taste: int | None = None
    seed: int | None = None
    name: str | None = None
    model: str = DEFAULT_MODEL
    clock: Sequence[str] = ()
    """Slots such as "category=gold", or "any", filled in order again and again."""
    shares: Mapping[str, float] = field(default_factory=dict)
    """The part of all tracks that each "attribute=value" should have."""
    dayparts: Sequence[Daypart] = ()
    """The first that has an hour rules it."""
    timezone: str = "UTC"
    broadcast: bool = False
    """Whether it plays to an audience: then it follows no profile, and its plays teach none."""
    guests: Sequence[str] = ()
    """Further listeners. Their tastes count as much as the first one's, and their bans hold."""

    def __post_init__(self) -> None:
        for name, kind in (("steering", Steering), ("rules", Rules)):
            if not isinstance(value := getattr(self, name), kind):
                raise InputError(f"{name} must be a segue.{kind.__name__}, not {value!r}")
        if self.seed is not None:
            check_count("seed", self.seed)
        if self.broadcast not in (True, False):
            raise InputError(f"broadcast must be True or False, not {self.broadcast!r}")
        zone_of(self.timezone)
        object.__setattr__(self, "guests", tuple(dict.fromkeys(as_names(self.guests))))
        object.__setattr__(self, "clock", as_clock(self.clock))
        object.__setattr__(self, "shares", as_shares(self.shares))
        dayparts = listed(Daypart, self.dayparts, "dayparts", MOST_DAYPARTS)
        object.__setattr__(self, "dayparts", dayparts)

    @property
    def is_steered(self) -> bool:
        """Whether it names music to stay near."""
        return bool(self.steering.start or self.steering.near or self.steering.artists)

    @property
    def is_programmed(self) -> bool:
        return bool(self.clock or self.shares or self.dayparts)

    @property
    def varies_hours(self) -> bool:
        return self.broadcast if self.rules.vary_hours is None else bool(self.rules.vary_hours)

    @property
    def is_timed(self) -> bool:
        """Whether its picks depend on the time of day."""
        return bool(self.dayparts) or self.varies_hours

    def programme_in(self, daypart: Daypart) -> tuple[tuple[str, ...], dict[str, float]]:
        """The clock and the shares of its hours."""
        clock = self.clock if daypart.clock is None else daypart.clock
        return tuple(clock), {**self.shares, **daypart.shares}

    @property
    def widest(self) -> Steering:
        """Its steering, with the values that any daypart allows in place of the station's."""
        allow = {
            key: (*names, *(name for part in self.dayparts for name in part.allow.get(key, ())))
            for key, names in self.steering.allow.items()
        }
        return replace(self.steering, allow=allow) if self.dayparts else self.steering

    @property
    def asked(self) -> dict[str, list[str]]:
        """The values that its slots, shares and dayparts call for, by attribute."""
        asked: dict[str, list[str]] = {}
        for part in (Daypart(shares=self.shares, clock=self.clock), *self.dayparts):
            names = [*(part.clock or ()), *(name for name, share in part.shares.items() if share)]
            for attribute, value in (selection(name) for name in names if name != ANY):
                asked.setdefault(attribute, []).append(value)
            for attribute, values in part.allow.items():
                asked.setdefault(attribute, []).extend(values)
        return asked

    @classmethod
    def of(cls, **settings: Any) -> Self:
        """From flat settings: the fields of `Steering`, and the plan's own.

        `genre` adds to the genres of `allow`, and `rules` may be a mapping of the rules to change.
        `after` has the ids of a playlist to go on from: it adds its end to `near`, and excludes it.
        """
        return cls().changed(**settings)

    def changed(
        self, genre: object = None, rules: object = None, after: object = None, **settings: Any
    ) -> Self:
        """With only these settings replaced."""
        steering = amended(self.steering, _take(settings, Steering), "setting")
        if genres := as_names(genre):
            genres = (*steering.allow.get("genre", ()), *genres)
            steering = replace(steering, allow=as_lists(steering.allow) | {"genre": genres})
        if played := as_names(after):
            near = (*played[::-1][:LAST_TRACKS], *steering.near)
            excluded = {"track": (*steering.exclude.get("track", ()), *played)}
            steering = replace(steering, near=near, exclude=as_lists(steering.exclude) | excluded)
        if isinstance(rules, Mapping):
            rules = amended(self.rules, rules, "rule")
        parts = {"steering": steering, "rules": self.rules if rules is None else rules}
        plan: Self = amended(self, parts | settings, "setting")
        return plan

    def settings(self) -> dict[str, Any]:
        """The inverse of `of`, in the types of JSON."""
        plan: dict[str, Any] = json.loads(self.to_json())
        return {**plan.pop("steering"), **plan}

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        plan = json.loads(text)
        return cls.of(**plan.pop("steering"), **plan)


def check_count(name: str, value: object) -> None:
    if not isinstance(value, Integral) or value < 0:
        raise InputError(f"{name} must be a whole number, 0 or more, not {value!r}")


def _take(settings: dict[str, Any], part: type) -> dict[str, Any]:
    return {f.name: settings.pop(f.name) for f in fields(part) if f.name in settings}
