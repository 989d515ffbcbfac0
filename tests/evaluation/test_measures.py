"""Each measure against a case worked out here."""

from math import exp, log, log2

import numpy as np
import pytest
from pytest import approx
from scipy.stats import ttest_1samp

from segue.corpus.splits import split_given, split_last_out
from segue.evaluation.continuation import choose_cuts, measures, withheld_ranks
from segue.evaluation.cost import measured
from segue.evaluation.generated import Yardstick
from segue.evaluation.next_track import likelihood, ranking
from segue.evaluation.paired import paired_test

# Four transitions: three in the first playlist, none in the second and one in the third.
PLAYLISTS = np.array([0, 0, 0, 2])


def test_likelihood():
    figures = likelihood(np.log([1 / 2, 1 / 4, 1 / 8, 1 / 64]), PLAYLISTS, 0)
    assert figures["log_likelihood"] == approx(log(1 / 8))
    assert figures["perplexity"] == approx(8)
    assert figures["playlist_log_likelihood"] == approx(log(1 / 64))
    # A resample is the first playlist twice (perplexity 4), the last twice (64), or one of each.
    assert (figures["perplexity_low"], figures["perplexity_high"]) == approx((4, 64))


def test_likelihood_per_playlist_is_scaled_up_from_a_sample():
    figures = likelihood(np.array([-1.0, -3.0]), np.array([0, 2]), 0, mean_length=2)
    assert figures["playlist_log_likelihood"] == approx(-2 * 4 / 2)
    assert figures["perplexity"] == approx(exp(2))


def test_likelihood_without_probabilities_is_null_and_with_an_impossible_track_infinite():
    assert set(likelihood(np.full(4, np.nan), PLAYLISTS, 0).values()) == {None}
    figures = likelihood(np.array([-1, -1, -1, -np.inf]), PLAYLISTS, 0)
    assert (figures["log_likelihood"], figures["perplexity"]) == (-np.inf, np.inf)


def test_ranking():
    figures = ranking(np.array([1, 3, 21, 20]), np.array([0, 1, 15, 20]), PLAYLISTS, 20, 0)
    assert figures["hit_rate"] == 3 / 4
    assert figures["mrr"] == approx((1 + 1 / 3 + 1 / 20) / 4)
    assert figures["ndcg"] == approx((1 + 1 / 2 + 1 / log2(21)) / 4)
    assert figures["fresh_hit_rate"] == 1
    assert figures["fresh_mrr"] == approx((1 + 1 / 15 + 1 / 20) / 3)
    assert figures["fresh_ndcg"] == approx((1 + 1 / 4 + 1 / log2(21)) / 3)


def test_no_fresh_target_gives_null_and_one_playlist_gives_no_interval():
    figures = ranking(np.array([2]), np.array([0]), np.array([0]), 20, 0)
    assert (figures["mrr"], figures["mrr_low"], figures["fresh_mrr"]) == (0.5, None, None)


def test_intervals_count_playlists_and_not_positions():
    # Half of 100 playlists hit at all of their 50 positions: the standard error is 0.05.
    rank = np.repeat([1, 99], 2500)
    figures = ranking(rank, rank, np.arange(100).repeat(50), 20, 0)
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


def test_a_cut_withholds_something_new(corpus_of):
    split = split_given(corpus_of([[2, 1, 0]]), corpus_of([[0], [1, 1, 1], [0, 1, 2]]))
    assert choose_cuts(split, 10, 0) == [(4, 5, 7)]


def test_a_cut_withholds_nothing_that_training_has(corpus_of):
    split = split_last_out(corpus_of([[0, 1, 2, 3], [3, 2, 1, 0]]))
    assert sorted(choose_cuts(split, 10, 0)) == [(0, 3, 4), (4, 7, 8)]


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


def test_with_one_case_to_a_playlist_the_paired_test_is_students():
    differences = np.random.default_rng(0).normal(0.3, 1, 15)
    student = ttest_1samp(differences, 0)
    expected = (differences.mean(), *student.confidence_interval(), student.pvalue)
    assert paired_test(differences, np.arange(15)) == approx(expected)


def test_a_paired_test_of_equal_answers_or_of_one_playlist_finds_nothing():
    assert paired_test(np.zeros(4), PLAYLISTS) == (0, 0, 0, 1)
    assert paired_test(np.ones(4), np.zeros(4, int)) == (1, None, None, None)


def rejections(playlists, advantage, trials):
    """Playlists differ in length and in difficulty, and each happens to suit one of two models."""
    rng, rejected = np.random.default_rng(0), 0
    for _ in range(trials):
        owners = np.arange(playlists).repeat(rng.geometric(0.1, playlists))
        skill = rng.beta(1, 4, playlists) * rng.uniform(0.5, 1.5, (2, playlists))
        skill[0] *= advantage
        hits = rng.random((2, len(owners))) < skill[:, owners]
        ours, theirs = hits / rng.zipf(2, hits.shape)
        lead = paired_test(ours - theirs, owners)
        assert (lead.p < 0.05) == (lead.low > 0 or lead.high < 0)
        rejected += lead.p < 0.05
    return rejected / trials


@pytest.mark.parametrize("playlists", [25, 200])
def test_the_paired_test_rejects_at_its_nominal_rate_between_equal_models(playlists):
    assert rejections(playlists, 1, 2000) == approx(0.05, abs=0.017)


def test_the_paired_test_finds_a_real_lead():
    assert rejections(200, 1.5, 100) > 0.9
