"""One person's taste over one model, and the stations that follow it."""

import weakref
from datetime import datetime
from functools import partial

import numpy as np
import polars as pl

from segue.catalog.matching import find_value
from segue.core.arrays import Array, Indices
from segue.core.errors import NotFoundError
from segue.models.base import Predictor
from segue.models.hmm import Hmm
from segue.radio.personal.artist_index import artist_index_of
from segue.radio.personal.bans import bans_of
from segue.radio.personal.events import (
    AIRED_WEIGHT,
    WEIGHTS,
    Signal,
    complete,
    second_of,
    signals_of,
)
from segue.radio.personal.lanes import Lanes, lay_out
from segue.radio.personal.memory import Memory
from segue.radio.personal.mix import Mix
from segue.radio.personal.own_sequences import OwnSequences
from segue.radio.personal.profile import Profile
from segue.radio.personal.sparse import Sparse
from segue.radio.personal.tastes import find_tastes
from segue.radio.rules import Rules
from segue.radio.station import Source, Station
from segue.radio.steering import Steering

KNOWN_ARTIST_PREFERENCE = 3.0


class Listener:
    """Safe to share between threads, and among all of one person's stations.

    `events` has `kind`, and `track_id` or names. It may have `subject`, `time` and `station_id`.
    `now` stops the clock.
    """

    def __init__(
        self, predictor: Predictor, events: pl.DataFrame, now: datetime | None = None
    ) -> None:
        self.predictor, self.catalog, self._now = predictor, predictor.catalog, now
        self._index = artist_index_of(predictor)
        events = complete(events)
        self.bans = bans_of(self.catalog, events)
        signals = signals_of(self.catalog, events)
        self._memory = Memory(self._index, signals, now)
        self._own_sequences = OwnSequences(predictor, signals.frame)
        own = signals.frame.group_by("track").agg(pl.col("weight").sum().cast(pl.Float32))
        tracks, weights = (column.to_numpy() for column in own.sort("track"))
        self._own_tracks = Sparse.of(tracks, weights)
        self._lanes = (self._memory.recall()[1], weakref.WeakValueDictionary[object, Lanes]())

    @property
    def profile(self) -> Profile:
        """Over the model's artists only."""
        return self._memory.recall()[1]

    @property
    def has_history(self) -> bool:
        """Whether the listener likes any artist that the model knows."""
        return len(self.profile.artists) > 0

    def top_artists(self, n: int = 20) -> pl.DataFrame:
        return self._memory.recall()[0].top_artists(n, self._now)

    def faded(self, n: int = 20) -> pl.DataFrame:
        return self._memory.recall()[0].faded_artists(n)

    def over_time(self, periods: int = 12, n: int = 8) -> pl.DataFrame:
        return self._memory.recall()[0].over_time(periods, n)

    def tastes(self) -> pl.DataFrame:
        """A row for each distinct taste. Its number, `taste`, makes a station of it."""
        names = self.catalog.names("artist")
        rows = [
            (number, name, share, names.gather(artists).to_list())
            for number, (name, share, artists) in enumerate(
                find_tastes(self._index, self.profile), 1
            )
        ]
        schema = {
            "taste": pl.Int64(),
            "name": pl.String(),
            "share": pl.Float64(),
            "artists": pl.List(str),
        }
        return pl.DataFrame(rows, schema, orient="row")

    def hear(
        self,
        kind: str,
        subject: str,
        name_or_id: str,
        *,
        artist: str | None = None,
        time: datetime | None = None,
        station_id: str | None = None,
    ) -> None:
        """Learn from one more event. `artist` serves for an album, or a track that is not here."""
        if kind == "banned":
            self.bans.add(subject, name_or_id)
            self._lanes[1].clear()
        elif weight := WEIGHTS.get(f"{kind} {subject}"):
            track = int(self.catalog.lookup([name_or_id])[0]) if subject == "track" else -1
            lead = self._lead(track, name_or_id if subject == "artist" else artist)
            second, played = second_of(time or self._now), kind == "played"
            weight = AIRED_WEIGHT if played and station_id is not None else weight
            self._memory.add(Signal(track, lead, second, weight, played))

    def station(
        self,
        steering: Steering | None = None,
        rules: Rules | None = None,
        *,
        seed: int | None = None,
        taste: int | None = None,
    ) -> Station:
        """Follows the profile, or one taste of it, unless the steering names music to stay near.

        With neither, it plays the model alone until the listener has a history.
        """
        steering, rules = steering or Steering(), rules or Rules()
        members = None if taste is None else self._members(taste)
        source: Source = self._own_sequences
        tilt = self._memory.tilt
        if isinstance(self.predictor, Hmm):
            playlists, _ = self._index.retriever.best(*self._query(steering, members))
            source = self.predictor.over(playlists)
        elif steering.start or steering.near or steering.artists:
            tilt = partial(self._tilt_towards_profile, members)
        else:
            layout = repr(steering), members is None or members.tobytes()

            def lanes() -> Lanes:
                return self._lanes_of(owner, members, layout)

            source = Mix(source, self._index, lanes, steering.sharpness, rules.artist_gap)
        station = Station(
            self.predictor, steering, rules, seed=seed, bans=self.bans, source=source, tilt=tilt
        )
        # A cycle would keep a closed station in memory until the collector's next full pass.
        owner = weakref.proxy(station)
        return station

    def _lead(self, track: int, name: str | None) -> int:
        if track >= 0 and self._index.artist_of[track] != self._index.unknown:
            return int(self._index.artist_of[track])
        return int(self.catalog.codes("artist", [name])[0]) if name else -1

    def _members(self, taste: int) -> Indices:
        tastes = find_tastes(self._index, self.profile)
        if not 1 <= taste <= len(tastes):
            raise NotFoundError(f"there is no taste {taste}: the listener has {len(tastes)}")
        return np.sort(tastes[taste - 1].artists)

    def _query(self, steering: Steering, members: Indices | None) -> tuple[Array, Array]:
        """The profile and, with as much weight between them, the artists that are steered to."""
        tracks = self.catalog.indices([*steering.start, *steering.near])
        named = [find_value(self.catalog, "artist", name) for name in steering.artists]
        anchors = np.array([*self._index.artist_of[tracks], *named], np.int32)
        artists, weights = self.profile.among(members)
        weights = np.append(weights, np.ones(len(anchors)) / len(anchors))
        distinct, places = np.unique(np.append(artists, anchors), return_inverse=True)
        return distinct, np.bincount(places, weights)

    def _lanes_of(self, station: Station, members: Indices | None, layout: object) -> Lanes:
        """Stations with one `layout` share their lanes, until the profile changes."""
        history, profile = self._memory.recall(exact=False)
        laid_out_for, shared = self._lanes
        if laid_out_for is not profile:
            shared = weakref.WeakValueDictionary()
            self._lanes = profile, shared
        if (lanes := shared.get(layout)) is None:
            lanes = shared[layout] = lay_out(
                self._index,
                history,
                profile.among(members),
                self._own_tracks,
                station.steering,
                station.playable(),
            )
        return lanes

    def _tilt_towards_profile(self, members: Indices | None, tracks: Indices) -> Array:
        liked = self._memory.recall(exact=False)[1].artists if members is None else members
        multipliers = self._memory.tilt(tracks)
        if len(liked):
            artists = self._index.artist_of.take(tracks)
            known = liked.take(liked.searchsorted(artists), mode="clip") == artists
            multipliers[known] *= KNOWN_ARTIST_PREFERENCE
        return multipliers


def warm_up(predictor: Predictor) -> None:
    """Load or compile all that a personal station needs, so that no listener waits for it."""
    listener = Listener(predictor, pl.DataFrame())
    listener.hear("liked", "track", predictor.catalog.tracks["track_id"][0])
    listener.station().next(2)
