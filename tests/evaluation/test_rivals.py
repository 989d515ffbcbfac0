"""Each rival against its definition in plain Python."""

import sys
from collections import Counter
from math import log, sqrt

import numpy as np
import pytest
from pytest import approx

from segue.core.errors import InputError, MissingExtraError
from segue.evaluation.contenders import contender
from segue.models.base import Predictor
from segue.models.registry import RIVALS, fit_predictor
from segue.models.storage import load_predictor, save_predictor


@pytest.fixture(scope="module")
def corpus(corpus_of):
    rng = np.random.default_rng(3)
    return corpus_of([rng.zipf(1.3, rng.integers(1, 40)) % 60 for _ in range(150)])


@pytest.fixture(params=[1, 7, 130])
def history(request):
    return np.random.default_rng(request.param).integers(60, size=request.param, dtype=np.int32)


def playlists_of(corpus):
    return [corpus.playlist(p).tolist() for p in range(len(corpus))]


def by_age(history, window):
    return enumerate(history[::-1][:window], 1)


def test_popularity(corpus_of):
    model = fit_predictor(corpus_of([[0, 1, 0], [0, 2, 1]]), "popularity", hide=1)
    history = np.array([0], np.int32)
    assert model.scores(history) == approx([3 / 6, 2 / 6, 1 / 6])
    assert model.top(history, 2)[0].tolist() == [1, 2]
    judged = model.judge(np.array([0, 3]), np.array([0, 0, 1], np.int32), np.array([1, 2]))
    assert judged.log_probability == approx(np.log([3 / 6, 2 / 6]))
    assert (judged.rank.tolist(), judged.fresh_rank.tolist()) == ([3, 1], [0, 1])


def test_sequential_rules(corpus, history):
    rules = np.zeros((60, 60))
    for playlist in playlists_of(corpus):
        for place, source in enumerate(playlist):
            for gap, target in enumerate(playlist[place + 1 : place + 21], 1):
                rules[source, target] += 1 / gap
    rules = rules + rules.T
    rules /= (rules.sum(axis=1, keepdims=True) + 3) ** 0.7
    expected = sum(rules[track] / age for age, track in by_age(history, 20))
    assert fit_predictor(corpus, "sequential-rules").scores(history) == approx(expected, rel=1e-4)


def test_nearest_playlists(corpus, history):
    bags = [Counter(playlist) for playlist in playlists_of(corpus)]
    idf = [1 + log(len(bags) / (sum(track in bag for bag in bags) + 1)) for track in range(60)]

    def match(bag):
        vector = {track: sqrt(count) * idf[track] for track, count in bag.items()}
        product = sum(vector.get(t, 0) * idf[t] / sqrt(age) for age, t in by_age(history, 100))
        return product / sqrt(sum(value**2 for value in vector.values()))

    expected = np.zeros(60)
    for bag in sorted(bags, key=match, reverse=True)[:100]:
        for track, count in bag.items():
            expected[track] += match(bag) ** 3 * count / bag.total()
    scores = fit_predictor(corpus, "v-sknn").scores(history)
    assert scores / scores.sum() == approx(expected / expected.sum(), rel=1e-4)


def test_als_solves_for_the_history_as_for_a_playlist(corpus, history):
    model = fit_predictor(corpus, "als", factors=8)
    factors, confidence = model.arrays["factors"].astype(float), np.zeros(60)
    for age, track in by_age(history, 100):
        confidence[track] += 10 / sqrt(age)
    weighted = factors.T * np.where(confidence > 0, confidence, 1)
    taste = np.linalg.solve(weighted @ factors + 5 * np.eye(8), factors.T @ confidence)
    assert model.scores(history) == approx(factors @ taste, abs=1e-3)


