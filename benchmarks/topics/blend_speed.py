"""The blend's fit and recommend against implicit's ALS, and at the size of large corpora."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

import segue
from benchmarks.harness import Figure, best_time, peak_gigabytes, real_corpus, speedup
from benchmarks.synthetic import MILLION_PLAYLISTS, PAPER, synthetic_corpus
from segue.core.arrays import Indices
from segue.models.rivals.matrices import play_matrix, recent_matrix

CALLS = 1000


def run() -> Iterator[Figure]:
    corpus = real_corpus("yes_complete")
    segue.fit(real_corpus("buried_treasure"))  # So that compiling is not timed.
    model, fitting = _timed(lambda: segue.fit(corpus))
    histories = _histories(corpus)
    recommending = _recommending(model, histories)

    with threadpool_limits(1, "blas"):
        als = AlternatingLeastSquares(factors=64, alpha=10, regularization=5, iterations=12)
        matrix = play_matrix(corpus).sqrt()
        als_fitting = best_time(lambda: als.fit(matrix, show_progress=False), 2)
        settings, first = {"window": 100, "recency": 0.5}, np.zeros(1, np.int64)
        rows = [
            recent_matrix(h, first, first + len(h), settings, matrix.shape[1]) for h in histories
        ]
        options = {"N": 20, "recalculate_user": True, "filter_already_liked_items": False}
        # For a single row, implicit's threads cost far more than they save.
        als.num_threads = 1
        theirs = _per_call(lambda row: als.recommend(0, row, **options), rows)
        by_ids = _per_call(_by_ids(als, corpus, options), _ids(model, histories))
    name = "recommend, from ids to a frame, against implicit's from a ready row to arrays"
    yield speedup(name, recommending, theirs, 5)
    yield speedup("the same, with implicit too going from ids to a frame", recommending, by_ids)
    top = _per_call(lambda history: model.predictor.top(history, 20), histories)
    yield speedup("the same, with both going from track numbers to arrays", top, theirs)
    detail = f"{fitting:.3g} s against {als_fitting:.3g} s"
    yield Figure("fit over implicit's", fitting / als_fitting, at_most=2, detail=detail)
    picks = [(history, int(model.predictor.top(history, 5)[0][-1])) for history in histories]
    yield Figure("a reason", 1e6 * _per_call(lambda p: model.predictor.explain(*p), picks), "µs")
    yield Figure("probabilities", 1e3 * _per_call(model.predictor.scores, histories[::10]), "ms")

    # Peak memory never falls, so the corpora come in order of size.
    paper = synthetic_corpus(PAPER)
    seconds = _timed(lambda: segue.fit(paper))[1]
    name = "peak memory of a fit at the paper's size"
    yield Figure(name, peak_gigabytes(), "GB", at_most=6, detail=f"in {seconds:.0f} s")
    million = synthetic_corpus(MILLION_PLAYLISTS)
    large, seconds = _timed(lambda: segue.fit(million))
    name = "peak memory of a fit at the Million Playlist shape"
    yield Figure(name, peak_gigabytes(), "GB", detail=f"in {seconds:.0f} s")
    there, here = _recommending(large, _histories(million)), _recommending(model, histories)
    detail = f"{1e6 * there:.0f} µs against {1e6 * here:.0f} µs"
    yield Figure("recommend there over yes_complete", there / here, at_most=5, detail=detail)


def _histories(corpus: segue.Corpus) -> list[Indices]:
    """Playlists up to random plays."""
    ends = np.random.default_rng(0).integers(len(corpus.plays), size=CALLS)
    starts = corpus.offsets[np.searchsorted(corpus.offsets, ends, "right") - 1]
    return [corpus.plays[start : end + 1] for start, end in zip(starts, ends, strict=True)]


def _recommending(model: segue.Model, histories: list[Indices]) -> float:
    return _per_call(model.recommend, _ids(model, histories))


def _ids(model: segue.Model, histories: list[Indices]) -> list[list[str]]:
    return [model.tracks["track_id"][history].to_list() for history in histories]


def _by_ids(als: AlternatingLeastSquares, corpus: segue.Corpus, options: dict) -> Callable:
    """What a user of implicit would write to do the job of `recommend`."""
    ids = corpus.tracks["track_id"].to_list()
    numbers = {track_id: number for number, track_id in enumerate(ids)}

    def recommend(history: list[str]) -> pl.DataFrame:
        recent = [numbers[track_id] for track_id in history[:-101:-1]]
        weights = np.arange(1, len(recent) + 1, dtype=np.float32) ** -0.5
        row = csr_matrix((weights, recent, [0, len(recent)]), shape=(1, len(ids)))
        row.sum_duplicates()
        best, scores = als.recommend(0, row, **options)
        return pl.DataFrame({"track_id": [ids[track] for track in best.tolist()], "score": scores})

    return recommend


def _per_call(call: Callable[[Any], object], arguments: Sequence[Any]) -> float:
    return best_time(lambda: [call(argument) for argument in arguments]) / len(arguments)


def _timed(fit: Callable[[], segue.Model]) -> tuple[segue.Model, float]:
    start = time.perf_counter()
    return fit(), time.perf_counter() - start
