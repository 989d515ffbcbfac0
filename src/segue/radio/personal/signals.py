"""A listener's events, translated once from names and times into a catalog's numbers."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from segue.catalog.catalog import Catalog
from segue.catalog.identity import artist_key, main_credit
from segue.core.arrays import Array, Floats, Indices, Mask, Weights
from segue.radio.personal.event import HEARD, Event

DAY = 86_400
WEIGHTS = {
    "played track": 1.0,
    "skipped track": -0.5,
    "liked track": 3.0,
    "liked album": 5.0,
    "liked artist": 10.0,
}
AIRED_WEIGHT = 0.3
"""Of a play that a station chose. At full weight a radio would soon be following itself."""
TEXTS = ("kind", "subject", "track_id", "artist", "title", "album", "genre", "station_id", "model")
UNDATED = -np.inf
MOST_RECENT = 300_000
"""Plays and skips: eight years of a hundred a day. It bounds the memory that a listener takes."""
_ABSENT_TRACKS = 1 << 29


class Signal(NamedTuple):
    """One event. The artist is the lead artist, or -1; a track that is not known is below 0."""

    track: int
    artist: int
    second: float
    """Since 1970, or `UNDATED`."""
    weight: float
    played: bool
    chosen: bool
    """False for what a station picked."""
    model: int
    """The number of the model that picked it, or -1."""


class Signals(NamedTuple):
    """A column for each field of `Signal`, oldest first. They are never changed."""

    track: Indices = np.empty(0, np.int32)
    artist: Indices = np.empty(0, np.int32)
    second: Floats = np.empty(0)
    weight: Weights = np.empty(0, np.float32)
    played: Mask = np.empty(0, np.bool_)
    chosen: Mask = np.empty(0, np.bool_)
    model: Array = np.empty(0, np.int16)

    @classmethod
    def of(cls, columns: Iterable[ArrayLike]) -> Self:
        return cls._make(np.asarray(c, e.dtype) for c, e in zip(columns, cls(), strict=True))

    @property
    def heard(self) -> Mask:
        """Plays and skips. The others are likes."""
        return self.played | (self.weight < 0)

    def rows(self, part: slice) -> list[Signal]:
        return [Signal(*row) for row in zip(*(c[part].tolist() for c in self), strict=True)]

    def merged(self, new: "Signals") -> "Signals":
        """Of two at the same time, the new one comes last. The `new` may be in any order."""
        whole = Signals.of(map(np.concatenate, zip(self, new, strict=True)))
        start = self.second.searchsorted(new.second.min(initial=np.inf), "right")
        order = start + whole.second[start:].argsort(kind="stable")
        for column in whole:
            column[start:] = column[order]
        return whole

    def newest(self, most_heard: int) -> "Signals":
        """Without the plays and skips that are older than so many."""
        if len(self.track) <= most_heard:
            return self
        older = np.flatnonzero(self.heard)[:-most_heard]
        return Signals.of(np.delete(column, older) for column in self)


class Translator:
    """Makes one listener's signals, and numbers what the catalog does not."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.strangers: list[str] = []
        """Artists that the catalog lacks. Their codes follow the catalog's own."""
        self.models: dict[str, int] = {}
        self._by_key: dict[str, int] = {}

    def signals(self, events: pl.DataFrame) -> Signals:
        """What `complete` events say about taste."""
        deed = pl.concat_str("kind", "subject", separator=" ")
        events = events.with_columns(weight=deed.replace_strict(WEIGHTS, default=None))
        events = events.drop_nulls("weight")
        ids, lead = events["track_id"], self.catalog.attribute("artist")
        tracks = self.catalog.lookup(ids)
        artists = np.full(len(tracks), -1, np.int32)
        artists[tracks >= 0] = lead.codes[tracks[tracks >= 0]]
        artists[artists == lead.unknown] = -1
        artists[artists < 0] = self._artists(events["artist"].filter(artists < 0))
        # Those that the catalog lacks are still told apart, for the sake of their likes.
        absent = (-2 - (ids.hash() % _ABSENT_TRACKS).cast(pl.Int32)).to_numpy()
        is_track = ((events["subject"] == "track") & ids.is_not_null()).to_numpy()
        models = {name: self._model(name) for name in events["model"].drop_nulls().unique()}
        played, chosen = pl.col("kind") == "played", pl.col("station_id").is_null()
        columns = events.select(
            track=pl.Series(np.where(is_track, np.where(tracks < 0, absent, tracks), -1)),
            artist=pl.Series(artists),
            second=pl.Series(events["time"].dt.epoch("us").to_numpy() / 1e6).fill_nan(UNDATED),
            weight=pl.when(played & ~chosen).then(AIRED_WEIGHT).otherwise("weight"),
            played=played,
            chosen=chosen,
            model=pl.col("model").replace_strict(models, default=-1, return_dtype=pl.Int16),
        )
        return Signals.of(columns)

    def signal(self, event: Event, second: float) -> Signal | None:
        """The same, far sooner, for the usual event: a play or skip of a known artist's track."""
        if event.kind not in HEARD or (track := self.catalog.lookup([event.track_id or ""])[0]) < 0:
            return None
        lead = self.catalog.attribute("artist")
        if (artist := int(lead.codes[track])) == lead.unknown:
            return None
        played, chosen = event.kind == "played", event.station_id is None
        weight = AIRED_WEIGHT if played and not chosen else WEIGHTS[f"{event.kind} track"]
        return Signal(int(track), artist, second, weight, played, chosen, self._model(event.model))

    def artist_names(self, artists: Indices) -> pl.Series:
        known = self.catalog.names("artist").head(self.catalog.credits.size).cast(pl.String)
        return pl.concat([known, pl.Series(self.strangers, dtype=pl.String)]).gather(artists)

    def _model(self, name: str | None) -> int:
        return -1 if name is None else self.models.setdefault(name, len(self.models))

    def _artists(self, credits: pl.Series) -> pl.Series:
        if credits.null_count() == len(credits):
            return pl.repeat(-1, len(credits), eager=True)
        distinct = credits.unique(maintain_order=True)
        names = pl.select(main_credit(pl.lit(distinct))).to_series()
        codes = self.catalog.codes("artist", names).tolist()
        for place, key in enumerate(pl.select(artist_key(pl.lit(names))).to_series()):
            if codes[place] < 0 and key is not None:
                if key not in self._by_key:
                    self._by_key[key] = self.catalog.credits.size + len(self.strangers)
                    self.strangers.append(names[place])
                codes[place] = self._by_key[key]
        return credits.replace_strict(distinct, codes, default=-1)


def complete(events: pl.DataFrame) -> pl.DataFrame:
    """The events with every column, oldest first. Where no subject is given it is the track."""
    absent = {name: None for name in (*TEXTS, "time") if name not in events}
    return (
        events.with_columns(**absent)
        .head(events.height)  # A frame with no columns would gain a row.
        .select(pl.col(TEXTS).cast(pl.String), pl.col("time").cast(pl.Datetime("us", UTC)))
        .with_columns(pl.col("subject").fill_null("track"))
        .sort("time", maintain_order=True)
    )


def second_of(time: datetime | None) -> float:
    """By default, now. A time without a zone is UTC."""
    time = time or datetime.now(UTC)
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()


def day_of(time: datetime | None) -> int:
    return int(second_of(time) // DAY)
