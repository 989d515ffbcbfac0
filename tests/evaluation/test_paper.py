import numpy as np
import pytest
from pytest import approx

from segue.evaluation.paper import paper_experiment
from segue.evaluation.plots import plot_structure
from segue.evaluation.structure import ccdf, components, node_weights
from segue.models.registry import fit_predictor


def test_only_the_leaking_order_predicts_noise(corpus_of):
    noise = np.random.default_rng(0).integers(200, size=(100, 12)).tolist()
    report = paper_experiment(corpus_of(noise))
    assert report.select("order", "split", "model").n_unique() == report.height == 18
    assert report.filter(order="clean")["perplexity"].min() > 190
    assert report.filter(order="leaking")["perplexity"].max() < 40
    sizes = report.filter(model="multi-hop").select("train_playlists", "test_playlists").rows()
    assert sizes == [(500, 50), (700, 30), (900, 10), (500, 500), (700, 300), (900, 100)]


def test_components(corpus_of):
    # Tracks 0 and 3 follow each other and lead to 6; 9 and 10 share an artist and stand apart.
    model = fit_predictor(corpus_of([[0, 3], [3, 0], [3, 6], [9, 10]]), "hierarchical")
    assert components(model).rows() == [("artist", 4, 4, 3 / 4, 2 / 4), ("track", 5, 4, 0.6, 0.4)]


def test_node_weights(corpus_of):
    model = fit_predictor(corpus_of([[0, 1, 2]]), "multi-hop", decay="inverse")
    tracks = model.catalog.indices(["t0", "t1", "t2"])
    entering, leaving = node_weights(model.graph("track"))
    assert (entering[tracks].tolist(), leaving[tracks].tolist()) == ([0, 1, 1.5], [1.5, 1, 0])


def test_ccdf():
    values, shares = ccdf(np.array([2, 0, 1, 2, 7], np.float32))
    assert (values.tolist(), shares.tolist()) == ([1, 2, 7], [0.8, 0.6, 0.2])
    sample = np.random.default_rng(0).pareto(1, 50_000)
    values, shares = ccdf(sample)
    assert len(values) <= 800
    assert shares == approx([np.mean(sample >= value) for value in values])
    assert (values[0], values[-1]) == (sample.min(), sample.max())


@pytest.mark.parametrize("playlists", [[[0, 1, 2], [2, 1]], [[0], [1]]])
def test_structure_is_drawn_even_without_edges(corpus_of, playlists, tmp_path):
    corpus = corpus_of(playlists)
    paths = plot_structure(corpus, fit_predictor(corpus, "hierarchical"), tmp_path / "new")
    assert [path.read_bytes()[:4] for path in paths] == [b"\x89PNG"] * 2


def test_the_papers_own_smoothing(corpus_of):
    # From track 0 there are edges of weight 2 to track 3 and 1 to track 6. Track 9 is a dead end.
    corpus = corpus_of([[0, 3], [0, 3], [0, 6], [3, 9]])
    model = fit_predictor(corpus, "multi-hop", smoothing="paper")
    tracks = model.catalog.indices(["t0", "t3", "t6", "t9"])
    expected = (np.array([0, 2, 1, 0]) + 1 / 4) / (3 + 2 / 4)
    assert model.scores(tracks[:1])[tracks] == approx(expected)
    assert model.scores(tracks[3:]) == approx([1 / 4] * 4)


def test_the_papers_smoothing_is_the_same_in_bulk_and_flatters(corpus_of, scenes):
    printed, normalised = (
        fit_predictor(corpus_of(scenes[:30]), "hierarchical", smoothing=smoothing)
        for smoothing in ("paper", "normalised")
    )
    plays = np.random.default_rng(0).integers(len(printed.catalog), size=200, dtype=np.int32)
    case = np.array([0, 200]), plays, np.arange(1, 200)
    logs = printed.log_probabilities(*case)
    assert logs == approx(printed.judge(*case).log_probability)
    assert logs.sum() > normalised.log_probabilities(*case).sum()
