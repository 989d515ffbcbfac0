"""The public Python names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from segue.catalog.matching import find_track
from segue.core.arrays import Floats, Indices
from segue.core.errors import InputError
from segue.corpus.corpus import Corpus
from segue.models.base import Predictor
from segue.models.registry import DEFAULT_MODEL, fit_predictor
from segue.models.storage import load_predictor, save_predictor
from segue.radio.playlist import NAMES, make_playlist
from segue.radio.rules import Rules
from segue.radio.station import Station
from segue.radio.steering import USUAL_ADVENTURE, Steering, as_lists, as_names

Location: TypeAlias = str | PathLike[str]
TrackIds: TypeAlias = Iterable[str] | str | None
Lists: TypeAlias = Mapping[str, Sequence[str]] | TrackIds
MOST_WALK_STEPS = 2_000_000_000


class Model:
    """A fitted model. Histories are lists of track ids, oldest first."""

    def __init__(self, predictor: Predictor) -> None:
        self.predictor = predictor

    def __repr__(self) -> str:
        return f"<segue.Model {self.name!r} over {len(self.predictor.catalog):,} tracks>"

    @property
    def name(self) -> str:
        return self.predictor.name

    @property
    def tracks(self) -> pl.DataFrame:
        """`track_id`, `artist`, `title` and other attributes. Row `i` is track number `i`."""
        return self.predictor.catalog.tracks

    def find(self, name: str) -> str:
        """The id of "Artist - Title", despite case, accents and small typos."""
        return str(self.tracks["track_id"][find_track(self.predictor.catalog, str(name))])

    def probabilities(self, history: TrackIds = None) -> Floats:
        """Each track's chance of coming next, in the order of `tracks`."""
        if not self.predictor.normalised:
            raise InputError(f"{self.name} ranks tracks but gives no probabilities")
        return self.predictor.scores(self._numbers(history))

    def recommend(
        self, history: TrackIds = None, n: int = 20, *, exclude: TrackIds = None
    ) -> pl.DataFrame:
        """The `n` likeliest next tracks, best first. No rule applies; only `exclude` is hidden."""
        _check_count("n", n)
        hidden = self.predictor.catalog.lookup(as_names(exclude)) if exclude is not None else ()
        tracks, scores = self.predictor.top(self._numbers(history), n + len(hidden))
        if len(hidden):
            shown = np.flatnonzero(~np.isin(tracks, hidden))[:n]
            tracks, scores = tracks[shown], scores[shown]
        # One struct column, and Polars' own type of index, keep its thread pool asleep.
        rows = self._names[pl.Series(tracks.astype(np.uint32))].struct.unnest()
        return rows.insert_column(len(NAMES), pl.Series("score", np.asarray(scores, np.float64)))

    def generate(
        self,
        n: int | None = None,
        start: TrackIds = None,
        seed: int | None = None,
        *,
        artists: Sequence[str] = (),
        to: str | None = None,
        minutes: float | None = None,
        genre: Sequence[str] | None = None,
        allow: Lists = None,
        exclude: Lists = None,
        owned: bool = False,
        adventure: float = USUAL_ADVENTURE,
        rules: Rules | None = None,
    ) -> pl.DataFrame:
        """A playlist of `n` tracks (30 by default) or of `minutes`, that obeys the `rules`.

        `start` tracks open it and count towards its length; it ends on `to`. The other arguments
        are those of `Steering`, and `genre` is short for `allow={"genre": ...}`. A plain list to
        `allow` or `exclude` names tracks, as it does for `recommend`.
        """
        steering = Steering(
            start=as_names(start),
            artists=artists,
            allow=as_lists(allow) | ({} if genre is None else {"genre": as_names(genre)}),
            exclude=as_lists(exclude),
            owned=owned,
            adventure=adventure,
        )
        return make_playlist(self.station(steering, rules, seed=seed), n, minutes, to)

    def station(
        self, steering: Steering | None = None, rules: Rules | None = None, seed: int | None = None
    ) -> Station:
        """An endless station: call its `next`."""
        _check_seed(seed)
        for name, value, kind in (("steering", steering, Steering), ("rules", rules, Rules)):
            if not isinstance(value, kind | None):
                raise InputError(f"{name} must be a segue.{kind.__name__}, not {value!r}")
        return Station(self.predictor, steering, rules, seed=seed)

    def walk(self, count: int = 1, length: int = 100, seed: int | None = None) -> Indices:
        """Track numbers in the shape (count, length), from the bare law with no rules."""
        _check_count("count", count)
        _check_count("length", length)
        _check_seed(seed)
        if int(count) * int(length) > MOST_WALK_STEPS:
            raise InputError(f"count times length must be at most {MOST_WALK_STEPS:,}")
        return self.predictor.walk(count, length, np.random.default_rng(seed))

    def save(self, folder: Location) -> None:
        save_predictor(self.predictor, Path(folder))

    @cached_property
    def _names(self) -> pl.Series:
        return self.tracks.select(NAMES).to_struct().rechunk()

    def _numbers(self, history: TrackIds) -> Indices:
        if not isinstance(history, list):
            history = as_names(history)
        return self.predictor.catalog.indices(history)


def read(sources: Location | Iterable[Location], **options: Any) -> Corpus:
    """The playlists in a file, folder, archive or address, or in a list of them.

    `options` are `columns`, `encoding`, `timezone`, `date_format` and `gap_minutes`.
    """
    from segue.formats.options import ReadOptions
    from segue.importing.read import read_corpus

    if hasattr(sources, "columns"):
        raise InputError("read takes paths; for a frame, use Corpus.from_frame")
    if unknown := options.keys() - {field.name for field in fields(ReadOptions)}:
        raise InputError(f"read has no option {min(unknown)!r}")
    return read_corpus(sources, **options)


def fit(corpus: Corpus, model: str | type[Predictor] = DEFAULT_MODEL, **settings: Any) -> Model:
    """Learn the model of this name, or a `Predictor` class of your own."""
    if not isinstance(corpus, Corpus):
        raise InputError("fit takes a Corpus: make one with segue.read or Corpus.from_frame")
    return Model(fit_predictor(corpus, model, **settings))


def load(folder: Location) -> Model:
    """Open a saved model. Its arrays are mapped and not read, so size does not matter."""
    return Model(load_predictor(Path(folder)))


def demo_corpus() -> Corpus:
    """Well-known tracks in model-made playlists: good to try things on, not to measure them."""
    from segue.library.demo import demo_plays

    return Corpus.from_frame(demo_plays())


def _check_count(name: str, value: object) -> None:
    if not isinstance(value, int | np.integer) or value < 0:
        raise InputError(f"{name} must be a whole number, 0 or more, not {value!r}")


def _check_seed(seed: object) -> None:
    if seed is not None:
        _check_count("seed", seed)
