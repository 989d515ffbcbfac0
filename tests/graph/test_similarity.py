import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.core.arrays import offsets_of
from segue.core.errors import InputError
from segue.core.memory import parse_bytes
from segue.graph import rows
from segue.graph.decay import gap_weights
from segue.graph.dense import DensePairs
from segue.graph.pruning import Pruned
from segue.graph.rows import Sum
from segue.graph.similarity import Pairs, similarity
from segue.models.walks.rng import bits, streams
from tests.graph import twins

SIZE = 12
playlist_lists = st.lists(st.lists(st.integers(0, SIZE - 1), max_size=30), min_size=1, max_size=8)


def ragged(playlists):
    values = np.array([value for playlist in playlists for value in playlist], np.int32)
    return offsets_of(np.array([len(playlist) for playlist in playlists])), values


@given(
    playlist_lists,
    st.sampled_from(["exp", "inverse", lambda gap: 5 / gap**2]),
    st.sampled_from([1, 2, 20, None]),
    st.sampled_from(["forward", "backward", "both"]),
    st.sampled_from([None, (1, 0.25, 0, 3)]),
)
def test_similarity_matches_its_definition(playlists, decay, horizon, direction, cycle):
    weights = cycle and [cycle[number % 4] for number in range(len(playlists))]
    settings = {"decay": decay, "horizon": horizon, "direction": direction}
    graph = similarity(*ragged(playlists), SIZE, weights=weights and np.array(weights), **settings)
    found = twins.edges(graph)
    assert found == pytest.approx(twins.similarity(playlists, weights=weights, **settings), 1e-6, 0)
    assert list(found) == sorted(found)


def test_rows_come_out_sorted_across_every_tier_of_the_bitmap():
    targets = [600_000, 63, 262_144, 0, 4096, 64, 262_143, 4095]
    graph = similarity(*ragged([[1, target] for target in targets]), 600_001)
    assert graph.row(1)[0].tolist() == sorted(targets)


def test_blocks_and_threads_do_not_change_the_graph(monkeypatch):
    playlists = np.random.default_rng(0).integers(50, size=(40, 30)).tolist()
    whole = similarity(*ragged(playlists), 50)
    monkeypatch.setattr(rows, "BLOCK_WORK", 100)
    for threads in "14":
        monkeypatch.setenv("NUMBA_NUM_THREADS", threads)
        np.testing.assert_equal(similarity(*ragged(playlists), 50), whole)


def test_no_horizon_keeps_an_edge_too_faint_for_a_float():
    graph = similarity(*ragged([range(1000)]), 1000, horizon=None)
    assert len(graph.targets) == 1000 * 999 // 2
    assert graph.weight(0, 999) > 0


@given(playlist_lists, playlist_lists)
def test_a_sum_of_parts_is_the_graph_of_the_whole(some, others):
    parts = [similarity(*ragged(playlists), SIZE) for playlists in (some, others)]
    expected = twins.similarity(some + others)
    assert twins.edges(Sum(parts, SIZE).graph()) == pytest.approx(expected, 1e-6, 0)


@given(playlist_lists, st.integers(1, 6), st.sampled_from([1, 20]))
def test_pruning_keeps_the_heaviest_edges_of_each_row(playlists, keep, horizon):
    graph = similarity(*ragged(playlists), SIZE, horizon=horizon)
    expected = {}
    for source in range(SIZE):
        row = sorted(zip(*graph.row(source), strict=True), key=lambda edge: -edge[1])
        expected |= {(source, target): weight for target, weight in row[:keep]}
    assert twins.edges(Pruned(Sum([graph], SIZE), keep).graph()) == expected


@given(playlist_lists, st.lists(st.sampled_from([0, 0.1, 1]), min_size=8, max_size=8))
def test_few_values_give_the_same_graph_in_one_pass(playlists, shares):
    weights, codes = np.array(shares[: len(playlists)], np.float32), np.arange(SIZE) // 2
    given = *ragged(playlists), weights, codes, SIZE // 2, np.array([1, 0.3, 1e-60, 0])
    for dense, sparse in zip(
        DensePairs(*given).graph(), Pairs(*given, "forward").graph(), strict=True
    ):
        np.testing.assert_array_equal(dense, sparse, strict=True)


def test_the_estimate_of_edges_sees_through_copies():
    playlists = np.random.default_rng(0).integers(5000, size=(300, 20)).tolist() * 10
    codes, gaps = np.arange(5000), gap_weights("exp", 20, 20)
    pairs = Pairs(*ragged(playlists), None, codes, 5000, gaps, "forward")
    edges = len(pairs.graph().targets)
    assert pairs.most_edges() > 9 * edges
    assert pairs.likely_edges() == pytest.approx(edges, rel=0.1)


@pytest.mark.parametrize(
    ("decay", "horizon", "cause"),
    [
        ("linear", 20, "unknown decay 'linear'"),
        (lambda gap: gap, 20, "at gap 2 it gives 2"),
        (lambda gap: 3 - gap, 20, "at gap 3 it gives 0"),
        (lambda gap: float("nan"), 20, "at gap 1 it gives nan"),
        (lambda gap: 1 / (gap - 1), 20, "division by zero"),
        ("exp", 0, "horizon must be"),
        ("exp", 2.5, "horizon must be"),
    ],
)
def test_bad_settings_are_named(decay, horizon, cause):
    with pytest.raises(InputError, match=cause):
        gap_weights(decay, horizon, longest=10)


def test_the_generator_is_splitmix64():
    # The first outputs for seed 1234567, as published with the algorithm.
    expected = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    states = streams(np.random.default_rng(0), 2)
    states[1], untouched = 1234567, states[0]
    assert [bits(states, 1) for _ in expected] == expected
    assert states[0] == untouched


def test_amounts_of_memory_are_read_as_people_write_them():
    amounts = ["8GB", "512m", "1.5 GiB", 4096]
    assert list(map(parse_bytes, amounts)) == [8 * 10**9, 512 * 10**6, 3 * 2**29, 4096]
    with pytest.raises(InputError, match="such as 8GB"):
        parse_bytes("lots")
