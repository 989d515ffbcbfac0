import json
from typing import ClassVar

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from segue.core.errors import InputError
from segue.corpus.corpus import Corpus
from segue.evaluation.compare import BUILT_IN, Experiment, evaluate
from segue.evaluation.plots import plot_report
from segue.importing.read import read_corpus
from segue.models.base import Predictor
from segue.models.registry import fit_predictor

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
    assert report["model"].to_list() == list(BUILT_IN)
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
    assert without.to_list() == [
        "best-playlists",
        "sequential-rules",
        "v-sknn",
        "artist-knn",
        "als",
        "ease",
    ]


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
        return report.drop("fit_seconds", "fit_megabytes", "^.*_(against|lead.*|p)$").tail(1)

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


@pytest.fixture(scope="module")
def experiment(corpus_of, scenes):
    models = ["multi-hop", "popularity", "v-sknn"]
    options = {"seed": [1, 2], "k": [1, 10], "test_share": 0.3, "tuning": "none", "generated": 2}
    return Experiment(corpus_of(scenes), models, **options)


def test_several_seeds_and_lengths_give_the_rows_of_separate_runs(experiment, corpus_of, scenes):
    alone = evaluate(corpus_of(scenes), "multi-hop", seed=2, k=10, test_share=0.3, generated=2)
    among = experiment.report.filter(model="multi-hop", seed=2, k=10)
    measures = "mrr", "mrr_low", "perplexity", "r_precision", "drift"
    assert_frame_equal(among.select(measures), alone.select(measures))
    assert (experiment.report.height, experiment.pooled.height) == (12, 6)


def test_pooled_rows_are_over_the_positions_of_all_seeds(experiment):
    for row in experiment.pooled.iter_rows(named=True):
        ranks = experiment.ranks.filter(model=row["model"])["rank"].to_numpy()
        assert row["mrr"] == pytest.approx(np.mean((ranks <= row["k"]) / ranks))
        assert (row["positions"], row["seed"]) == (len(ranks), None)


def test_each_model_is_paired_with_the_best_rival_but_itself(experiment):
    walk, popularity, nearest = experiment.pooled.filter(k=10).to_dicts()
    against = [row["mrr_against"] for row in (walk, popularity, nearest)]
    assert against == ["v-sknn", "v-sknn", "popularity"]
    for measure in ("mrr", "fresh_mrr", "r_precision"):
        assert walk[f"{measure}_lead"] == pytest.approx(walk[measure] - nearest[measure])
        assert nearest[f"{measure}_lead_low"] == pytest.approx(-popularity[f"{measure}_lead_high"])
        assert nearest[f"{measure}_p"] < 0.01


def test_seeds_that_test_the_same_playlists_add_no_confidence(corpus_of, scenes):
    train, test = corpus_of(scenes[:90]), corpus_of(scenes[90:])
    repeated = Experiment(train, ["multi-hop", Uniform], test=test, seed=range(3), **QUICK)
    assert repeated.pooled["mrr_lead_low"][0] == pytest.approx(repeated.report["mrr_lead_low"][0])


def test_ranks_name_each_position_as_the_playlist_was_given(corpus_of):
    train, test = corpus_of([[0, 1, 2], [0, 1]]), corpus_of([[0, 9, 1, 0]])
    ranks = Experiment(train, "multi-hop", test=test, **QUICK).ranks
    columns = "playlist", "position", "track_id", "rank", "fresh_rank"
    assert ranks.select(columns).rows() == [("p0", 3, "t1", 1, 1), ("p0", 4, "t0", 3, None)]


def test_with_the_whole_catalog_plays_of_unplayed_tracks_count(corpus_of):
    # Track 1 is by the artist of track 0, and training has neither it nor track 9.
    train, test = corpus_of([[0, 3], [3, 0], [6, 12]]), corpus_of([[3, 1, 0, 9]])
    models = ["multi-hop", "artist-knn"]
    run = Experiment(train, models, test=test, catalog="all", k=3, tuning="none", generated=1)
    walk, nearest = (run.ranks.filter(model=model) for model in models)
    assert walk.select("rank", "fresh_rank").rows() == [(6, 5), (1, 1), (6, 3)]
    assert nearest["rank"][0] == 3
    facts = run.report.select("tracks", "unknown_plays", "perplexity").row(0)
    assert facts == (6, 0, np.inf)


