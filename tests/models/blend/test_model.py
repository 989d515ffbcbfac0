import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import segue
from segue.models.base import Predictor, best_of
from segue.models.blend.model import Blend
from segue.models.storage import load_predictor, save_predictor

histories = st.lists(st.integers(0, 479), max_size=300).map(lambda h: np.array(h, np.int32))


def heard(*tracks):
    return np.array(tracks, np.int32)


def assert_coherent(model, history, n):
    scores = model.scores(history)
    assert scores.sum() == pytest.approx(1, abs=1e-9)
    assert scores.min() > 0
    tracks, chances = model.top(history, n)
    assert tracks.tolist() == best_of(scores, n).tolist()
    assert chances.tolist() == scores[tracks].tolist()


@given(histories, st.sampled_from([0, 1, 20, 50, 51, 200, 1000]))
def test_top_is_the_top_of_probabilities_that_sum_to_one(blend, history, n):
    assert_coherent(blend, history, n)


@given(st.data(), st.sampled_from([2, 5, 127, 128, 140]))
def test_any_small_corpus_gives_a_coherent_model(corpus_of, data, size):
    playlist = st.lists(st.integers(0, size - 1), min_size=1, max_size=8)
    playlists = data.draw(st.lists(playlist, min_size=1, max_size=5))
    weights = [data.draw(st.sampled_from([1e-6, 0.1, 1.0, 1e6])) for _ in playlists]
    artists = [data.draw(st.sampled_from(["A", "B", None]))] * (size - 1) + [None]
    model = Blend.fit(corpus_of(playlists, size, weights, artist=artists))
    for history in heard(), heard(*data.draw(playlist)):
        assert_coherent(model, history, 20)


def test_it_learns_order_scene_and_that_tracks_do_not_repeat(blend):
    sequels = []
    for first in range(10, 480, 60):
        history = heard(first + 6, first + 7, first)
        tracks, chances = blend.top(history, 20)
        assert tracks[0] == first + 1
        assert (tracks // 60 == first // 60).all()
        assert not np.isin(history, tracks).any()
        sequels.append(chances[0])
    # The true chance is 0.9, but each pair is seen only eight times or so, and rounding moves a fit
    # by a few hundredths from one processor to another. So only the mean is held close to it.
    assert min(sequels) > 0.5
    assert np.mean(sequels) == pytest.approx(0.9, abs=0.08)


def test_earlier_tracks_decide_between_two_sequels(corpus_of):
    filler = np.random.default_rng(0).integers(5, 200, (200, 6)).tolist()
    playlists = [[*f[:3], *([0, 2, 3], [1, 2, 4])[p % 2], *f[3:]] for p, f in enumerate(filler)]
    model = Blend.fit(corpus_of(playlists, 200))
    assert model.scores(heard(0, 2))[3] > 5 * model.scores(heard(0, 2))[4]
    assert model.scores(heard(1, 2))[4] > 5 * model.scores(heard(1, 2))[3]


@pytest.mark.parametrize("attribute", ["artist", "album", "genre"])
@pytest.mark.parametrize("played", [5, 240])
def test_tracks_in_no_playlist_lead_to_their_kin(corpus_of, scenes, attribute, played):
    playlists = [scenes.playlist(p).tolist() for p in range(played)]
    columns = {"artist": [f"A{i // 5}" for i in range(480)] + [None] * 120}
    columns[attribute] = [f"X{i // 5}" for i in range(600)]
    model = Blend.fit(corpus_of(playlists, 600, **columns))
    assert {591, 592, 593, 594} <= set(model.top(heard(590), 5)[0])


def test_a_track_in_no_playlist_is_proposed_through_its_artist(corpus_of):
    artists = ["A", "B", "C", "B"] + [f"Z{i}" for i in range(400)]
    model = Blend.fit(corpus_of([[0, 1, 2], [10, 11, 12]], 404, artist=artists))
    assert 3 in model.top(heard(0), 4)[0]
    assert model.top(heard(3), 2)[0].tolist() in ([1, 2], [2, 1])


def test_a_light_playlist_counts_for_less(corpus_of):
    for weights, expected in ([1.0, 0.1], 1), ([0.1, 1.0], 2):
        scores = Blend.fit(corpus_of([[0, 1], [0, 2]], 3, weights)).scores(heard(0))
        assert scores[expected] > 3 * scores[3 - expected]


def test_one_very_long_playlist_is_enough_to_learn_from(corpus_of):
    cycle = np.random.default_rng(0).permutation(700).tolist()
    model = Blend.fit(corpus_of([cycle * 5], 700))
    tracks, chances = model.top(heard(*cycle[:300]), 1)
    assert tracks[0] == cycle[300]
    assert chances[0] > 0.8


def test_the_fit_does_not_depend_on_the_number_of_threads(scenes, blend, monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "5")
    again = Blend.fit(scenes).state()[1]
    for name, array in blend.state()[1].items():
        np.testing.assert_array_equal(again[name], array, err_msg=name)


def test_threads_and_earlier_queries_leave_no_trace(scenes, blend):
    asked = [scenes.playlist(p)[: p % 12] for p in range(200)]
    alone = [blend.scores(history) for history in reversed(asked)]
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(blend.scores, asked)), alone[::-1])


def test_judging_agrees_with_the_plain_way(scenes, blend):
    plays = scenes.plays.copy()
    plays[::3] = np.random.default_rng(0).integers(480, size=len(plays[::3]))
    question = scenes.offsets, plays, np.arange(1, 900)
    for ours, plain in zip(blend.judge(*question), Predictor.judge(blend, *question), strict=True):
        np.testing.assert_allclose(ours, plain)


def test_a_saved_model_answers_the_same_without_scipy_or_implicit(blend, tmp_path):
    save_predictor(blend, tmp_path)
    history = heard(4, 5, 8)
    np.testing.assert_array_equal(load_predictor(tmp_path).scores(history), blend.scores(history))
    script = (
        "import sys, segue; segue.load(sys.argv[1]).recommend(['t4']);"
        "print({'scipy.sparse', 'scipy.linalg', 'implicit'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path]).strip() == b"set()"


def test_a_continuation_looks_past_the_next_place(corpus_of):
    ours = [[0, 1, 2 + p % 4, 10, 11, 12] for p in range(40)]
    others = [[20 + p % 7, 2 + p % 4, 30 + p % 7] for p in range(40)]
    model = segue.fit(corpus_of(ours + others, 40))
    rest = model.continuation(["t0", "t1"], 7)["track_id"]
    assert rest[0] in {"t10", "t11", "t12"}
    assert set(rest) == {f"t{track}" for track in (2, 3, 4, 5, 10, 11, 12)}
