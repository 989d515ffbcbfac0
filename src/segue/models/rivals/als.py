"""Matrix factorisation by alternating least squares, from the `implicit` library."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from threadpoolctl import threadpool_limits

from segue.core.arrays import Arrays, Indices, Offsets, Weights
from segue.core.errors import InputError
from segue.core.threads import thread_count
from segue.corpus.corpus import Corpus
from segue.models.rivals.matrices import play_matrix, recent_matrix
from segue.models.rivals.rival import QUERY_DEFAULTS, QUERY_GRID, WINDOWS, Rival


class Als(Rival):
    """Factorises `sqrt(count)`. A history is a new row: its latest tracks, `age ** -recency`."""

    name = "als"
    fitted = frozenset({"factors", "alpha", "regularization", "iterations"})
    defaults: ClassVar[Mapping[str, float]] = {
        "factors": 64,
        "alpha": 10.0,
        "regularization": 5.0,
        "iterations": 12,
        **QUERY_DEFAULTS,
    }
    grid: ClassVar[Mapping[str, tuple[Any, ...]]] = {
        **QUERY_GRID,
        "window": WINDOWS,
        "alpha": (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0),
        "regularization": (0.3, 1.0, 5.0, 20.0, 100.0, 300.0, 1000.0),
        "factors": (8, 16, 32, 64, 128, 256, 512, 1024),
    }

    @classmethod
    def learn(cls, corpus: Corpus, settings: Mapping[str, Any]) -> Arrays:
        if not (settings["alpha"] and settings["regularization"]):
            raise InputError("alpha and regularization must be above 0")
        solver = _solver(settings, thread_count())
        with threadpool_limits(1, "blas"):
            solver.fit(play_matrix(corpus).sqrt(), show_progress=False)
        return {"factors": solver.item_factors}

    def score_batch(self, plays: Indices, starts: Offsets, ends: Offsets) -> Weights:
        recent = recent_matrix(plays, starts, ends, self.settings, len(self.catalog))
        tastes = self._fitted_solver.recalculate_user(np.arange(len(ends)), recent)
        scores: Weights = tastes @ self.arrays["factors"].T
        return scores

    @cached_property
    def _fitted_solver(self) -> AlternatingLeastSquares:
        solver = _solver(self.settings, threads=1)
        solver.item_factors = self.arrays["factors"]
        return solver


def _solver(settings: Mapping[str, Any], threads: int) -> AlternatingLeastSquares:
    own = {name: settings[name] for name in Als.fitted}
    # implicit warns if BLAS has threads of its own, which would compete with its own.
    with threadpool_limits(1, "blas"):
        return AlternatingLeastSquares(**own, num_threads=threads, random_state=0)
