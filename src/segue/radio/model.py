"""A fitted model as its user meets it: by track ids and frames."""

from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.matching import find_track
from segue.core.arrays import Floats, Indices
from segue.core.errors import InputError, NotFoundError
from segue.core.forking import refuse_after_fork
from segue.core.threads import in_threads
from segue.models.base import Predictor, best_of
from segue.models.storage import save_predictor
from segue.radio.plan import Plan, check_count
from segue.radio.playlist import NAMES, make_playlist
from segue.radio.rules import Rules
from segue.radio.station import Station
from segue.radio.steering import Steering, as_names

Location: TypeAlias = str | PathLike[str]
TrackIds: TypeAlias = Iterable[str] | str | None
MOST_WALK_STEPS = 2_000_000_000
ASKED_TOGETHER = 128
_NO_TOP = np.empty(0, np.int32), np.empty(0)


class Model:
    """A fitted model. Histories are lists of track ids, oldest first."""

    def __init__(self, predictor: Predictor) -> None:
        self.predictor = predictor

    def __repr__(self) -> str:
        return f"<segue.Model {self.name!r} over {len(self.predictor.catalog):,} tracks>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_names"}

    @property
    def name(self) -> str:
        return self.predictor.name

    @property
    def catalog(self) -> Catalog:
        refuse_after_fork()
        return self.predictor.catalog

    @property
    def tracks(self) -> pl.DataFrame:
        """`track_id`, `artist`, `title` and other attributes. Row `i` is track number `i`."""
        return self.catalog.tracks

    def find(self, name: str) -> str:
        """The id of "Artist - Title", despite case, accents and small typos."""
        return str(self.tracks["track_id"][find_track(self.catalog, str(name))])

    def probabilities(self, history: TrackIds = None) -> Floats:
        """Each track's chance of coming next, in the order of `tracks`."""
        if not self.predictor.normalised:
            raise InputError(f"{self.name} ranks tracks but gives no probabilities")
        return self.predictor.scores(self._numbers(history))

    def recommend(
        self,
        history: TrackIds = None,
        n: int = 20,
        *,
        exclude: TrackIds = None,
        skip_unknown: bool = False,
    ) -> pl.DataFrame:
        """The `n` likeliest next tracks, best first. No rule applies; only `exclude` is hidden.

        An id in the history that the model lacks is an error, unless `skip_unknown` is set.
        """
        check_count("n", n)
        numbers, hidden = self._numbers(history, skip_unknown), self._hidden(exclude)
        return self._rows(*_without(hidden, n, *self.predictor.top(numbers, n + len(hidden))))

    def continuation(
        self, playlist: TrackIds, n: int = 20, *, skip_unknown: bool = False
    ) -> pl.DataFrame:
        """The `n` other tracks that best suit the rest of this playlist, at any place."""
        check_count("n", n)
        given = self._numbers(playlist, skip_unknown)
        scores = next(self.predictor.later_scores([given]))
        best = best_of(scores, n + len(given))
        return self._rows(*_without(given, n, best, scores[best]))

    def recommend_many(
        self,
        histories: Iterable[TrackIds],
        n: int = 20,
        *,
        exclude: TrackIds = None,
        skip_unknown: bool = False,
    ) -> pl.DataFrame:
        """What `recommend` gives for each history, with `query`: its number, from 0."""
        check_count("n", n)
        if isinstance(histories, str) or not isinstance(histories, Iterable):
            raise InputError(f"histories must be a list of lists of track ids, not {histories!r}")
        hidden, asked = self._hidden(exclude), list(histories)

        def numbers_of(query: int) -> Indices:
            try:
                return self._numbers(asked[query], skip_unknown)
            except NotFoundError as error:
                advice = "skip_unknown=True passes over such ids"
                raise NotFoundError(f"history {query}: {error}; {advice}") from None

        def answer(first: int) -> list[tuple[Indices, Floats]]:
            # One thread looks up ids while the others are in kernels.
            numbers = list(map(numbers_of, range(len(asked))[first : first + ASKED_TOGETHER]))
            tops = self.predictor.top_many(numbers, n + len(hidden))
            return [_without(hidden, n, *top) for top in tops]

        tops = list(chain.from_iterable(in_threads(answer, range(0, len(asked), ASKED_TOGETHER))))
        rows = self._rows(*map(np.concatenate, zip(_NO_TOP, *tops, strict=True)))
        queries = np.repeat(np.arange(len(tops)), [len(tracks) for tracks, _ in tops])
        return rows.insert_column(0, pl.Series("query", queries))

    def generate(
        self,
        n: int | None = None,
        start: TrackIds = None,
        seed: int | None = None,
        *,
        to: str | None = None,
        minutes: float | None = None,
        **settings: Any,
    ) -> pl.DataFrame:
        """A playlist of `n` tracks (30 by default) or of `minutes`, that obeys the rules.

        `start` tracks open it and count towards its length; it ends on `to`. `settings` are those
        of `Plan.of`, such as `artists`, `genre`, `allow`, `exclude`, `owned`, `adventure` and
        `rules`. A plain list to `allow` or `exclude` names tracks, as it does for `recommend`.
        """
        return make_playlist(self.play(Plan.of(start=start, seed=seed, **settings)), n, minutes, to)

    def station(
        self, steering: Steering | None = None, rules: Rules | None = None, seed: int | None = None
    ) -> Station:
        """An endless station: call its `next`."""
        return self.play(Plan(steering or Steering(), rules or Rules(), seed=seed))

    def play(self, plan: Plan) -> Station:
        refuse_after_fork()
        if plan.taste is not None:
            raise InputError("a taste needs a listener")
        if plan.steering.is_personal or plan.guests:
            raise InputError("favourites, unheard tracks and guests need a listener")
        return Station(self.predictor, plan)

    def walk(self, count: int = 1, length: int = 100, seed: int | None = None) -> Indices:
        """Track numbers in the shape (count, length), from the bare law with no rules."""
        check_count("count", count)
        check_count("length", length)
        check_count("seed", 0 if seed is None else seed)
        if int(count) * int(length) > MOST_WALK_STEPS:
            raise InputError(f"count times length must be at most {MOST_WALK_STEPS:,}")
        return self.predictor.walk(count, length, np.random.default_rng(seed))

    def save(self, folder: Location) -> None:
        save_predictor(self.predictor, Path(folder))

    @cached_property
    def _names(self) -> pl.Series:
        return self.tracks.select(NAMES).to_struct().rechunk()

    def _rows(self, tracks: Indices, scores: Floats) -> pl.DataFrame:
        # One struct column, and Polars' own type of index, keep its thread pool asleep.
        rows = self._names[pl.Series(tracks.astype(np.uint32))].struct.unnest()
        return rows.insert_column(len(NAMES), pl.Series("score", np.asarray(scores, np.float64)))

    def _hidden(self, exclude: TrackIds) -> Indices:
        return _NO_TOP[0] if exclude is None else self.catalog.lookup(as_names(exclude))

    def _numbers(self, history: TrackIds, skip_unknown: bool = False) -> Indices:
        if not isinstance(history, list):
            history = as_names(history)
        if not skip_unknown:
            return self.catalog.indices(history)
        numbers = self.catalog.lookup(history)
        return numbers[numbers >= 0]


def _without(hidden: Indices, n: int, tracks: Indices, scores: Floats) -> tuple[Indices, Floats]:
    if not len(hidden):
        return tracks, scores
    shown = np.flatnonzero(~np.isin(tracks, hidden))[:n]
    return tracks[shown], scores[shown]
