"""How often a station with no start and no profile should play each track: as its log did."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from segue.catalog.catalog import Catalog
from segue.core.arrays import Floats, Mask

LONG_AGO = 0.04
"""The weight of all plays, against those that came lately."""
LEAST_UNPLAYED = 0.03
"""The share of the plays that tracks in no playlist get together, if they are many."""
NEW_RELEASE = 1 / 1000
"""The rate of each of them, if they are few."""
MOST_IN_ROTATION = 5_000

_known: WeakKeyDictionary[Catalog, "Rates"] = WeakKeyDictionary()


class Rates(NamedTuple):
    shares: Floats
    """Of all plays, for each track."""
    unplayed: Mask
    one_rotation: bool
    """Whether a station could turn them over. Many stations' logs together are too wide."""


def rates_of(catalog: Catalog) -> Rates:
    if catalog not in _known:
        plays = np.asarray(catalog.popularity, np.float64)
        shares = overall = _with_unplayed(plays, plays)
        if catalog.lately is not None:
            # A place in its album's order must not make a new release look like a dropped track.
            plays = plays if catalog.aired is None else np.asarray(catalog.aired, np.float64)
            mixed = (1 - LONG_AGO) * _unit(catalog.lately) + LONG_AGO * _unit(plays)
            shares = _with_unplayed(mixed, plays)
        in_rotation = float(np.exp(-overall @ np.log(overall)))
        _known[catalog] = Rates(shares, plays == 0, in_rotation <= MOST_IN_ROTATION)
    return _known[catalog]


def _with_unplayed(weights: Floats, plays: Floats) -> Floats:
    unplayed, total = plays == 0, plays.sum()
    if not total:
        return _unit(np.ones(len(plays)))
    # As Good and Turing found, what has come only once says how much has not come yet.
    unseen = np.clip(np.count_nonzero(plays == 1) / total, LEAST_UNPLAYED, 0.999)
    each = min(unseen / (1 - unseen) / max(unplayed.sum(), 1), max(NEW_RELEASE, 1 / total))
    return _unit(np.where(unplayed, each, _unit(weights)))


def _unit(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(), np.float64)