@pytest.mark.parametrize("playlists", [40, 150], ids=["dual", "primal"])
def test_ease_is_steck_s_closed_form(corpus, history, playlists, monkeypatch):
    monkeypatch.setattr("segue.models.rivals.ease.BLOCK", 16)
    corpus = corpus.select(np.arange(playlists))
    sets = np.array([np.isin(range(60), playlist) for playlist in playlists_of(corpus)], float)
    inverse = np.linalg.inv(sets.T @ sets + 7 * np.eye(60))
    weights = np.eye(60) - inverse / inverse.diagonal()
    expected = sum(weights[track] / sqrt(age) for age, track in by_age(history, 100))
    model = fit_predictor(corpus, "ease", regularization=7)
    assert model.scores(history) == approx(expected, abs=1e-4)


def test_artists_find_neighbours_and_reach_tracks_that_none_has(corpus_of, corpus, history):
    plain = fit_predictor(corpus, "artist-knn", artists=0, spread=0)
    assert plain.scores(history) == approx(fit_predictor(corpus, "v-sknn").scores(history))
    # Tracks 0 and 1 share an artist, as do 3 and 4.
    model = fit_predictor(corpus_of([[0], [1, 3], [4], [4], [4], [9]]), "artist-knn", spread=1)
    scores = dict(zip(model.catalog.tracks["track_id"], model.scores(np.array([0])), strict=True))
    assert scores["t4"] / scores["t3"] == approx((3 / 4) / (1 + 1 / 4))
    assert scores["t9"] == 0


def test_the_gru_learns_an_order_that_the_last_track_does_not_tell(corpus_of, tmp_path):
    pytest.importorskip("torch")
    # Track 0 comes between each track and its successor.
    corpus = corpus_of([[1 + p % 9, 0, 2 + p % 9, 0, 3 + p % 9] for p in range(200)])
    model = fit_predictor(corpus, "gru", width=32, rate=0.01, epochs=8)
    save_predictor(model, tmp_path / "model")
    histories = [
        corpus.catalog.indices(ids) for ids in (["t2", "t0"], [], ["t6", "t0", "t7", "t0"])
    ]
    for each in (model, load_predictor(tmp_path / "model")):
        best = [tracks[0] for tracks, _ in each.top_many(histories, 1)[::2]]
        assert corpus.tracks["track_id"][best].to_list() == ["t3", "t8"]
    assert next(model.scores_many(histories)) == approx(model.scores(histories[0]), abs=1e-5)


def test_without_pytorch_the_gru_names_its_extra_before_any_work(corpus, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MissingExtraError, match="neural"):
        contender("gru")


def test_popularity_is_mixed_in_only_when_asked_for(corpus, history):
    plain = fit_predictor(corpus, "v-sknn")
    prior = np.sqrt(corpus.play_counts / corpus.play_counts.max())
    mixed = plain.adjusted(popularity=0.5).scores(history)
    assert mixed == approx(plain.scores(history) * prior, rel=1e-5)


@pytest.mark.parametrize("name", ["sequential-rules", "v-sknn", "artist-knn", "als", "ease"])
@pytest.mark.parametrize("hide", [0, 3, 1000])
def test_batches_rank_as_the_plain_loop_does(corpus, name, hide):
    model = fit_predictor(corpus.select(np.arange(100)), name, hide=hide)
    test = corpus.select(np.arange(100, 120))
    case = test.offsets, test.plays, np.arange(len(test.plays))
    fast, plain = model.judge(*case), Predictor.judge(model, *case)
    # A product of matrices may round two near-equal scores the other way.
    agreeing = 0.99 if name in ("als", "ease") else 1
    assert np.mean(fast.rank == plain.rank) >= agreeing
    assert np.mean(fast.fresh_rank == plain.fresh_rank) >= agreeing


@pytest.mark.parametrize("name", RIVALS)
def test_a_rival_is_saved_and_takes_an_empty_history(corpus, name, tmp_path):
    model = fit_predictor(corpus, name, hide=2)
    save_predictor(model, tmp_path / "model")
    for history in (corpus.plays[:9], corpus.plays[:0]):
        assert load_predictor(tmp_path / "model").scores(history) == approx(model.scores(history))


@pytest.mark.parametrize(
    "settings", [{"factors": 0}, {"hide": 1.5}, {"alpha": 0}, {"recency": "x"}, {"alpha": np.nan}]
)
def test_bad_settings_are_refused(corpus, settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        fit_predictor(corpus, "als", **settings)
