import json
from typing import ClassVar

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from segue.core.errors import InputError
from segue.corpus.corpus import Corpus
from segue.evaluation.compare import evaluate
from segue.importing.read import read_corpus
from segue.models.base import Predictor
from segue.models.registry import MODELS, RIVALS

QUICK = {"continued": 0, "generated": 0}


class Uniform(Predictor):
    normalised = True

    @classmethod
    def fit(cls, corpus):
        model = cls()
        model.size = len(corpus.catalog)
        return model

    def scores(self, history):
        return np.full(self.size, 1 / self.size)


class Climber(Predictor):
    """Expects the track whose number is `step` higher. Its catalog is in an order of its own."""

    grid: ClassVar = {"step": (3, 4, 5)}

    @classmethod
    def fit(cls, corpus, step=4):
        model = cls()
        model.catalog = corpus.catalog.take(np.arange(len(corpus.catalog))[::-1])
        model.numbers = model.catalog.tracks["track_id"].str.slice(1).cast(int).to_numpy()
        model.step = step
        return model

    def scores(self, history):
        return (self.numbers == self.numbers[history[-1]] + self.step) * 1.0


def test_no_model_beats_chance_on_noise_that_is_there_three_times(corpus_of):
    noise = np.random.default_rng(0).integers(200, size=(300, 12)).tolist()
    report = evaluate(corpus_of(noise * 3), test_share=0.5, generated=2, continued=20)
    assert report["model"].to_list() == [*MODELS, *RIVALS]
    assert report["duplicate_playlists"][0] == 600
    # Chance is 20 in 200, and its standard error over 1,650 positions is 0.0074.
    assert report["hit_rate"].max() < 0.1 + 3.5 * 0.0074
    assert report["perplexity"].min() > 199


def test_every_model_finds_a_pattern_that_is_there(corpus_of, scenes):
    report = evaluate(corpus_of(scenes), test_share=0.3, tuning="none", generated=5)
    rows = {row["model"]: row for row in report.to_dicts()}
    floor = rows.pop("popularity")
    for row in rows.values():
        assert row["hit_rate_low"] > floor["hit_rate_high"], row["model"]
        assert row["continuation_ndcg"] > floor["continuation_ndcg"], row["model"]
        assert row["drift"] < floor["drift"], row["model"]
    without = report.filter(pl.col("log_likelihood").is_null())["model"]
    assert without.to_list() == ["sequential-rules", "v-sknn", "als"]


def test_a_model_that_ties_everything_gets_nothing(corpus_of, scenes):
    (row,) = evaluate(corpus_of(scenes), Uniform).to_dicts()
    assert (row["model"], row["hit_rate"], row["r_precision"]) == ("Uniform", 0, 0)
    assert row["perplexity"] == pytest.approx(120)


def test_tuning_never_sees_the_test_playlists(corpus_of):
    def climbs(step):
        return corpus_of([range(first, first + 6 * step, step) for first in range(40)])

    def run(model, **options):
        (row,) = evaluate(climbs(3), model, test=climbs(4), **QUICK, **options).to_dicts()
        return json.loads(row["settings"])["step"], row["tuning"], row["tuned"], row["mrr"]

    assert run(Climber) == (3, "full", "step=3", 0)
    assert run(Climber, tuning="none") == run((Climber, {"step": 4})) == (4, "none", "", 1)


@pytest.mark.parametrize("repeats", [False, True])
def test_rivals_hide_recent_tracks_only_where_they_do_not_return(corpus_of, repeats):
    rng = np.random.default_rng(0)
    playlists = [(8 * (p % 9) + rng.choice(8, 7, replace=repeats)).tolist() for p in range(300)]
    report = evaluate(corpus_of(playlists), ["v-sknn", "als factors=9"], tuning="hiding", **QUICK)
    first, second = map(json.loads, report["settings"])
    assert first["hide"] == second["hide"] == (0 if repeats else 20)
    assert (first["neighbours"], second["factors"], second["alpha"]) == (100, 9, 10)


