"""Keeps a station near where it started, by choosing the history that the model is shown."""

from collections.abc import Sequence

import numpy as np

from segue.core.arrays import Indices, Mask
from segue.models.base import Predictor, best_of
from segue.radio.filters import tracks_by
from segue.radio.steering import Steering

REMEMBERED = 40
TRACKS_PER_ARTIST = 4
RETURN_EVERY = 5
WEAVE_EVERY = 3


class Anchors:
    """The tracks that a steering names, and a few of the best known of each artist it names."""

    def __init__(
        self,
        predictor: Predictor,
        steering: Steering,
        playable: Mask | None,
        rng: np.random.Generator,
    ) -> None:
        catalog = predictor.catalog
        self.start: list[int] = catalog.indices(steering.start).tolist()
        self.of_artists: list[int] = []
        """One track to open with for each named artist."""
        groups = [[track] for track in self.start + catalog.indices(steering.near).tolist()]
        if steering.artists:
            renown = predictor.scores(np.empty(0, np.int32))
            for name in steering.artists:
                own = tracks_by(catalog, name)
                if playable is not None and (own & playable).any():
                    own &= playable
                tracks = np.flatnonzero(own)
                groups.append(tracks[best_of(renown[tracks], TRACKS_PER_ARTIST)].tolist())
                if (opener := int(rng.choice(groups[-1]))) not in self.start:
                    self.of_artists.append(opener)
        self._several = len(groups) > 1
        # From a single start, a first-order model walks on as its authors defined it.
        self._returns = self._several or (bool(groups) and not predictor.first_order)
        # Every track or artist that was named takes the same share of the turns.
        self._turns = [g[turn % len(g)] for turn in range(TRACKS_PER_ARTIST) for g in groups]

    def history(self, heard: Sequence[int], played: int) -> Indices:
        """The last tracks `heard`, with anchors woven in, for pick number `played`.

        Every few picks one comes last, in turn, which leads back out of a side road.
        """
        recent = list(heard[-REMEMBERED:])
        if not self._turns:
            return np.array(recent, np.int32)
        turn, since_return = divmod(played, RETURN_EVERY)
        anchor = self._turns[turn % len(self._turns)]
        if self._several:
            # Shown all that was heard, a model would follow whichever start had taken the lead.
            return np.array([anchor, *recent[max(0, len(recent) - since_return) :]], np.int32)
        for place in range(len(recent) - WEAVE_EVERY + 1, 0, -WEAVE_EVERY):
            recent.insert(place, self._turns[(turn + place // WEAVE_EVERY) % len(self._turns)])
        if not heard or (self._returns and not since_return):
            recent.append(anchor)
        return np.array(recent, np.int32)

    def picks_until_return(self, played: int) -> int | None:
        return RETURN_EVERY - played % RETURN_EVERY if self._returns else None
