"""Evaluation: scoring every test position against fitting, and the rivals' batched ranking."""

from collections.abc import Iterator
from functools import partial

from benchmarks.harness import Figure, best_time, real_corpus, speedup
from segue.corpus.splits import split_by_playlist
from segue.models.base import Predictor
from segue.models.registry import RIVALS, fit_predictor


def run() -> Iterator[Figure]:
    split = split_by_playlist(real_corpus("yes_complete"))
    for name in ("hierarchical", "multi-hop", "single-hop"):
        model = fit_predictor(split.train, name)
        fitting = best_time(partial(fit_predictor, split.train, name), 5)
        case = split.test.offsets, split.plays_for(model.catalog), split.positions()
        for what, work in (("likelihood", model.log_probabilities), ("ranks too", model.judge)):
            seconds = best_time(partial(work, *case), 5)
            yield Figure(
                f"{name}: scoring all {len(case[2]):,} test positions over fitting, {what}",
                seconds / fitting,
                at_most=1,
                detail=f"{seconds:.3g} s against {fitting:.3g} s",
            )
    case = split.test.offsets, split.test.plays, split.positions(2000)
    for name in RIVALS:
        rival = fit_predictor(split.train, name)
        yield speedup(
            f"{name}: ranking 2,000 positions in batches, against one at a time",
            best_time(partial(rival.judge, *case)),
            best_time(partial(Predictor.judge, rival, *case), 1),
        )
