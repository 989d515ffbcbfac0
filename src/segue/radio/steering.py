"""What a person asks of a station."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real

from segue.core.errors import InputError

USUAL_ADVENTURE = 0.3
SAFEST_SHARPNESS = 4.0
WILDEST_SHARPNESS = 0.1
MOST_DAYS = 100_000


@dataclass(frozen=True)
class Steering:
    start: Sequence[str] = ()
    """Ids of the tracks that open the station. It stays near them."""
    near: Sequence[str] = ()
    """Ids of further tracks to stay near, without playing them first."""
    artists: Sequence[str] = ()
    """Names of artists to open with and stay near."""
    allow: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Play only tracks that have, for each attribute here, one of its values."""
    exclude: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Play no track that has any of these values."""
    owned: bool = False
    adventure: float = USUAL_ADVENTURE
    """From 0, the safest picks, to 1, the most surprising."""
    favourites: bool = False
    """Play only the tracks and albums that the listener has liked."""
    unheard_days: float | None = None
    """Play only what the listener has not heard for so long, or ever."""

    def __post_init__(self) -> None:
        if not isinstance(self.adventure, Real) or not 0 <= self.adventure <= 1:
            raise InputError(f"adventure must be from 0 to 1, not {self.adventure!r}")
        for name in ("owned", "favourites"):
            if (value := getattr(self, name)) not in (True, False):
                raise InputError(f"{name} must be True or False, not {value!r}")
        days = self.unheard_days
        if days is not None and not (isinstance(days, Real) and 0 < days <= MOST_DAYS):
            raise InputError(f"the days unheard must be above 0 and at most {MOST_DAYS:,}")
        for name in ("start", "near", "artists"):
            object.__setattr__(self, name, as_names(getattr(self, name)))
        for name in ("allow", "exclude"):
            object.__setattr__(self, name, as_lists(getattr(self, name)))

    @property
    def is_personal(self) -> bool:
        """Whether it filters by what a listener has done."""
        return self.favourites or self.unheard_days is not None

    @property
    def sharpness(self) -> float:
        """The power to which chances are raised: 1, the model's own law, at the usual adventure."""
        if self.adventure <= USUAL_ADVENTURE:
            return float(SAFEST_SHARPNESS ** (1 - self.adventure / USUAL_ADVENTURE))
        beyond = (self.adventure - USUAL_ADVENTURE) / (1 - USUAL_ADVENTURE)
        return float(WILDEST_SHARPNESS**beyond)


def as_names(values: object) -> tuple[str, ...]:
    """None, one value or several, as text. A lone string is one name and not its letters."""
    if values is None:
        return ()
    if isinstance(values, str) or not hasattr(values, "__iter__"):
        return (str(values),)
    return tuple(map(str, values))


def as_lists(lists: object) -> dict[str, tuple[str, ...]]:
    """Names by attribute. Names that come with no attribute are those of tracks."""
    if isinstance(lists, Mapping):
        return {attribute: as_names(values) for attribute, values in lists.items()}
    return {} if lists is None else {"track": as_names(lists)}


def condition_of(text: str) -> tuple[str, str]:
    """The attribute and the value of "album=*Live*", or of a comparison such as "bpm>=120"."""
    found = re.fullmatch(r"([^=<>]+)(?:=|(?=[<>]))(.+)", text, re.DOTALL)
    if not (found and found[1].strip() and found[2].strip()):
        raise InputError(f"a filter is ATTRIBUTE=VALUE, as in album=*Live*, not {text!r}")
    return found[1].strip().lower(), found[2].strip()
