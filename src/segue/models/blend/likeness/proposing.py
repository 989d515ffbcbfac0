"""From chances over a whole catalog to a short list for a station."""

import numpy as np

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Floats, Indices
from segue.core.jit import kernel
from segue.models.base import Candidates, best_of
from segue.models.blend.likeness.law import Likeness

ARTISTS = 60
TRACKS_EACH = 4
SHARPNESS = 12.0, 2.0
"""The law hedges, as it must to predict well, and a listener would rather have its better guesses.
So artists' chances are raised to a power: the first at no trust, and the second at full trust."""
LEVELLED, LOWEST_LEVEL = 4, 0.7
"""So many leading artists are made equal, down to this share of the runner-up's chance."""


def proposal(
    chances: Floats, catalog: Catalog, law: Likeness, history: Indices, rng: np.random.Generator
) -> Candidates:
    """A few tracks, drawn by their chances, of each of the likeliest artists.

    Owned music has its own likeliest artists among them, as a station may play no others.
    """
    artists, size, unknown = catalog.attribute("artist")
    owned = law.standings.get("owned")
    groups = artists if owned is None else artists + size * (owned > 0)
    masses: Array = np.bincount(groups, chances, size if owned is None else 2 * size).reshape(
        -1, size
    )
    if unknown >= 0:
        # The tracks that name no artist are offered as one usual track, however many they are.
        masses[:, unknown] /= np.count_nonzero(artists == unknown)
    chosen = np.concatenate([i * size + best_of(row, ARTISTS) for i, row in enumerate(masses)])
    chosen = chosen[masses.take(chosen) > 0]

    seats = np.full(masses.size, -1, np.int32)
    seats[chosen] = np.arange(len(chosen))
    tracks = np.full((len(chosen), TRACKS_EACH), -1, np.int32)
    _draw(chances, seats.take(groups), rng, tracks)

    # The likeliest is mostly the history's own artist. Left as they are, two would take turns.
    leaders = -np.sort(-masses.take(chosen))[:LEVELLED]
    level = max(leaders[-1], LOWEST_LEVEL * leaders[:2].min())
    power = np.interp(law.trust_after(history), (0, 1), SHARPNESS)
    shares = np.where(tracks >= 0, chances[tracks], 0)
    shares *= (np.minimum(masses.take(chosen) / level, 1) ** power / shares.sum(1))[:, None]
    offered = tracks[shares > 0]
    return Candidates(offered, shares[shares > 0], kindred=law.kindred(history, offered))


@kernel
def _draw(chances: Floats, seats: Indices, rng: np.random.Generator, tracks: Indices) -> None:
    """Without replacement: each seat keeps the tracks whose exponential clocks ring first."""
    clocks = np.full(tracks.shape, np.inf)
    for track in range(len(chances)):
        if seats[track] >= 0 and chances[track] > 0:
            clock, latest = (
                rng.standard_exponential() / chances[track],
                clocks[seats[track]].argmax(),
            )
            if clock < clocks[seats[track], latest]:
                clocks[seats[track], latest], tracks[seats[track], latest] = clock, track
