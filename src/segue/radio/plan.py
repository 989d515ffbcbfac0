"""The one description of a station, whichever interface it came by."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from numbers import Integral
from typing import Any, Self

from segue.core.errors import InputError
from segue.models.registry import DEFAULT_MODEL
from segue.radio.rules import Rules
from segue.radio.steering import Steering, as_lists, as_names


@dataclass(frozen=True)
class Plan:
    """All that defines a station, apart from what it has played."""

    steering: Steering = field(default_factory=Steering)
    rules: Rules = field(default_factory=Rules)
    taste: int | None = None
    seed: int | None = None
    name: str | None = None
    model: str = DEFAULT_MODEL

    def __post_init__(self) -> None:
        for name, kind in (("steering", Steering), ("rules", Rules)):
            if not isinstance(value := getattr(self, name), kind):
                raise InputError(f"{name} must be a segue.{kind.__name__}, not {value!r}")
        if self.seed is not None:
            check_count("seed", self.seed)

    @classmethod
    def of(cls, **settings: Any) -> Self:
        """From flat settings: the fields of `Steering`, and the plan's own.

        `genre` adds to the genres of `allow`, and `rules` may be a mapping of the rules to change.
        """
        return cls().changed(**settings)

    def changed(self, genre: object = None, rules: object = None, **settings: Any) -> Self:
        """With only these settings replaced."""
        steering = _amended(self.steering, _take(settings, Steering), "setting")
        if genres := as_names(genre):
            genres = (*steering.allow.get("genre", ()), *genres)
            steering = replace(steering, allow=as_lists(steering.allow) | {"genre": genres})
        if isinstance(rules, Mapping):
            rules = _amended(self.rules, rules, "rule")
        parts = {"steering": steering, "rules": self.rules if rules is None else rules}
        plan: Self = _amended(self, parts | settings, "setting")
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


def _amended(part: Any, changes: Mapping[str, Any], noun: str) -> Any:
    if unknown := changes.keys() - {f.name for f in fields(part)}:
        raise InputError(f"there is no {noun} {min(unknown)!r}")
    return replace(part, **changes)
