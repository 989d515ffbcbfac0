from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.core.errors import InputError
from segue.corpus.corpus import Corpus
from segue.corpus.splits import (
    Keep,
    split_at_moment,
    split_by_playlist,
    split_by_time,
    split_given,
    split_last_out,
)
from segue.importing.read import read_corpus


def numbers(corpus):
    ids = [int(track_id[1:]) for track_id in corpus.tracks["track_id"]]
    return [tuple(ids[track] for track in corpus.playlist(p)) for p in range(len(corpus))]


@given(
    st.lists(st.lists(st.integers(0, 3), min_size=2, max_size=4), max_size=40),
    st.floats(0.05, 0.5),
    st.integers(0, 99),
)
def test_each_distinct_playlist_is_on_exactly_one_side(corpus_of, extra, share, seed):
    playlists = [[0, 1, 2, 3] * n for n in range(1, 60)] + extra
    split = split_by_playlist(corpus_of(playlists), share, seed)
    distinct = set(map(tuple, playlists))
    assert sorted(numbers(split.train) + numbers(split.test)) == sorted(distinct)
    assert split.duplicates == len(playlists) - len(distinct)
    assert len(split.test) == round(len(distinct) * share)


def test_the_seed_decides_the_split(corpus_of, scenes):
    first, again, other = (split_by_playlist(corpus_of(scenes), 0.2, seed) for seed in (1, 1, 2))
    assert numbers(first.test) == numbers(again.test) != numbers(other.test)


def test_unknown_tracks_are_counted_and_their_gaps_closed(corpus_of):
    split = split_given(corpus_of([[0, 1, 2]]), corpus_of([[8, 2, 9, 0], [9, 8], [1], [1, 0]]))
    assert numbers(split.test) == [(2, 0), (), (1,), (1, 0)]
    assert split.unknown_plays == 4
    assert split.positions().tolist() == [1, 4]
    assert len(split.train.listed) == 3


def test_given_test_playlists_that_training_has_are_left_out(corpus_of):
    train = corpus_of([[0, 1, 2], [0, 1, 2], [2, 1]])
    split = split_given(train, corpus_of([[2, 1], [1, 2, 7], [1, 2, 8], [1, 2, 7], [0, 1, 2]]))
    assert numbers(split.train) == [(0, 1, 2), (2, 1)]
    assert split.test.playlists["playlist"].to_list() == ["p1", "p2"]
    assert split.duplicates == 4
    with pytest.raises(InputError, match="every test playlist is also in training"):
        split_given(train, train)


def test_genres_are_voted_from_training_playlists_alone(corpus_of):
    days = [date(2020, 1, day) for day in range(1, 7)]
    playlists = [[0, 1], [1, 2], [2, 1], [0, 1, 2], [0, 2, 1], [2, 0, 1]]
    corpus = corpus_of(playlists, date=days, playlist_genre=["Jazz"] * 3 + ["Punk"] * 3)
    assert corpus.tracks["genre"][0] == "Punk"
    split = split_by_time(corpus, 0.5)
    assert split.train.tracks["genre"].to_list() == ["Jazz"] * 3


def test_a_split_by_time_tests_on_the_latest_dates_whole(corpus_of):
    playlists = [[0, 1] * n for n in (1, 2, 3, 4, 5, 6, 7, 7)]
    ages = [0, 5, 0, 3, None, 4, 0, 9]
    days = [None if age is None else date(2020, 1, 20) - timedelta(age) for age in ages]
    split = split_by_time(corpus_of(playlists, date=days), 0.1)
    assert split.test.playlists["playlist"].sort().to_list() == ["p0", "p2"]
    assert split.train.playlists["playlist"].to_list() == ["p7", "p1", "p5", "p3"]
    assert (split.duplicates, split.undated) == (1, 1)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({}, "needs a date"),
        ({"date": ["2020-01-31"] * 5 + ["01-02-20"]}, "cannot read '01-02-20'"),
        ({"date": [date(2020, 1, 1)] * 6}, "the same date"),
    ],
)
def test_a_split_by_time_needs_two_dates(corpus_of, columns, message):
    with pytest.raises(InputError, match=message):
        split_by_time(corpus_of([[0, 1] * n for n in range(1, 7)], **columns))


@pytest.mark.parametrize(
    ("playlists", "message"),
    [
        ([[0, 1], [1, 0]] * 10, "at least 5 distinct playlists, not 2"),
        ([[2 * p, 2 * p + 1] for p in range(20)], "no test playlist has two tracks"),
        ([[p] for p in range(20)], "no test playlist has two tracks"),
    ],
)
def test_too_little_data(corpus_of, playlists, message):
    with pytest.raises(InputError, match=f"too little data.*{message}"):
        split_by_playlist(corpus_of(playlists))


