"""Which tracks a listener has liked, and when they last heard each."""

from datetime import datetime

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.covering import on_album
from segue.core.arrays import Mask
from segue.radio.personal.memory import Memory
from segue.radio.personal.signals import DAY, second_of
from segue.radio.steering import Steering


class Acquaintance:
    """A play that has no time counts as long ago."""

    def __init__(self, catalog: Catalog, memory: Memory) -> None:
        self._catalog, self._memory = catalog, memory
        self._albums: list[tuple[str, str | None]] = []

    def extend(self, events: pl.DataFrame) -> None:
        """Take from `complete` events what their signals do not say."""
        liked = events.filter(kind="liked", subject="album").drop_nulls("album")
        self._albums += liked["album", "artist"].rows()

    def wanted(self, steering: Steering, now: datetime | None) -> Mask | None:
        """The tracks that its personal filters leave; None if it has none."""
        if not steering.is_personal:
            return None
        wanted = self.favourites() if steering.favourites else np.ones(len(self._catalog), np.bool_)
        if steering.unheard_days is not None:
            signals = self._memory.recall()[0].signals
            lately = signals.second > second_of(now) - steering.unheard_days * DAY
            wanted[signals.track[lately & signals.heard & (signals.track >= 0)]] = False
        return wanted

    def favourites(self) -> Mask:
        liked, signals = np.zeros(len(self._catalog), np.bool_), self._memory.recall()[0].signals
        liked[signals.track[~signals.heard & (signals.track >= 0)]] = True
        for album, artist in set(self._albums):
            liked |= on_album(self._catalog, album, artist)
        return liked
