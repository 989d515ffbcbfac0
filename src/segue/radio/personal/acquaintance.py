"""Which tracks a listener has liked, and when they last heard each."""

from datetime import datetime

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.covering import on_album
from segue.core.arrays import Mask
from segue.radio.personal.event import Event
from segue.radio.personal.signals import DAY, second_of
from segue.radio.steering import Steering

_HEARD = ("played", "skipped")


class Acquaintance:
    """From `complete` events. A play that has no time counts as long ago."""

    def __init__(self, catalog: Catalog, events: pl.DataFrame) -> None:
        self._catalog = catalog
        heard = events.filter(pl.col("kind").is_in(_HEARD)).drop_nulls(["track_id", "time"])
        last = heard.group_by("track_id").agg(pl.col("time").max().dt.epoch("s"))
        self._heard, self._seconds = catalog.lookup(last["track_id"]), last["time"].to_numpy()
        self._heard_since: dict[str, float] = {}
        liked = events.filter(kind="liked")
        self._tracks = liked.filter(subject="track")["track_id"].drop_nulls().to_list()
        self._albums = liked.filter(subject="album").drop_nulls("album")["album", "artist"].rows()

    def learn(self, event: Event, now: datetime | None) -> None:
        if event.kind in _HEARD and event.track_id:
            earlier = self._heard_since.get(event.track_id, 0)
            self._heard_since[event.track_id] = max(earlier, second_of(event.time or now))
        elif event.kind == "liked" and event.subject == "track":
            self._tracks.append(event.track_id)
        elif event.kind == "liked" and event.subject == "album":
            self._albums.append((event.album, event.artist))

    def wanted(self, steering: Steering, now: datetime | None) -> Mask | None:
        """The tracks that its personal filters leave; None if it has none."""
        if not steering.is_personal:
            return None
        wanted = self.favourites() if steering.favourites else np.ones(len(self._catalog), np.bool_)
        if steering.unheard_days is not None:
            since = second_of(now) - steering.unheard_days * DAY
            lately = [id for id, second in self._heard_since.copy().items() if second > since]
            heard = np.append(self._heard[self._seconds > since], self._catalog.lookup(lately))
            wanted[heard[heard >= 0]] = False
        return wanted

    def favourites(self) -> Mask:
        liked, tracks = np.zeros(len(self._catalog), np.bool_), self._catalog.lookup(self._tracks)
        liked[tracks[tracks >= 0]] = True
        for album, artist in set(self._albums):
            liked |= on_album(self._catalog, album, artist)
        return liked