def test_a_sample_of_positions_is_seeded_and_never_opens_a_playlist(corpus_of, scenes):
    split = split_by_playlist(corpus_of(scenes))
    sample = split.positions(30, seed=1)
    assert len(set(sample)) == 30
    assert not np.isin(sample, split.test.offsets).any()
    assert sample.tolist() == split.positions(30, seed=1).tolist() != split.positions(30).tolist()


@pytest.fixture(params=["frame of times", "file of times", "frame of dates", "file of dates"])
def planted(request, frame_of, tmp_path):
    """A playlist a day for ten days. The first ends on track 99, a month after it began."""
    frame = frame_of([[0, 1, 2, 99], *([0, 1, 2] * n for n in range(1, 10))])
    days = pl.col("playlist").str.slice(1).cast(int) + 30 * (pl.col("track_id") == "t99")
    time = pl.lit(datetime(2020, 1, 1)) + pl.duration(days=days, minutes=pl.int_range(pl.len()))
    dated = {"time": time} if "times" in request.param else {"date": time.dt.date()}
    frame = frame.with_columns(**dated)
    if "frame" in request.param:
        return Corpus.from_frame(frame)
    frame.write_csv(tmp_path / "plays.csv")
    return read_corpus(tmp_path / "plays.csv")


def test_a_planted_future_play_never_reaches_training(planted):
    by_playlists = split_by_time(planted, 0.2, Keep(duplicates=True))
    assert numbers(by_playlists.train)[0] == (0, 1, 2)
    assert (by_playlists.late_plays, len(by_playlists.test)) == (1, 2)
    for split in (
        by_playlists,
        split_at_moment(planted, 0.2),
        split_at_moment(planted, cut="2020-01-09"),
    ):
        assert "t99" not in split.train.tracks["track_id"]


def test_a_cut_in_time_tests_the_later_plays_given_the_earlier(planted):
    split = split_at_moment(planted, cut=date(2020, 1, 10), keep=Keep(unplayed=True))
    rows = split.rows()
    assert rows.filter(playlist="p0").select("part", "position", "track_id").rows() == [
        *(("train", place + 1, f"t{place}") for place in range(3)),
        *(("history", place + 1, f"t{place}") for place in range(3)),
        ("test", 4, "t99"),
    ]
    assert set(rows.filter(playlist="p9")["part"]) == {"test"}
    assert len(split.positions()) == 1 + 26


@pytest.mark.parametrize("dates", [[2019, 2020, 2021], [date(2020, 1, day) for day in (1, 2, 3)]])
def test_the_cut_that_a_share_chose_gives_the_same_split_again(corpus_of, dates):
    corpus = corpus_of([[0, 1, 2], [1, 0, 2], [2, 1, 0]], date=dates)
    chosen = split_at_moment(corpus, 0.3)
    assert chosen.cut.startswith(str(dates[-1]))
    assert split_at_moment(corpus, cut=chosen.cut).rows().equals(chosen.rows())


@pytest.mark.parametrize(
    ("cut", "message"), [("2030-01-01", "one side"), ("1/2/20", "cannot read")]
)
def test_a_cut_must_be_a_date_among_the_plays(corpus_of, cut, message):
    corpus = corpus_of([[0, 1], [1, 0]], date=[date(2020, 1, 1), date(2020, 1, 2)])
    with pytest.raises(InputError, match=message):
        split_at_moment(corpus, cut=cut)


def test_leaving_the_last_out(corpus_of):
    split = split_last_out(corpus_of([[0, 1, 2], [2, 0, 9], [1], [2, 1, 0], [0, 1, 2]]))
    assert numbers(split.train) == [(0, 1), (2, 0), (1,), (2, 1)]
    assert numbers(split.test) == [(0, 1, 2), (2, 0), (2, 1, 0)]
    assert (split.positions().tolist(), split.unknown_plays, split.duplicates) == ([2, 7], 1, 1)


def test_duplicates_and_unplayed_tracks_can_be_kept(corpus_of):
    train, test = corpus_of([[0, 1], [0, 1]]), corpus_of([[0, 1], [8, 1, 9]])
    split = split_given(train, test, Keep(duplicates=True, unplayed=True))
    assert (numbers(split.train), numbers(split.test)) == (numbers(train), numbers(test))
    assert (split.train.play_counts.tolist(), split.unknown_plays) == ([2, 2, 0, 0], 0)
    split = split_by_playlist(corpus_of([[0, 1]] * 10), keep=Keep(duplicates=True))
    assert (len(split.train), len(split.test), split.duplicates) == (9, 1, 0)
