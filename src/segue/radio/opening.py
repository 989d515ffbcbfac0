"""The tracks that a station opens with, and what to say of those that it cannot play."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segue.catalog.catalog import Catalog
from segue.core.arrays import Indices, Mask
from segue.radio.anchors import TRACKS_PER_ARTIST, Anchors
from segue.radio.filters import filtered_out
from segue.radio.rotation import Rotation
from segue.radio.steering import Steering


class Opener(NamedTuple):
    """One of these tracks must play. The best known come first."""

    name: str
    tracks: Indices
    reason: str

    def choose(self, rotation: Rotation, playable: Mask | None, rng: np.random.Generator) -> int:
        """One of the best known of those that break the rules least; -1 if none is playable."""
        tracks = self.tracks if playable is None else self.tracks[playable[self.tracks]]
        if not len(tracks):
            return -1
        if len(tracks) == 1:
            return int(tracks[0])
        breaches = rotation.breaches(tracks)
        return int(rng.choice(tracks[breaches == breaches.min()][:TRACKS_PER_ARTIST]))

    def absence(self, catalog: Catalog, steering: Steering) -> str:
        """Why none of its tracks is playable."""
        if not filtered_out(catalog, steering, self.tracks):
            cause = "is banned"
        elif steering.owned and not catalog.tracks["owned"][self.tracks].any():
            cause = "is not among the music that you own"
        else:
            cause = "is filtered out"
        return f"{self.name} {cause}: it steers the music but is not played."


def openers(
    catalog: Catalog, steering: Steering, anchors: Anchors, played: Sequence[int]
) -> list[Opener]:
    """Those that are still to come, after these picks."""
    wanted = [
        Opener(catalog.label(track), np.array([track], np.int32), "where you asked to start")
        for track in anchors.start
    ]
    wanted += [
        Opener(name, tracks, "by an artist you asked for")
        for name, tracks in zip(steering.artists, anchors.of_artists, strict=True)
        if not np.isin(anchors.start, tracks).any()
    ]
    if len(played) >= len(wanted):
        return []
    return [opener for opener in wanted if not played or not np.isin(played, opener.tracks).any()]
