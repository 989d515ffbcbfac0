import numpy as np
import polars as pl
import pytest
from scipy.stats import binom

from segue.core.errors import InputError
from segue.corpus.corpus import Corpus
from segue.models.base import Predictor
from segue.models.walks import alias
from segue.models.walks.model import Hierarchical, MultiHop, SingleHop
from segue.models.walks.stepping import draw_steps
from tests.graph import twins

WORKED_TRACKS = {
    "a1": {"genre": "rock", "artist": "A"},
    "a2": {"genre": "pop", "artist": "A"},
    "b1": {"genre": "rock", "artist": "B"},
    "b2": {"genre": "rock", "artist": "B"},
    "c1": {"genre": "pop", "artist": "C"},
}
WORKED_PLAYLISTS = [["a1", "b1", "c1", "a2"], ["a1", "b1", "b2"], ["c1", "a1"]]
VARIANTS = [
    (Hierarchical, {"layers": ["genre", "artist"], "decay": "inverse", "horizon": 2}, {}),
    (Hierarchical, {"layers": ["decade", "artist", "genre"], "horizon": 1}, {}),
    (Hierarchical, {"layers": ["artist", "genre"], "horizon": None}, {}),
    (MultiHop, {}, {"layers": []}),
    (SingleHop, {}, {"layers": [], "horizon": 1, "direction": "both"}),
]
NO_HISTORY = np.empty(0, np.int32)


@pytest.fixture(scope="module")
def worked():
    return Hierarchical.fit(twins.corpus_of(WORKED_PLAYLISTS, WORKED_TRACKS), decay="inverse")


@pytest.fixture(scope="module", params=range(3 * len(VARIANTS)))
def pair(request):
    """A model of a random corpus, and its twin."""
    kind, settings, implied = VARIANTS[request.param % len(VARIANTS)]
    playlists, tracks = twins.random_playlists(request.param)
    weights = [0.25 + n % 3 for n in range(len(playlists))] if request.param % 2 else None
    model = kind.fit(twins.corpus_of(playlists, tracks, weights), **settings)
    return model, twins.Walk(playlists, tracks, weights=weights, **settings, **implied)


def sources(model):
    """Each history that matters, with the id of its last track."""
    ids = model.catalog.tracks["track_id"]
    return [(NO_HISTORY, None), *((np.array([n], np.int32), id) for n, id in enumerate(ids))]


def assert_drawn_from(law, draws):
    counts = np.bincount(draws, minlength=len(law))
    low, high = binom.interval(1 - 1e-7, len(draws), np.minimum(law, 1))
    assert ((low <= counts) & (counts <= high)).all()


def test_the_worked_example_has_its_similarities(worked):
    def s(layer, *names):
        return worked.graph(layer).weight(*worked.catalog.codes(layer, names))

    assert s("genre", "rock", "rock") == 3.5
    assert s("genre", "rock", "pop") == pytest.approx(7 / 3)
    assert s("artist", "A", "B") == 2.5
    assert worked.graph().weight(*worked.catalog.indices(["a1", "b1"])) == 2


@pytest.mark.parametrize(
    ("source", "bare", "smoothed"),
    [
        (
            "a1",
            [0.070588, 0.160000, 0.423529, 0.105882, 0.240000],
            [0.111498, 0.184282, 0.359486, 0.114382, 0.230352],
        ),
        (
            "b2",
            [0.200000, 0.133333, 0.266667, 0.133333, 0.266667],
            [0.225141, 0.159475, 0.180113, 0.180113, 0.255159],
        ),
    ],
)
def test_the_worked_example_has_its_laws(worked, source, bare, smoothed):
    tracks, history = worked.catalog.indices(WORKED_TRACKS), worked.catalog.indices([source])
    assert worked.scores(history)[tracks] == pytest.approx(smoothed, abs=1e-6)
    rng = np.random.default_rng(0)
    chances = {}
    for _ in range(10):
        chances.update(zip(*worked.propose(history, rng)[:2], strict=True))
    assert [chances[track] for track in tracks] == pytest.approx(bare, abs=1e-6)
    steps = worked.walk(1000, 200, rng)
    assert_drawn_from(bare, np.argsort(tracks)[steps[:, 1:][steps[:, :-1] == history[0]]])


def test_scores_are_the_smoothed_law_and_sum_to_one(pair):
    model, twin = pair
    for history, source in sources(model):
        scores = model.scores(history)
        assert scores == pytest.approx(twin.law(source, model, smoothed=True), rel=1e-6)
        assert scores.sum() == pytest.approx(1, abs=1e-12)


def test_single_steps_follow_the_bare_law(pair):
    model, twin = pair
    rng = np.random.default_rng(0)
    for history, source in sources(model):
        law = np.array(twin.law(source, model))
        tracks, chances = draw_steps(model._layers, *history.tolist() or [None], 4000, rng)
        assert_drawn_from(law, tracks)
        np.testing.assert_allclose(chances, law[tracks], rtol=1e-6)


def test_walks_follow_the_bare_law(pair):
    model, twin = pair
    steps = model.walk(10_001, 20, np.random.default_rng(0))
    for history, source in sources(model):
        draws = steps[:, 1:][steps[:, :-1] == history[0]] if source else steps[:, 0]
        assert_drawn_from(twin.law(source, model), draws)