@pytest.mark.parametrize("split", ["time", "global-time", "leave-last-out"])
def test_every_split_tunes_and_finds_the_pattern(corpus_of, scenes, split):
    corpus = corpus_of(scenes, date=[f"{1900 + p}-01-01" for p in range(len(scenes))])
    report = evaluate(corpus, ["multi-hop", "popularity"], split=split, catalog="all", generated=2)
    assert report["tuning"].to_list() == ["none", "full"]
    assert report["mrr_lead_low"][0] > 0
    last_tenth_begins = "2008-01-01T00:00:00+00:00"
    assert report["cut"][0] == (last_tenth_begins if split == "global-time" else "")


def test_tuning_reports_an_end_of_the_grid_and_can_aim_at_continuation(corpus_of):
    corpus = corpus_of([range(first, first + 18, 3) for first in range(40)])
    report = evaluate(corpus, Climber, tuning="continuation", **QUICK)
    assert report.select("tuning", "tuned", "at_edge").row(0) == ("continuation", "step=3", "step")


class Vandal(Uniform):
    @classmethod
    def fit(cls, corpus):
        for array in (corpus.plays, corpus.offsets, corpus.play_counts):
            with pytest.raises(ValueError, match="read-only"):
                array[:] = 0
        corpus.catalog.attribute("artist").codes[:] = 0
        corpus.playlists.drop_in_place("playlist")
        return super().fit(corpus)

    def judge(self, offsets, plays, positions):
        assert not plays.flags.writeable
        return super().judge(offsets, plays, positions)


def test_a_model_cannot_spoil_the_data_for_those_after_it(corpus_of, scenes):
    alone, after = (
        evaluate(corpus_of(scenes), [*first, "artist-knn"], tuning="none", **QUICK)["mrr"][-1]
        for first in ([], [Vandal])
    )
    assert alone == after


class Wrapper(Predictor):
    @classmethod
    def fit(cls, corpus, inner="popularity"):
        model = cls()
        model.inner = fit_predictor(corpus, inner)
        model.catalog, cls.saw = model.inner.catalog, corpus
        return model

    def scores(self, history):
        return self.inner.scores(history)


def test_ids_alone(corpus_of, scenes):
    corpus = corpus_of(scenes, curator=["someone"] * len(scenes))
    report = evaluate(corpus, (Wrapper, {"ids_only": True}), generated=1)
    assert report["model"][0] == "Wrapper ids_only=true"
    assert (Wrapper.saw.catalog.has("artist"), Wrapper.saw.playlists.columns) == (
        False,
        ["playlist"],
    )


def test_a_rival_that_cannot_run_is_left_out_of_the_default_list(frame_of, scenes, monkeypatch):
    corpus = Corpus.from_frame(frame_of(scenes[:20]).select("playlist", "track_id"))
    monkeypatch.setattr("segue.evaluation.compare.BUILT_IN", ("artist-knn", "v-sknn"))
    assert evaluate(corpus, tuning="none", **QUICK)["model"].to_list() == ["v-sknn"]


def test_a_plot_is_returned_with_a_label_for_each_row(experiment):
    labels = plot_report(experiment.report).axes[0].get_yticklabels()
    assert [label.get_text() for label in labels[2:4]] == [
        "v-sknn, seed 1, k 1",
        "multi-hop, seed 1, k 10",
    ]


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
        ("als", {"seed": []}, "seed needs at least one value"),
        ("als", {"seeds": [1]}, "no option 'seeds'"),
        ("als", {"cut": "2020-01-01"}, "a cut needs the split global-time"),
        ("artist-knn ids_only=true", {}, "needs tracks with artists"),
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
