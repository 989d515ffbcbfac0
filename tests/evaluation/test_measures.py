"""Each measure against a case worked out here."""

from math import exp, log, log2

import numpy as np
import pytest
from pytest import approx

from segue.evaluation.continuation import choose_cuts, measures, withheld_ranks
from segue.evaluation.cost import measured
from segue.evaluation.generated import Yardstick
from segue.evaluation.next_track import likelihood, ranking
from segue.models.base import Judgement

# Playlists of four tracks, one track and two tracks: four transitions in two playlists.
OFFSETS, POSITIONS = np.array([0, 4, 5, 7]), np.array([1, 2, 3, 6])


def test_likelihood():
    figures = likelihood(np.log([1 / 2, 1 / 4, 1 / 8, 1 / 64]), OFFSETS, POSITIONS, 0)
    assert figures["log_likelihood"] == approx(log(1 / 8))
    assert figures["perplexity"] == approx(8)
    assert figures["playlist_log_likelihood"] == approx(log(1 / 64))
    # A resample is the first playlist twice (perplexity 4), the last twice (64), or one of each.
    assert (figures["perplexity_low"], figures["perplexity_high"]) == approx((4, 64))


def test_likelihood_per_playlist_is_scaled_up_from_a_sample():
    figures = likelihood(np.array([-1.0, -3.0]), OFFSETS, np.array([2, 6]), 0)
    assert figures["playlist_log_likelihood"] == approx(-2 * 4 / 2)
    assert figures["perplexity"] == approx(exp(2))


def test_likelihood_without_probabilities_is_null_and_with_an_impossible_track_infinite():
    assert set(likelihood(np.full(4, np.nan), OFFSETS, POSITIONS, 0).values()) == {None}
    figures = likelihood(np.array([-1, -1, -1, -np.inf]), OFFSETS, POSITIONS, 0)
    assert (figures["log_likelihood"], figures["perplexity"]) == (-np.inf, np.inf)


def test_ranking():
    judged = Judgement(None, np.array([1, 3, 21, 20]), np.array([0, 1, 15, 20]))
    figures = ranking(judged, OFFSETS, POSITIONS, 20, 0)
    assert figures["hit_rate"] == 3 / 4
    assert figures["mrr"] == approx((1 + 1 / 3 + 1 / 20) / 4)
    assert figures["ndcg"] == approx((1 + 1 / 2 + 1 / log2(21)) / 4)
    assert figures["fresh_hit_rate"] == 1
    assert figures["fresh_mrr"] == approx((1 + 1 / 15 + 1 / 20) / 3)
    assert figures["fresh_ndcg"] == approx((1 + 1 / 4 + 1 / log2(21)) / 3)


def test_no_fresh_target_gives_null_and_one_playlist_gives_no_interval():
    judged = Judgement(None, np.array([2]), np.array([0]))
    figures = ranking(judged, np.array([0, 2]), np.array([1]), 20, 0)
    assert (figures["mrr"], figures["mrr_low"], figures["fresh_mrr"]) == (0.5, None, None)


def test_intervals_count_playlists_and_not_positions():
    # Half of 100 playlists hit at all of their 50 positions: the standard error is 0.05.
    offsets = np.arange(101) * 51
    positions = np.setdiff1d(np.arange(5100), offsets)
    rank = np.repeat([1, 99], 2500)
    figures = ranking(Judgement(None, rank, rank), offsets, positions, 20, 0)
    assert (figures["hit_rate_low"], figures["hit_rate_high"]) == approx((0.4, 0.6), abs=0.015)


def test_withheld_tracks_lose_ties_and_given_tracks_are_not_ranked():
    scores = np.array([9, 5, 5, 5, 7, 1, np.nan, 0])
    ranks = withheld_ranks(scores, given=np.array([0]), withheld=np.array([1, 2, 4, 6]))
    assert ranks.tolist() == [1, 3, 4, 7]


@pytest.mark.parametrize(
    ("ranks", "expected"),
    [
        ([1, 2], (1, 1, 0)),
        ([1, 3, 7], (2 / 3, (1 + 1 / 2 + 1 / 3) / (1 + 1 / log2(3) + 1 / 2), 0)),
        ([10], (0, 1 / log2(11), 0)),
        ([31, 501], (0, (1 / 5) / (1 + 1 / log2(3)), 3)),
        ([501], (0, 0, 51)),
    ],
)
def test_r_precision_ndcg_and_clicks(ranks, expected):
    assert measures(np.array(ranks)) == approx(expected)


def test_a_cut_withholds_something_new():
    offsets, plays = np.array([0, 1, 4, 7]), np.array([0, 1, 1, 1, 0, 1, 2])
    assert choose_cuts(offsets, plays, 10, 0) == [(4, 5, 7)]


def test_measures_of_generated_playlists(corpus_of):
    # Tracks 0 and 1 are by one artist, 3 and 6 by two more; they are played 3, 1, 2 and 2 times.
    train = corpus_of([[0, 1, 3], [0, 3], [0, 6], [6]])
    playlists = [train.listed.indices(ids) for ids in (["t0", "t1", "t3"], ["t3", "t6"])]
    figures = Yardstick(train).measure(playlists, 0)
    assert figures["coverage"] == 3 / 4
    assert figures["popularity_bias"] == approx((1 + 2 + 2) / 3 / ((9 + 1 + 4 + 4) / 8))
    assert figures["artist_repeats"] == approx(1 / 3)
    # The first two artists are in 3 and 2 playlists and share 2; the last two share none.
    assert figures["drift"] == approx((1 - (1 + 2 / 6**0.5) / 2 + 1) / 2)


def test_memory_is_the_rise_that_the_work_causes():
    _, _, megabytes = measured(lambda: np.ones(100_000_000, np.uint8))
    assert megabytes == approx(100, abs=20)