def test_a_walk_too_short_to_pay_for_tables_follows_the_same_law(monkeypatch):
    monkeypatch.setattr("segue.models.walks.model.EDGES_PER_STEP", 0)
    monkeypatch.setattr("segue.models.walks.model.CHEAP_EDGES", 0)
    model = Hierarchical.fit(twins.corpus_of(WORKED_PLAYLISTS, WORKED_TRACKS))
    twin = twins.Walk(WORKED_PLAYLISTS, WORKED_TRACKS, ["genre", "artist"])
    steps = model.walk(4, 500, np.random.default_rng(0))
    assert "_tables" not in vars(model)
    for history, source in sources(model)[1:]:
        assert_drawn_from(twin.law(source, model), steps[:, 1:][steps[:, :-1] == history[0]])


def test_tables_that_cannot_fit_are_refused(monkeypatch):
    monkeypatch.setattr(alias, "usable_memory", lambda: 100)
    model = MultiHop.fit(twins.corpus_of(WORKED_PLAYLISTS, WORKED_TRACKS))
    with pytest.raises(InputError, match="walk fewer steps, or fit with a lower horizon"):
        model.walk(10, 10, np.random.default_rng(0))


def test_a_seed_gives_the_same_walks_on_any_number_of_threads(worked, monkeypatch):
    results = []
    for threads in "13":
        monkeypatch.setenv("NUMBA_NUM_THREADS", threads)
        results.append(worked.walk(3000, 100, np.random.default_rng(5)))
    np.testing.assert_array_equal(*results)
    assert len(np.unique(results[0], axis=0)) == 3000


@pytest.mark.parametrize("shape", [(0, 5), (5, 0), (1, 1)])
def test_walks_may_be_empty_or_tiny(worked, shape):
    assert worked.walk(*shape, np.random.default_rng(0)).shape == shape


def test_the_compiled_judge_agrees_with_ranking_every_score(pair):
    model, _ = pair
    plays = np.random.default_rng(0).integers(len(model.catalog), size=300, dtype=np.int32)
    test = np.arange(0, 301, 10), plays, np.random.default_rng(1).permutation(300)
    expected, found = Predictor.judge(model, *test), model.judge(*test)
    np.testing.assert_array_equal(found.rank, expected.rank)
    np.testing.assert_array_equal(found.fresh_rank, expected.fresh_rank)
    np.testing.assert_allclose(found.log_probability, expected.log_probability, atol=1e-12)
    np.testing.assert_allclose(model.log_probabilities(*test), expected.log_probability, atol=1e-12)


def test_a_reason_names_the_finest_layer_with_an_edge(worked):
    def reason(*ids):
        *history, track = worked.catalog.indices(ids)
        return worked.explain(np.array(history, np.int32), track)

    assert reason("a1", "b1") == "follows A - a1 in playlists"
    assert reason("b2", "c1") == "artist C follows B in playlists"
    assert reason("a2", "b1") == "artist B follows A in playlists"
    assert reason("c1", "b1") == "genre rock follows pop in playlists"
    assert reason("a1") == "drawn by how often it is played"


def test_a_reason_does_not_call_weak_evidence_plays():
    model = MultiHop.fit(twins.corpus_of([["a1", "a2"], ["c1"]], WORKED_TRACKS, [1, 0.1]))
    (track,) = model.catalog.indices(["c1"])
    assert model.explain(NO_HISTORY, track) == "has hardly been played yet"


def test_default_layers_are_those_that_the_corpus_has():
    frame = twins.frame_of(WORKED_PLAYLISTS, WORKED_TRACKS)
    assert Hierarchical.fit(Corpus.from_frame(frame)).layers == ("genre", "artist", "track")
    assert Hierarchical.fit(Corpus.from_frame(frame.drop("genre"))).layers == ("artist", "track")
    assert Hierarchical.fit(Corpus.from_frame(frame.drop("genre", "artist"))).layers == ("track",)


def test_unplayed_tracks_are_left_out():
    tracks = pl.DataFrame({"track_id": ["x", "a", "b"], "artist": ["X", "A", "B"]})
    plays = pl.DataFrame({"playlist": "p", "track_id": ["a", "b"]})
    model = Hierarchical.fit(Corpus.from_frame(plays, tracks))
    assert model.catalog.tracks["track_id"].to_list() == ["a", "b"]
    assert model.graph("artist").size == 2


def test_playlists_of_one_track_give_a_walk_by_plays():
    model = Hierarchical.fit(twins.corpus_of([["a1"], ["a1"], ["a1"], ["c1"]], WORKED_TRACKS))
    steps = model.walk(100, 100, np.random.default_rng(0))
    assert_drawn_from(model.scores(NO_HISTORY), steps.ravel())
    assert sorted(model.scores(NO_HISTORY)) == [0.25, 0.75]


@pytest.mark.parametrize(
    ("kind", "settings", "cause"),
    [
        (Hierarchical, {"layers": ["mood"]}, "no attribute 'mood'"),
        (Hierarchical, {"layers": "genre"}, "must be a list"),
        (Hierarchical, {"layers": ["genre", "genre"]}, "must all differ"),
        (Hierarchical, {"layers": ["track", "genre"]}, "track last"),
        (MultiHop, {"layers": ["genre"]}, "no setting 'layers'; it has decay, horizon"),
        (SingleHop, {"horizon": 2}, "no setting 'horizon'"),
    ],
)
def test_bad_settings_are_named(kind, settings, cause):
    with pytest.raises(InputError, match=cause):
        kind.fit(twins.corpus_of(WORKED_PLAYLISTS, WORKED_TRACKS), **settings)


def test_one_played_track_is_too_few():
    with pytest.raises(InputError, match="needs two played tracks; the playlists have 1"):
        MultiHop.fit(twins.corpus_of([["a1", "a1"]], WORKED_TRACKS))
