"""How much a pair of plays counts, by the gap between them."""

from collections.abc import Callable
from numbers import Integral
from typing import TypeAlias

import numpy as np

from segue.core.arrays import Floats
from segue.core.errors import InputError

Decay: TypeAlias = str | Callable[[int], float]

DEFAULT_DECAY = "exp"
DEFAULT_HORIZON = 20
DECAYS: dict[str, Callable[[Floats], Floats]] = {
    "exp": lambda gaps: np.exp(1 - gaps),
    "inverse": lambda gaps: 1 / gaps,
}
HEAVIEST = 1e20
"""Far enough below the limit of 32-bit floats that no sum overflows."""


def gap_weights(decay: Decay, horizon: int | None, longest: int) -> Floats:
    """The weights of gaps 1, 2, ... as far as `horizon` and a playlist of `longest` plays allow."""
    if horizon is not None and (not isinstance(horizon, Integral) or horizon < 1):
        raise InputError(f"horizon must be a whole number of at least 1, or None, not {horizon!r}")
    gaps = range(1, max(1, min(horizon or longest, longest - 1)) + 1)
    if isinstance(decay, str) and decay in DECAYS:
        return DECAYS[decay](np.array(gaps, np.float64))
    if not callable(decay):
        raise InputError(f"unknown decay {decay!r}; choose {', '.join(DECAYS)} or a function")
    try:
        weights = np.array([float(decay(gap)) for gap in gaps])
    except (ArithmeticError, TypeError, ValueError) as error:
        raise InputError(f"decay must give a number for every gap: {error}") from error
    # A zero passes only as the end of a fall that has run out of floating-point range.
    underflowed = weights[weights > 0].min(initial=1) < 1e-300
    valid = (weights >= 0 if underflowed else weights > 0) & (weights <= HEAVIEST)
    valid[1:] &= weights[1:] <= weights[:-1]
    if not valid.all():
        gap = int(valid.argmin()) + 1
        raise InputError(
            f"decay must be positive, at most {HEAVIEST:g} and never rise; "
            f"at gap {gap} it gives {weights[gap - 1]:g}"
        )
    return weights