def test_figures_depend_on_the_seed_alone(corpus_of, scenes, monkeypatch):
    def run(models, seed):
        report = evaluate(corpus_of(scenes), models, seed=seed, positions=50, generated=3)
        return report.drop("fit_seconds", "fit_megabytes").tail(1)

    first = run(["popularity", "v-sknn"], 1)
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    assert_frame_equal(run(["v-sknn"], 1), first)
    assert run(["v-sknn"], 2)["mrr"][0] != first["mrr"][0]
    assert first.select("positions", "transitions", "seed").row(0) == (50, 108, 1)


def test_the_hash_follows_the_playlists_and_nothing_else(frame_of, scenes):
    def hash_of(frame):
        return evaluate(Corpus.from_frame(frame), Uniform, **QUICK)["data_hash"][0]

    frame = frame_of(scenes)
    assert hash_of(frame) == hash_of(frame.drop("artist")) != hash_of(frame[1:])


def test_a_corpus_too_small_to_validate_on_keeps_the_defaults(corpus_of):
    report = evaluate(corpus_of([[0, 1, 2], [2, 1]]), "als", test=corpus_of([[1, 2, 9, 0]]))
    assert report.select("tuning", "unknown_plays", "unknown_share").row(0) == ("none", 1, 0.25)


def test_near_copies_of_training_playlists_are_reported(corpus_of):
    train = corpus_of([range(8), range(8, 12), range(12, 16)])
    test = corpus_of([[0, 1, 2, 3, 4, 5, 7], range(9, 14)])
    assert evaluate(train, Uniform, test=test, **QUICK)["copied_share"][0] == 2 / 10


def test_films_by_genre_and_decade():
    rng = np.random.default_rng(0)
    genres, decades = ["noir", "western", "musical"], [1940, 1950]
    views = pl.DataFrame(
        {"playlist": viewer, "track_id": f"film {genre} {decade} {rng.integers(60)}"}
        | {"genre": genre, "decade": decade}
        for viewer in range(120)
        for genre, decade in [(genres[viewer % 3], decades[viewer % 2])] * 6
    )
    models = ["hierarchical layers=[genre,decade]", "multi-hop"]
    report = evaluate(Corpus.from_frame(views), models, k=60, generated=3)
    assert report["model"].to_list() == models
    # Viewers keep to the 60 films of one genre and decade, which only the layers reveal.
    assert report["hit_rate"][0] > 0.9 > 0.3 > report["hit_rate"][1]
    assert report["artist_repeats"].to_list() == [None, None]


class Boastful(Uniform):
    def scores(self, history):
        return np.ones(self.size)


class Short(Uniform):
    def scores(self, history):
        return np.ones(3)


class Undefined(Uniform):
    def scores(self, history):
        return super().scores(history) * np.nan


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("bland", {}, "unknown model 'bland'"),
        ("nowhere:Model", {}, "No module named 'nowhere'"),
        ("json:JSONDecoder", {}, "nor a subclass"),
        (Predictor, {}, "must define fit and scores"),
        ("als colour=red", {}, "unexpected keyword argument 'colour'"),
        ("als 32", {}, "name=value"),
        (Boastful, {}, "they sum to 120"),
        (Short, {}, "must score all 120 tracks"),
        (Undefined, {}, "NaN"),
        ("als", {"test_share": 1}, "between 0 and 1"),
        ("als", {"split": "random"}, "split must be one of"),
        ("als", {"k": 0}, "k must be a whole number"),
        ("als", {"test": "test.csv"}, "takes a Corpus"),
    ],
)
def test_bad_input(corpus_of, scenes, model, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(corpus_of(scenes), model, **options)


def test_figures_on_yes_complete_agree_with_an_independent_prototype(shared):
    corpus = read_corpus(shared / "corpora" / "yes_complete")
    models = ["multi-hop", "sequential-rules hide=20", "v-sknn hide=20"]
    report = evaluate(corpus, models, test_share=0.2, positions=5000, tuning="none", **QUICK)
    assert report["perplexity"][0] == pytest.approx(8056, rel=0.15)
    assert report["hit_rate"].to_list() == pytest.approx([0.182, 0.226, 0.251], rel=0.1)
    assert report["mrr"].to_list() == pytest.approx([0.056, 0.074, 0.071], rel=0.15)
