"""What a researcher's script does with a model: ask in bulk, pickle it, and send it to workers."""

import pickle
import subprocess
import sys
from functools import cache

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import segue
from segue.models.registry import MODELS, RIVALS

WORKERS = """
import multiprocessing, sys, segue

def best(model):
    return model.recommend(n=1)["track_id"][0]

def fit(_):
    return segue.fit(segue.demo_corpus(), "popularity")

if __name__ == "__main__":
    with multiprocessing.get_context("fork").Pool(1) as pool:
        (model,) = pool.map(fit, [0])
    print(best(model) == best(fit(0)))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        corpus = segue.demo_corpus()
        for work, given in [(best, model), (fit, 0), (segue.read, "."), (segue.fit, corpus)]:
            try:
                pool.map(work, [given])
            except segue.SegueError as error:
                print("spawn" in str(error))
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(pool.map(best, [model]) == [best(model)])
"""


@cache
def fitted(name):
    return segue.fit(segue.demo_corpus().select(pl.int_range(25, eager=True).to_numpy()), name)


def histories_of(model):
    ids = model.tracks["track_id"].to_list()
    return [ids[:3], [], ids[5:40], ids[7:8]]


@pytest.mark.parametrize("name", ["blend", "hierarchical", "popularity", "v-sknn"])
def test_recommend_many_is_recommend_for_each_history(name):
    model = fitted(name)
    histories = histories_of(model)
    hidden = model.recommend(histories[0], 2)["track_id"]
    expected = pl.concat(
        model.recommend(history, 7, exclude=hidden).select(pl.lit(q, pl.Int64).alias("query"), "*")
        for q, history in enumerate(histories)
    )
    assert_frame_equal(model.recommend_many(iter(histories), 7, exclude=hidden), expected)
    assert_frame_equal(model.recommend_many([]), expected.clear())


def test_many_histories_keep_their_order_across_threads():
    model = fitted("blend")
    histories = histories_of(model)
    once = model.recommend_many(histories, 3).drop("query")
    many = model.recommend_many(pl.Series(histories * 150), 3)
    assert_frame_equal(many.drop("query"), pl.concat([once] * 150))


def test_unknown_ids_are_refused_or_skipped():
    model = fitted("blend")
    known = histories_of(model)[0]
    with pytest.raises(segue.NotFoundError, match="history 1: unknown track id 'x'; skip_unknown"):
        model.recommend_many([known, [*known, "x"]])
    skipping = model.recommend_many([[*known, "x"], ["x"]], skip_unknown=True)
    assert_frame_equal(skipping, model.recommend_many([known, []]))


@pytest.mark.parametrize("name", [*MODELS, *RIVALS])
def test_a_model_that_has_been_used_pickles(name):
    model = fitted(name)
    answers, playlist = model.recommend_many(histories_of(model)), model.generate(5, seed=1)
    copy = pickle.loads(pickle.dumps(model))
    assert_frame_equal(copy.recommend_many(histories_of(model)), answers)
    assert_frame_equal(copy.generate(5, seed=1), playlist)


@pytest.mark.skipif(sys.platform != "linux", reason="Only on Linux do pools fork by default.")
def test_workers_run_or_say_at_once_that_they_need_spawn(tmp_path):
    (script := tmp_path / "workers.py").write_text(WORKERS)
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert run.stdout.split() == ["True"] * 6, run.stderr
