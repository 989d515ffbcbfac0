"""Work in bulk: `recommend_many`, scoring every test position, and the rivals' batches."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from threadpoolctl import threadpool_limits

import segue
from benchmarks.harness import Figure, best_time, real_corpus, speedup
from segue.corpus.splits import Split, split_by_playlist
from segue.models.base import Predictor, playlist_starts
from segue.models.registry import fit_predictor
from segue.models.rivals.matrices import play_matrix, recent_matrix

HISTORIES = 5000


def run() -> Iterator[Figure]:
    split = split_by_playlist(real_corpus("yes_complete"))
    yield from _recommending_many(split)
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
    for name in ("popularity", "sequential-rules", "v-sknn", "als"):
        rival = fit_predictor(split.train, name)
        yield speedup(
            f"{name}: ranking 2,000 positions in batches, against one at a time",
            best_time(partial(rival.judge, *case)),
            best_time(partial(Predictor.judge, rival, *case), 1),
        )


def _recommending_many(split: Split) -> Iterator[Figure]:
    """Both have all cores. implicit gets a ready sparse matrix, and returns arrays."""
    plays, ends = split.test.plays, split.positions(HISTORIES)
    starts = playlist_starts(split.test.offsets, ends)
    numbers = [plays[start:end] for start, end in zip(starts, ends, strict=True)]
    ids = [split.test.tracks["track_id"][history].to_list() for history in numbers]
    model = segue.fit(split.train)
    recent = recent_matrix(plays, starts, ends, {"window": 100, "recency": 0.5}, len(model.tracks))
    with threadpool_limits(1, "blas"):
        als = AlternatingLeastSquares(factors=64, alpha=10, regularization=5, iterations=12)
        als.fit(play_matrix(split.train).sqrt(), show_progress=False)
    options = {"N": 20, "recalculate_user": True, "filter_already_liked_items": False}
    recommending = partial(als.recommend, np.arange(len(ends)), recent, **options)
    theirs = best_time(recommending)
    with threadpool_limits(1, "blas"):
        theirs = min(theirs, best_time(recommending))
    name = f"recommend_many for {len(ends):,} histories, from ids to a frame, against implicit's"
    yield speedup(name, best_time(partial(model.recommend_many, ids)), theirs, 2)
    top = best_time(partial(model.predictor.top_many, numbers, 20))
    yield speedup("the same, with both going from track numbers to arrays", top, theirs)
