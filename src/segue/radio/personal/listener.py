"""One person's taste over one model, and the stations that follow it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from segue.catalog.matching import find_value
from segue.core.arrays import Array, Indices
from segue.core.errors import NotFoundError
from segue.models.base import Predictor
from segue.models.best_playlists import BestPlaylists
from segue.models.hmm import Hmm
from segue.radio.choosing import Source
from segue.radio.filters import Bans, Playable
from segue.radio.model import Model
from segue.radio.personal.acquaintance import Acquaintance
from segue.radio.personal.artist_index import artist_index_of
from segue.radio.personal.bans import add_bans
from segue.radio.personal.company import together
from segue.radio.personal.event import HEARD, Event
from segue.radio.personal.lanes import Layouts
from segue.radio.personal.memory import Memory
from segue.radio.personal.mix import Mix
from segue.radio.personal.own_sequences import OwnSequences
from segue.radio.personal.profile import History, Profile
from segue.radio.personal.signals import Translator, complete, day_of, second_of
from segue.radio.personal.tastes import find_tastes
from segue.radio.plan import Plan
from segue.radio.rules import Rules
from segue.radio.station import Station
from segue.radio.steering import Steering

KNOWN_ARTIST_PREFERENCE = 3.0


class Listener:
    """Safe to share between threads, and among all of one person's stations.

    `events` has `kind`, and `track_id` or names. It may have `subject`, `time` and `station_id`.
    `now` stops the clock. `guests` has the events of each person who listens with them.
    """

    def __init__(
        self,
        model: Model | Predictor,
        events: pl.DataFrame,
        now: datetime | None = None,
        guests: Sequence[pl.DataFrame] = (),
    ) -> None:
        predictor = model.predictor if isinstance(model, Model) else model
        self.predictor, self.catalog, self._now = predictor, predictor.catalog, now
        self._index = artist_index_of(predictor)
        everyones = [complete(own) for own in (events, *guests)]
        translator = self._translator = Translator(self.catalog)
        each = [translator.signals(own) for own in everyones]
        signals = together(translator, each, day_of(now)) if guests else each[0]
        self._memory = Memory(self._index, translator, signals, now)
        self._own_sequences = OwnSequences(predictor, self._memory.steps)
        self._layouts = Layouts(self._index, self._memory)
        self._acquaintance = Acquaintance(self.catalog, self._memory)
        self.bans = Bans(self.catalog)
        self._take_opinions(pl.concat(everyones))

    @property
    def profile(self) -> Profile:
        """Over the model's artists only."""
        return self._memory.recall()[1]

    @property
    def has_history(self) -> bool:
        """Whether the listener likes any artist that the model knows."""
        return len(self.profile.artists) > 0

    @property
    def has_favourites(self) -> bool:
        return bool(self._acquaintance.favourites().any())

    @property
    def history(self) -> History:
        return self._memory.recall()[0]

    def top_artists(self, n: int = 20) -> pl.DataFrame:
        return self.history.top_artists(n)

    def faded(self, n: int = 20) -> pl.DataFrame:
        return self.history.faded_artists(n)

    def over_time(self, periods: int = 12, n: int = 8) -> pl.DataFrame:
        return self.history.over_time(periods, n)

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

    def hear(self, kind: str, subject: str, name_or_id: str, **details: Any) -> None:
        """Learn from one more event. `details` are its other fields, such as `time`."""
        self.learn(Event.about(kind, subject, name_or_id, **({"time": self._now} | details)))

    def learn(self, event: Event) -> None:
        """The event's `artist` serves for an album, or for a track that is not here."""
        second = second_of(event.time or self._now)
        if signal := self._translator.signal(event, second):
            self._memory.add(signal)
        else:
            time = datetime.fromtimestamp(second, UTC)
            self.extend(pl.DataFrame([vars(event) | {"time": time}]))

    def extend(self, events: pl.DataFrame) -> None:
        """Learn from further events, as if they had been there from the start."""
        events = complete(events)
        self._take_opinions(events)
        self._memory.extend(self._translator.signals(events))

    def station(
        self, steering: Steering | None = None, rules: Rules | None = None, **settings: Any
    ) -> Station:
        """`play`, with a `seed` and a `taste` as the plan's further settings."""
        return self.play(Plan(steering or Steering(), rules or Rules(), **settings))

    def play(self, plan: Plan) -> Station:
        """Follows the profile, or one taste of it, unless the steering names music to stay near.

        With neither, it plays the model alone until the listener has a history. A broadcast
        keeps only their bans. A library looks the plan's `guests` up; here they are already known.
        """
        steering = plan.steering
        if plan.broadcast and plan.taste is None and not steering.is_personal:
            return Station(self.predictor, plan, bans=self.bans)
        wanted = self._acquaintance.wanted(steering, self._now)
        playable = Playable(
            self.catalog, plan.widest, self.bans, today=self._today, asked=plan.asked, only=wanted
        )
        members = None if plan.taste is None else self._members(plan.taste)
        source: Source = self._own_sequences
        tilt = self._memory.tilt
        if isinstance(self.predictor, Hmm | BestPlaylists):
            playlists, _ = self._index.retriever.best(*self._query(steering, members))
            source = self.predictor.over(playlists)
        elif plan.is_steered:
            tilt = partial(self._tilt_towards_profile, members)
        else:
            source = Mix(source, self._layouts, plan, members, playable)
        return Station(
            self.predictor,
            plan,
            playable=playable,
            source=source,
            tilt=tilt,
            personal=self._has_profile,
        )

    def _has_profile(self) -> bool:
        return len(self._memory.recall(exact=False)[1].artists) > 0

    def _today(self) -> datetime:
        return self._now or datetime.now()

    def _take_opinions(self, events: pl.DataFrame) -> None:
        if (opinions := events.filter(~pl.col("kind").is_in(HEARD))).height:
            add_bans(self.bans, self.catalog, opinions)
            self._acquaintance.extend(opinions)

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
    listener.station().next(2)  # With no history yet, it is steered by the playlists' rates.
    track = predictor.catalog.tracks["track_id"][0]
    listener.hear("liked", "track", track)
    listener.station().next(2)
    # A start has kernels of its own, and so have rules that must give way, as in a long reply.
    listener.station(Steering(start=[track], allow={"track": [track]})).next(2)
