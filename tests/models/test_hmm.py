from collections import Counter
from itertools import pairwise

import numpy as np
import polars as pl
import pytest

import segue

NO_RULES = segue.Rules(0, 0, 0, 0, 0, 0, 0, 0)


def hmm_of(*playlists):
    """A track's artist is its first letter."""
    rows = [(p, t, t[0], t) for p, tracks in enumerate(playlists) for t in tracks.split()]
    frame = pl.DataFrame(rows, ["playlist", "track_id", "artist", "title"], orient="row")
    return segue.fit(segue.Corpus.from_frame(frame), "hmm")


def chances(model, history):
    return dict(zip(model.tracks["track_id"], model.probabilities(history), strict=True))


def successors(model, artist, rules=NO_RULES):
    tracks = model.generate(20_000, seed=1, rules=rules)["track_id"]
    counts = Counter(after for before, after in pairwise(tracks) if before[0] == artist)
    return {track: count / counts.total() for track, count in counts.items()}


def test_likelihood_smooths_transitions_and_not_emissions():
    model = hmm_of("a1 b1 c1 a2", "a1 b1 b2", "c1 a1")
    # A is followed by B twice: (2 + 1/3) / 3 for B, and 1/9 for each other artist.
    expected = {"a1": 3 / 36, "a2": 1 / 36, "b1": 14 / 27, "b2": 7 / 27, "c1": 1 / 9}
    assert chances(model, ["a2"]) == pytest.approx(expected)
    assert chances(model, []) == pytest.approx(
        {"a1": 3 / 9, "a2": 1 / 9, "b1": 2 / 9, "b2": 1 / 9, "c1": 2 / 9}
    )


def test_generation_follows_the_unsmoothed_counts():
    model = hmm_of("a1 b1 c1 a2", "a1 b1 b2", "c1 a1")
    assert successors(model, "b") == pytest.approx(
        {"c1": 1 / 2, "b1": 1 / 3, "b2": 1 / 6}, abs=0.02
    )


def test_a_dead_end_is_left_by_frequency():
    model = hmm_of("a1 b1", "a1 z1")
    assert successors(model, "z") == pytest.approx({"a1": 0.5, "b1": 0.25, "z1": 0.25}, abs=0.02)


def test_a_closed_loop_is_left_once_an_artist_comes_round():
    model = hmm_of("a1 x1 y1 x1")
    text = "".join(model.generate(2000, seed=1, rules=NO_RULES)["artist"])
    assert text.count("a") > 100
    assert all(text[i : i + 4] == "axyx" for i in range(1990) if text[i] == "a")


def test_a_loop_that_is_the_whole_graph_is_never_left():
    text = "".join(hmm_of("x1 y1 z1 x1").generate(99, ["x1"], 1, rules=NO_RULES)["artist"])
    assert text == "xyz" * 33


def test_walk_follows_the_same_law():
    model = hmm_of("a1 b1 c1 a2", "a1 b1 b2", "c1 a1")
    walks = model.tracks["artist"].to_numpy()[model.walk(200, 50, seed=1)]
    assert set(walks[:, 1:][walks[:, :-1] == "a"]) == {"b"}
    assert np.mean(walks[:, 1:][walks[:, :-1] == "b"] == "c") == pytest.approx(0.5, abs=0.03)


def test_over_counts_only_the_given_playlists():
    model = hmm_of("a1 b1", "c1 d1", "a2 b1")
    part = segue.Model(model.predictor.over(np.array([0, 2])))
    assert chances(part, []) == pytest.approx({"a1": 0.25, "a2": 0.25, "b1": 0.5, "c1": 0, "d1": 0})
