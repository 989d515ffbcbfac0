"""Fit models on one split, and put them all to the same test."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from segue.core import progress
from segue.core.arrays import row_numbers
from segue.corpus.corpus import Corpus
from segue.corpus.splits import Split, TooLittleDataError
from segue.evaluation.contenders import Contender, as_json, as_text
from segue.evaluation.continuation import choose_cuts, continuations
from segue.evaluation.cost import measured
from segue.evaluation.examination import Examination
from segue.evaluation.generated import Yardstick, imitate, real_playlists
from segue.evaluation.outcomes import Outcome
from segue.evaluation.protocol import Protocol
from segue.evaluation.report import copied_share, split_facts
from segue.evaluation.tuning import VALIDATION_SHARE, Tuner, at_edge, grid_of
from segue.models.registry import NEURAL_RIVALS

WARM_UP_PLAYS = 2000


class Contest:
    """One split, with the positions and playlists that every model is measured on."""

    def __init__(self, split: Split, protocol: Protocol, seed: int) -> None:
        self._split, self._protocol, self._seed = split, protocol, seed
        self._positions = split.positions(protocol.positions, seed)
        self._cuts = choose_cuts(split, protocol.continued, seed)
        self._real = real_playlists(split, protocol.generated, seed)
        self._yardstick = Yardstick(split.train)

    def run(self, entrant: Contender) -> Outcome:
        split, seed, tuning = self._split, self._seed, self._protocol.tuning
        tuned = self._tune(entrant)
        with progress.task(f"Fitting {entrant.label}"):
            if entrant.built_in and entrant.kind.name not in NEURAL_RIVALS:
                # So that loading and compiling its loops do not count as fitting.
                entrant.fit(self._warm_up, tuned)
            predictor, seconds, megabytes = measured(lambda: entrant.fit(split.train, tuned))
        entrant.check(predictor, split.train)
        with progress.task(f"Testing {entrant.label}"):
            examination = Examination(predictor, split, entrant.built_in)
            judged = examination.judge(self._positions)
            continued = continuations(examination, split, self._cuts)
            made = imitate(predictor, split.train, self._real, seed)
        ranks = self._questions.with_columns(
            rank=judged.rank,
            fresh_rank=pl.Series(judged.fresh_rank).replace(0, None),
            log_probability=pl.Series(judged.log_probability).fill_nan(None),
        )
        names = self._playlists.gather([cut.start for cut in self._cuts])
        facts = {
            **self._yardstick.measure(made, seed),
            "fit_seconds": seconds,
            "fit_megabytes": megabytes,
            "settings": as_json(entrant.settings | tuned),
            "tuning": tuning if tuned else "none",
            "tuned": as_text({n: v for n, v in tuned.items() if v != entrant.settings.get(n)}),
            "at_edge": " ".join(at_edge(entrant, tuned, tuning)),
            **self._facts,
        }
        return Outcome(entrant, ranks, pl.DataFrame({"playlist": names, **continued}), facts)

    @cached_property
    def _playlists(self) -> pl.Series:
        """The playlist of each test play."""
        test = self._split.test
        return test.playlists["playlist"].gather(row_numbers(test.offsets))

    @cached_property
    def _questions(self) -> pl.DataFrame:
        test, positions = self._split.test, self._positions
        return pl.select(
            playlist=self._playlists.gather(positions),
            position=pl.Series(self._split.places[positions]),
            track_id=test.listed.tracks["track_id"].gather(test.plays[positions]),
            seed=pl.lit(self._seed, pl.Int64),
        )

    @cached_property
    def _facts(self) -> dict[str, Any]:
        """What is the same for every model."""
        real = self._yardstick.measure(self._real, self._seed)
        return {
            **{f"real_{name}": value for name, value in real.items()},
            "cut": self._split.cut,
            **split_facts(self._split),
            "copied_share": copied_share(self._split),
            "positions": len(self._positions),
            "continued": len(self._cuts),
            "generated": len(self._real),
            "seed": self._seed,
        }

    def _tune(self, entrant: Contender) -> dict[str, Any]:
        tuning, k = self._protocol.tuning, self._protocol.ks[0]
        grid = grid_of(entrant, tuning)
        if not grid or self._validation is None:
            return {}
        with progress.task(f"Tuning {entrant.label}"):
            tuner = Tuner(entrant, self._validation, k, self._seed, tuning == "continuation")
            return tuner.tune(grid).settings

    @cached_property
    def _warm_up(self) -> Corpus:
        train = self._split.train
        opening = train.select(np.flatnonzero(train.offsets[:-1] < WARM_UP_PLAYS)).played()
        alike = opening.listed.has("artist") == train.listed.has("artist")
        return opening if len(opening.listed) > 1 and alike else train

    @cached_property
    def _validation(self) -> Split | None:
        protocol = replace(self._protocol, test_share=VALIDATION_SHARE, cut=None)
        try:
            return protocol.divide(self._split.train, self._seed)
        except TooLittleDataError:
            progress.note("Too few training playlists to tune on, so models keep their defaults.")
            return None
