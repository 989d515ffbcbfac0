"""What a person asks of a station."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from segue.core.errors import InputError

USUAL_ADVENTURE = 0.3
SAFEST_SHARPNESS = 4.0
WILDEST_SHARPNESS = 0.1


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

    def __post_init__(self) -> None:
        if not 0 <= self.adventure <= 1:
            raise InputError(f"adventure must be from 0 to 1, not {self.adventure}")
        for name in ("start", "near", "artists"):
            object.__setattr__(self, name, as_names(getattr(self, name)))
        for name in ("allow", "exclude"):
            lists = {key: as_names(values) for key, values in getattr(self, name).items()}
            object.__setattr__(self, name, lists)

    @property
    def sharpness(self) -> float:
        """The power to which chances are raised: 1, the model's own law, at the usual adventure."""
        if self.adventure <= USUAL_ADVENTURE:
            return float(SAFEST_SHARPNESS ** (1 - self.adventure / USUAL_ADVENTURE))
        beyond = (self.adventure - USUAL_ADVENTURE) / (1 - USUAL_ADVENTURE)
        return float(WILDEST_SHARPNESS**beyond)


def as_names(values: object) -> tuple[str, ...]:
    """One value or several, as text. A lone string is one name and not a list of letters."""
    if isinstance(values, str) or not hasattr(values, "__iter__"):
        return (str(values),)
    return tuple(map(str, values))
