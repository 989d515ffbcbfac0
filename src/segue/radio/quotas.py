"""Keeps groups of tracks at their shares of the plays, by what each group is owed.

The groups are a plan's shares, and the tiers of a log: tracks that it played about equally often.
"""

from collections.abc import Mapping

import numpy as np

from segue.core.arrays import Array, Floats, Indices
from segue.core.jit import kernel
from segue.radio.parts import Part, Week, kinds_of
from segue.radio.rates import rates_of

SHARE_SLACK = 1.5
"""The plays by which a share may be off before the station goes out of its way."""
TIER_SLACK = 20.0
"""Likewise for a tier, times the root of its share."""
TIERS = 13
"""Each is played half as often as the one before, but the last has the tracks in no playlist.

The model seldom proposes those, so in a tier with others they would never get their turn.
"""
MOST_SHARE_DEBT, MOST_TIER_DEBT = 8.0, 2.5
"""In slacks. What is owed beyond that is forgiven, and so a share outweighs a tier."""
URGENCY = 3.0
MOST_BOOST = 100.0
"""As a logarithm."""
TARGET, SLACK, MOST_DEBT, IS_SHARE = range(4)  # Rows of a part's terms. A target of -1 is none.


class Quotas:
    def __init__(self, week: Week, tiered: bool) -> None:
        self._shares = list(dict.fromkeys(name for part in week.parts for name in part.shares))
        rates = week.rates()
        halvings = np.log2((rates.max() or 1) / np.maximum(rates, 1e-30))
        unplayed = rates_of(week.catalog).unplayed
        tiers = np.where(unplayed, TIERS - 1, np.minimum(halvings, TIERS - 2))
        self._tiers = tiers.astype(np.int64) * tiered
        kinds, self._kind_of = kinds_of([self._tiers, *map(week.members, self._shares)])
        in_tier = kinds[:, :1] == np.arange(TIERS)
        self._members = np.hstack([in_tier, kinds[:, 1:] > 0])
        """Whether each kind of track is in each group."""
        self._terms = [self._terms_of(part, tiered and not part.clock) for part in week.parts]
        self._debts, self._boosts = np.zeros(self._members.shape[1]), np.ones(len(kinds))
        self.pressing = False
        """Whether some group is too far behind to leave it to the model's short list."""

    def forget(self) -> None:
        self._debts[:] = 0

    def count(self, tracks: Indices, part: int) -> None:
        """Enter these plays, of which -1 is one that the catalog lacks, and look ahead."""
        self.pressing = _settle(
            tracks, self._kind_of, self._members, self._terms[part], self._debts, self._boosts
        )

    def boosts(self, tracks: Indices) -> Floats:
        """A multiplier for each track, up to 1."""
        return self._boosts.take(self._kind_of.take(tracks))

    @property
    def by_kind(self) -> tuple[Indices, Floats]:
        """The kind of every track, and the multiplier of each kind."""
        return self._kind_of, self._boosts

    def _terms_of(self, part: Part, tiered: bool) -> Floats:
        tiers = np.bincount(self._tiers, part.rates, TIERS)
        columns = [
            (share if tiered and share else -1, 0.5 + TIER_SLACK * share**0.5, MOST_TIER_DEBT, 0)
            for share in tiers
        ]
        targets: Mapping[str, float] = part.shares
        columns += [(targets.get(s, -1), SHARE_SLACK, MOST_SHARE_DEBT, 1) for s in self._shares]
        return np.array(columns, np.float64).T.copy()


@kernel(allocates=False)
def _settle(
    tracks: Indices, kind_of: Indices, members: Array, terms: Floats, debts: Floats, boosts: Floats
) -> bool:
    pressing = False
    boosts[:] = 0
    for group in range(len(debts)):
        if terms[TARGET, group] < 0:
            continue
        most = terms[MOST_DEBT, group] * terms[SLACK, group]
        for track in tracks:
            paid = track >= 0 and members[kind_of[track], group]
            debts[group] = min(max(debts[group] + terms[TARGET, group] - paid, -most), most)
        owed = debts[group] / terms[SLACK, group]
        # What one tier has too much of, others lack; but nothing stands for the rest of a share.
        pressing |= owed > 1 or (owed < -1 and terms[IS_SHARE, group] > 0)
        for kind in range(len(boosts)):
            boosts[kind] += members[kind, group] * URGENCY * owed * abs(owed)
    largest = -np.inf
    for boost in boosts:
        largest = max(largest, boost)
    for kind in range(len(boosts)):
        boosts[kind] = np.exp(max(boosts[kind] - largest, -MOST_BOOST))
    return pressing
