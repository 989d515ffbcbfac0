"""A plan's week over one catalog: in each part of it, what may play and how often."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Floats, Indices, Mask
from segue.core.errors import InputError, NotFoundError
from segue.radio.filters import Playable, matching
from segue.radio.plan import Plan
from segue.radio.programme import ANY, WEEK_HOURS, Daypart, selection
from segue.radio.steering import Steering

FITTING_ROUNDS = 60
STRAIN_BY_DEPTH = 0.35
ALMOST_NONE = 1e-6


class Part(NamedTuple):
    """The hours of one daypart, or those of none."""

    label: str | None
    hours: Mask
    """Of the week."""
    allowed: Mask | None
    """What its own filters pass; None if it has none."""
    clock: tuple[str, ...]
    shares: Mapping[str, float]
    rates: Floats
    """Each track's share of its plays."""


class Week:
    """`favour` weighs the tracks wherever no clock has them take even turns."""

    def __init__(self, catalog: Catalog, plan: Plan, playable: Mask | None, favour: Floats) -> None:
        self.catalog, self._plan, self._favour = catalog, plan, favour
        self.playable = np.ones(len(catalog), np.bool_) if playable is None else playable
        self.members = cache(partial(present_members, catalog))
        """The tracks of a slot or a share, as a mask; and as numbers."""
        self.tracks = cache(partial(_numbers, self.members))
        dayparts = [*plan.dayparts, None]
        owners = owners_of_hours(plan)
        used, self.part_of_hour = np.unique(owners, return_inverse=True)
        self.hidden = [part.label for n, part in enumerate(plan.dayparts) if n not in used]
        """The dayparts whose hours all belong to earlier ones."""
        self.parts = [self._part(dayparts[number], owners == number) for number in used]

    def rates(self) -> Floats:
        """Each track's share of the whole week's plays."""
        return np.asarray(sum(part.rates * part.hours.mean() for part in self.parts), np.float64)

    def within(self, allowed: Mask | None) -> Mask:
        return self.playable if allowed is None else self.playable & allowed

    def _part(self, daypart: Daypart | None, hours: Mask) -> Part:
        changes = daypart or Daypart()
        clock, shares = self._plan.programme_in(changes)
        allowed = self._allowed(changes)
        playable = self.within(allowed)
        if clock:
            rates = np.sum([_unit(self.members(slot) & playable) for slot in clock], axis=0)
        else:
            rates = self._favour * playable
        rates = self._with_shares(_unit(rates), clock, shares)
        return Part(daypart.label if daypart else None, hours, allowed, clock, shares, rates)

    def _allowed(self, changes: Daypart) -> Mask | None:
        own = self._plan.steering.allow
        widened = {
            key: own[key] for key, names in self._plan.widest.allow.items() if names != own[key]
        }
        steering = Steering(allow=widened | dict(changes.allow), exclude=changes.exclude)
        if not steering.allow and not steering.exclude:
            return None
        return Playable(self.catalog, steering, everything=True)()

    def _with_shares(
        self, rates: Floats, clock: tuple[str, ...], shares: Mapping[str, float]
    ) -> Floats:
        """The nearest rates that give each share its target, by iterative proportional fitting."""
        if not shares:
            return rates
        # Tracks that are in the same shares and slots move together.
        names = [*shares, *dict.fromkeys(clock)]
        kinds, of_kind = kinds_of([self.members(name) for name in names])
        before = np.bincount(of_kind, rates, len(kinds))
        slots = [kinds[:, names.index(slot)] for slot in clock] or [np.ones(len(kinds), np.bool_)]
        rows = np.array([_unit(before * slot) for slot in slots])
        # A deep category takes more of the strain, so that a heavy one still turns over evenly.
        depths = np.array(slots) @ np.bincount(of_kind, rates > 0, len(kinds))
        strains = (depths[:, None] / (depths.max() or 1)) ** STRAIN_BY_DEPTH
        for _ in range(FITTING_ROUNDS):
            for inside, target in zip(kinds.T, shares.values(), strict=False):
                now = rows[:, inside].sum() / len(rows)
                rows[:, inside] *= (_odds(target) / _odds(now)) ** strains
                rows /= np.maximum(rows.sum(1, keepdims=True), np.finfo(float).tiny)
        after = np.divide(rows.mean(0), before, out=np.zeros(len(kinds)), where=before > 0)
        return _unit(rates * after[of_kind])


def members_of(catalog: Catalog, name: str) -> Mask:
    """The tracks of a share or a slot."""
    if name == ANY:
        return np.ones(len(catalog), np.bool_)
    attribute, value = selection(name)
    return matching(catalog, attribute, [value])


def present_members(catalog: Catalog, name: str) -> Mask:
    try:
        return members_of(catalog, name)
    except (InputError, NotFoundError):
        # A new plan is refused for this, but a station stays on air when a category empties.
        return np.zeros(len(catalog), np.bool_)


def _numbers(members: Callable[[str], Mask], name: str) -> Indices:
    return np.flatnonzero(members(name)).astype(np.int32)


def owners_of_hours(plan: Plan) -> Indices:
    """For each hour of the week, the first daypart that has it; or else their count."""
    owners = np.full(WEEK_HOURS, len(plan.dayparts), np.int32)
    for number, daypart in reversed(list(enumerate(plan.dayparts))):
        owners[daypart.week_hours()] = number
    return owners


def kinds_of(columns: list[Array]) -> tuple[Array, Indices]:
    """The distinct rows of these columns of small whole numbers, and which one each track has."""
    of_kind = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        codes = of_kind * (int(column.max()) + 1) + column
        of_kind = (np.cumsum(np.bincount(codes) > 0) - 1)[codes]
    examples = np.zeros(of_kind.max() + 1, np.int64)
    examples[of_kind] = np.arange(len(of_kind))
    return np.stack([column[examples] for column in columns], 1), of_kind.astype(np.int32)


def _odds(share: float) -> float:
    return max(share, ALMOST_NONE) / max(1 - share, ALMOST_NONE)


def _unit(weights: Array) -> Floats:
    return np.asarray(weights / (weights.sum() or 1), np.float64)
