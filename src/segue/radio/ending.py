"""Keeps room in the rotation for the track that a path must end on."""

from collections.abc import Sequence

import numpy as np

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Indices
from segue.radio.rotation import UNREPORTED, Rotation
from segue.radio.rules import Breach, Rules


class Ending:
    def __init__(self, catalog: Catalog, rules: Rules, target: int) -> None:
        self._rules = rules
        after_target = Rotation(catalog, Rules(artist_limit=1, album_limit=1))
        after_target.play(target)
        breaches = after_target.breaches(np.arange(len(catalog), dtype=np.int32))
        self._kin = breaches & ~np.uint16(UNREPORTED)

    def others(self, tracks: Indices) -> Indices:
        """Those that are no version of the song that the path ends on."""
        return tracks.compress(self._kin[tracks] & int(Breach.SONG_REPEAT) == 0)

    def reserved(self, played: Sequence[int], between: float) -> Array:
        """For each track, the rules that playing it now could make the last track break.

        `between` is how many more tracks would lie between the two.
        """
        at_stake = Breach.TRACK_REST | Breach.SONG_REPEAT
        for rule, limit in (
            (Breach.ARTIST_LIMIT, self._rules.artist_limit),
            (Breach.ALBUM_LIMIT, self._rules.album_limit),
        ):
            if 0 < limit < np.count_nonzero(self._kin[list(played)] & int(rule)) + 2:
                at_stake |= rule
        reserved: Array = self._kin & int(at_stake)
        if between < max(self._rules.artist_gap, 1):
            reserved[self._kin > 0] |= int(Breach.ARTIST_SPACING)
        return reserved
