"""Fit models on one split, and measure them all on the same test playlists."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from segue.core import progress
from segue.core.errors import InputError
from segue.corpus.corpus import Corpus
from segue.corpus.splits import (
    Split,
    TooLittleDataError,
    split_by_playlist,
    split_by_time,
    split_given,
)
from segue.evaluation.contenders import Contender, Entry, as_json, as_text, contender
from segue.evaluation.continuation import choose_cuts, continuation
from segue.evaluation.cost import measured
from segue.evaluation.generated import Yardstick, imitate, real_playlists
from segue.evaluation.next_track import likelihood, ranking
from segue.evaluation.report import copied_share, data_facts, report, split_facts
from segue.evaluation.tuning import VALIDATION_SHARE, Tuner, grid_of
from segue.models.registry import MODELS, RIVALS

CHOICES = {"split": ("playlist", "time"), "tuning": ("full", "hiding", "none")}
WARM_UP_PLAYS = 2000
LEAST = {"seed": 0, "k": 1, "positions": 1, "continued": 0, "generated": 0}


def evaluate(
    corpus: Corpus,
    models: Entry | Iterable[Entry] | None = None,
    *,
    test: Corpus | None = None,
    split: str = "playlist",
    test_share: float = 0.1,
    seed: int = 0,
    k: int = 20,
    positions: int | None = 10_000,
    tuning: str = "full",
    continued: int = 500,
    generated: int = 50,
) -> pl.DataFrame:
    """Compare models on playlists that they have not seen. The result has a row per model.

    Args:
        corpus: The playlists; with `test`, the training playlists.
        models: Names, "module:Class", subclasses of `Predictor`, or `(model, settings)` pairs.
            By default, every built-in model and rival.
        test: Test playlists, in place of a split.
        split: "playlist" tests on random playlists, and "time" on the latest.
        test_share: The share of playlists to test on.
        seed: Decides the split, the samples and the intervals.
        k: The length of the list that hit rate, MRR and NDCG look at.
        positions: How many test positions to sample; `None` takes them all.
        tuning: "full" searches each model's `grid` on validation playlists, "hiding" only
            decides whether a rival hides the last 20 tracks, and "none" keeps the defaults.
        continued: How many test playlists to continue.
        generated: How many playlists each model makes.
    """
    protocol = Protocol(split, seed, k, positions, tuning, continued, generated)
    contenders = [contender(entry) for entry in _entries(models)]
    corpora = [corpus] if test is None else [corpus, test]
    if not all(isinstance(given, Corpus) for given in corpora):
        raise InputError("evaluate takes a Corpus, from segue.read or Corpus.from_frame")
    parts = protocol.divide(corpus, test_share) if test is None else split_given(corpus, test)
    contest = Contest(parts, protocol)
    facts = contest.facts() | {
        "split": split if test is None else "given",
        "test_share": test_share if test is None else None,
        **data_facts(*corpora),
    }
    return report([contest.run(entrant) | facts for entrant in contenders])


@dataclass(frozen=True)
class Protocol:
    """The choices of `evaluate` that hold for all models."""

    split: str
    seed: int
    k: int
    positions: int | None
    tuning: str
    continued: int
    generated: int

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        for name, least in LEAST.items():
            value = getattr(self, name)
            whole = isinstance(value, int | np.integer) and value >= least
            if not whole and (name, value) != ("positions", None):
                raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}")

    def divide(self, corpus: Corpus, share: float) -> Split:
        if self.split == "time":
            return split_by_time(corpus, share)
        return split_by_playlist(corpus, share, self.seed)


class Contest:
    """One split, with the positions and playlists that every model is measured on."""

    def __init__(self, split: Split, protocol: Protocol) -> None:
        self._split, self._protocol = split, protocol
        test, seed = split.test, protocol.seed
        self._positions = split.positions(protocol.positions, seed)
        self._cuts = choose_cuts(test.offsets, test.plays, protocol.continued, seed)
        self._real = real_playlists(split, protocol.generated, seed)
        self._yardstick = Yardstick(split.train)

    def run(self, entrant: Contender) -> dict[str, Any]:
        train, offsets = self._split.train, self._split.test.offsets
        seed, k = self._protocol.seed, self._protocol.k
        tuned = self._tune(entrant)
        with progress.task(f"Fitting {entrant.label}"):
            if entrant.built_in:
                # So that loading and compiling its loops do not count as fitting.
                entrant.fit(self._warm_up, tuned)
            predictor, seconds, megabytes = measured(lambda: entrant.fit(train, tuned))
        entrant.check(predictor, train)
        plays = self._split.plays_for(predictor.catalog)
        with progress.task(f"Testing {entrant.label}"):
            judged = predictor.judge(offsets, plays, self._positions)
            return {
                "model": entrant.label,
                **likelihood(judged.log_probability, offsets, self._positions, seed),
                **ranking(judged, offsets, self._positions, k, seed),
                **continuation(predictor, plays, self._cuts, seed),
                **self._yardstick.measure(imitate(predictor, train, self._real, seed), seed),
                "fit_seconds": seconds,
                "fit_megabytes": megabytes,
                "settings": as_json(entrant.settings | tuned),
                "tuning": self._protocol.tuning if tuned else "none",
                "tuned": as_text({n: v for n, v in tuned.items() if v != entrant.settings.get(n)}),
            }

    def facts(self) -> dict[str, Any]:
        """What is the same for every model."""
        split, protocol = self._split, self._protocol
        real = self._yardstick.measure(self._real, protocol.seed)
        return {
            **{f"real_{name}": value for name, value in real.items()},
            **split_facts(split),
            "copied_share": copied_share(split),
            "positions": len(self._positions),
            "continued": len(self._cuts),
            "generated": len(self._real),
            "k": protocol.k,
            "seed": protocol.seed,
        }

    def _tune(self, entrant: Contender) -> dict[str, Any]:
        grid = grid_of(entrant, self._protocol.tuning)
        if not grid or self._validation is None:
            return {}
        with progress.task(f"Tuning {entrant.label}"):
            return Tuner(entrant, self._validation, self._protocol.k, self._protocol.seed).tune(
                grid
            )

    @cached_property
    def _warm_up(self) -> Corpus:
        train = self._split.train
        enough = np.flatnonzero(train.offsets[:-1] < WARM_UP_PLAYS)
        opening = train.select(enough).played()
        return opening if len(opening.listed) > 1 else train

    @cached_property
    def _validation(self) -> Split | None:
        try:
            return self._protocol.divide(self._split.train, VALIDATION_SHARE)
        except TooLittleDataError:
            progress.note("Too few training playlists to tune on, so models keep their defaults.")
            return None


def _entries(models: Entry | Iterable[Entry] | None) -> list[Any]:
    is_pair = isinstance(models, tuple) and len(models) == 2 and isinstance(models[1], dict)
    if is_pair or isinstance(models, str) or not isinstance(models, Iterable | None):
        return [models]
    return list(models or ()) or [*MODELS, *RIVALS]
