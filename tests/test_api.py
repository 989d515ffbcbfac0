import subprocess
import sys

import numpy as np
import pytest

import segue


@pytest.fixture(scope="module", params=["blend", "hierarchical", "multi-hop", "single-hop", "hmm"])
def model(request):
    return segue.fit(segue.demo_corpus(), request.param)


@pytest.fixture
def history(model):
    return [model.find("Toto - Africa"), model.find("Prince - Kiss")]


@pytest.mark.parametrize("n", [0, 1, 20, 400, 5000])
def test_recommend_is_the_top_of_probabilities(model, history, n):
    chances = model.probabilities(history)
    best = model.recommend(history, n)
    assert chances.sum() == pytest.approx(1) and len(chances) == model.tracks.height
    assert best.columns == ["track_id", "artist", "title", "score"]
    assert best["score"].to_numpy() == pytest.approx(np.sort(chances)[::-1][:n])
    assert chances[model.predictor.catalog.indices(best["track_id"])] == pytest.approx(
        best["score"]
    )


def test_recommend_hides_only_what_is_excluded(model, history):
    best = model.recommend(history, 8)["track_id"].to_list()
    assert model.recommend(history, 5, exclude=best[:3])["track_id"].to_list() == best[3:]


def test_a_saved_model_gives_the_same_results(model, history, tmp_path):
    model.save(tmp_path / "model")
    opened = segue.load(tmp_path / "model")
    assert opened.name == model.name
    assert np.array_equal(opened.probabilities(history), model.probabilities(history))
    assert opened.generate(20, history, seed=1).equals(model.generate(20, history, seed=1))


def test_walks_have_their_shape_and_repeat_with_their_seed(model):
    walks = model.walk(count=7, length=11, seed=1)
    assert (walks.shape, walks.dtype) == ((7, 11), np.int32)
    assert np.array_equal(walks, model.walk(7, 11, seed=1))


def test_an_unknown_id_is_named(model):
    with pytest.raises(segue.SegueError, match="'nope'"):
        model.recommend(["nope"])


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["hal"], {}, "unknown model 'hal'"),
        ([None], {}, "unknown model"),
        (["hmm"], {"decay": "exp"}, "decay"),
    ],
)
def test_fit_names_a_wrong_argument(arguments, settings, cause):
    with pytest.raises(segue.SegueError, match=cause):
        segue.fit(segue.demo_corpus(), *arguments, **settings)


def test_read_names_a_wrong_argument():
    with pytest.raises(segue.SegueError, match="'column'"):
        segue.read("plays.csv", column={"artist": "Performer"})
    with pytest.raises(segue.SegueError, match="from_frame"):
        segue.read(segue.demo_corpus().tracks)


def test_help_loads_nothing_heavy():
    program = (
        "import sys; from segue.cli.main import run; run(['--help']);"
        "print({'numba', 'polars', 'numpy'} & set(sys.modules))"
    )
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert "generate" in printed and printed.endswith("set()\n")
