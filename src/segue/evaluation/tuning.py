"""Choose a model's settings on validation playlists, which come out of the training part."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from segue.core.arrays import Floats
from segue.corpus.splits import Split
from segue.evaluation.contenders import Contender
from segue.evaluation.continuation import choose_cuts, continuations
from segue.evaluation.examination import Examination
from segue.evaluation.next_track import gains
from segue.models.base import Predictor
from segue.models.rivals.rival import Rival

VALIDATION_SHARE = 0.2
POSITIONS = 4000
CONTINUED = 500
HIDING_ONLY = {"hide": (0, 20)}


class Trial(NamedTuple):
    settings: dict[str, Any]
    predictor: Predictor
    gains: Floats
    """How well it did at each position, or at each playlist that it continued."""


def grid_of(contender: Contender, tuning: str) -> dict[str, Sequence[Any]]:
    """The settings to search, which are never those that the user fixed."""
    grid: Mapping[str, Sequence[Any]] = getattr(contender.kind, "grid", {})
    if tuning in ("hiding", "none"):
        grid = HIDING_ONLY if tuning == "hiding" and issubclass(contender.kind, Rival) else {}
    return {name: values for name, values in grid.items() if name not in contender.given}


def at_edge(contender: Contender, tuned: Mapping[str, Any], tuning: str) -> list[str]:
    """The settings that tuning moved to an end of their grid, beyond which a better may lie."""
    grid, defaults = grid_of(contender, tuning), contender.settings
    moved = {name: value for name, value in tuned.items() if value != defaults.get(name)}
    # No setting of a rival can go below 0, and hiding more than a whole history changes nothing.
    return [n for n, v in moved.items() if v and n != "hide" and v in (grid[n][0], grid[n][-1])]


class Tuner:
    """Climbs from the defaults, one setting at a time.

    It aims at MRR plus fresh MRR or, with `continuing`, at R-precision.
    """

    def __init__(
        self, contender: Contender, validation: Split, k: int, seed: int, continuing: bool = False
    ) -> None:
        self._contender, self._validation, self._k = contender, validation, k
        self._positions = validation.positions(POSITIONS, seed)
        self._cuts = choose_cuts(validation, CONTINUED if continuing else 0, seed)

    def tune(self, grid: Mapping[str, Sequence[Any]]) -> Trial:
        defaults = self._contender.settings
        best = self._try({name: defaults.get(name, grid[name][0]) for name in grid}, None)
        kind = self._contender.kind
        # Settings that need no refit are cheap, so they get a second turn after the others.
        again = [name for name in grid if issubclass(kind, Rival) and name not in kind.fitted]
        for name in [*grid, *again] if len(grid) > 1 else grid:
            best = self._climb(best, name, grid[name])
        return best

    def _climb(self, start: Trial, name: str, values: Sequence[Any]) -> Trial:
        """Step along `values` while that helps, and keep the gain if it stands out from noise."""
        default = start.settings[name]
        at = values.index(default) if default in values else -1
        best = start
        for onward in (values[at + 1 :], values[: max(at, 0)][::-1]):
            for value in onward:
                trial = self._try(start.settings | {name: value}, start)
                if trial.gains.sum() < best.gains.sum():
                    break
                if trial.gains.sum() > best.gains.sum():
                    best = trial
            if best is not start:
                break
        change = best.gains - start.gains
        standard_error = change.std() / np.sqrt(len(change))
        return best if change.mean() > standard_error / 2 else start

    def _try(self, settings: dict[str, Any], near: Trial | None) -> Trial:
        predictor = near and _without_refit(near, settings)
        if predictor is None:
            predictor = self._contender.fit(self._validation.train, settings)
            self._contender.check(predictor, self._validation.train)
        examination = Examination(predictor, self._validation, self._contender.built_in)
        if self._cuts:
            gain = continuations(examination, self._validation, self._cuts)["r_precision"]
        else:
            judged = examination.judge(self._positions)
            gain = gains(judged.rank, self._k)["mrr"] + gains(judged.fresh_rank, self._k)["mrr"]
        return Trial(settings, predictor, gain)


def _without_refit(near: Trial, settings: dict[str, Any]) -> Predictor | None:
    rival = near.predictor
    if isinstance(rival, Rival) and all(
        settings.get(n) == near.settings.get(n) for n in rival.fitted
    ):
        return rival.adjusted(**settings)
    return None
