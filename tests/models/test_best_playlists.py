import numpy as np
import polars as pl
import pytest

import segue

SHOWS = {"rock": "ABCDEF", "jazz": "GHIJKL", "mixed": "AGMNOP"}


@pytest.fixture(scope="module")
def model():
    plays = pl.DataFrame(
        {"playlist": show, "track_id": f"{show} {artist}", "artist": artist, "title": show}
        for show, artists in SHOWS.items()
        for artist in artists
    )
    return segue.fit(segue.Corpus.from_frame(plays), "best-playlists")


def test_it_plays_on_through_the_playlist_that_matches(model):
    for seed in range(3):
        playlist = model.generate(4, start="jazz H", seed=seed)
        assert playlist["track_id"].to_list() == ["jazz H", "jazz I", "jazz J", "jazz K"]
    assert playlist["reason"][1] == "in a playlist that matches what came before"


def test_it_plays_retrieved_playlists_in_turn_and_under_the_rules(model):
    playlist = segue.Model(model.predictor.over(np.array([2, 1]))).generate(9, seed=0)
    assert "".join(playlist["artist"])[:6] == SHOWS["mixed"]
    assert playlist["title"][6:].to_list() == ["jazz"] * 3
    assert not playlist["reason"].str.contains("relaxed").any()


def test_with_no_start_it_opens_any_playlist(model):
    openings = {model.generate(1, seed=seed)["track_id"][0] for seed in range(20)}
    assert openings == {"rock A", "jazz G", "mixed A"}
