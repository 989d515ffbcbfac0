"""Stations that begin from a track or an artist."""

import numpy as np
import polars as pl
import pytest

import segue
from segue.radio.station import Airing

STYLES = ("jazz", "metal", "polka")


def styled_corpus():
    """In each style four stars keep each other company, and twenty others are seldom played."""
    rng, rows = np.random.default_rng(0), []
    chances = np.r_[np.full(4, 20.0), np.ones(20)] / 100
    for playlist in range(240):
        style = STYLES[playlist % 3]
        for artist in rng.choice(24, 16, p=chances):
            title = f"{style} tune {artist} {rng.integers(8)}"
            rows.append((playlist, f"{style} act {artist}", title, style))
    columns = ["playlist", "artist", "title", "genre"]
    return segue.Corpus.from_frame(pl.DataFrame(rows, columns, orient="row"))


@pytest.fixture(scope="module")
def model():
    return segue.fit(styled_corpus())


def column(model, picks, name):
    return model.tracks[name].gather([pick.track for pick in picks]).to_list()


def ids_of(model, artist):
    return model.tracks.filter(artist=artist)["track_id"].to_list()


@pytest.mark.parametrize("adventure", [0, 0.3])
def test_twenty_picks_have_thirteen_artists_and_keep_the_style(model, adventure):
    for seed in range(5):
        after = model.generate(21, ids_of(model, "jazz act 0")[0], seed, adventure=adventure)[1:]
        assert after["artist"].n_unique() >= 13
        assert (after["genre"] == "jazz").sum() >= 18
        assert not after["reason"].str.contains("relaxed").any()


def test_nothing_follows_from_a_stray(model):
    start = ids_of(model, "jazz act 0")[0]
    strays = [Airing(ids_of(model, f"metal act {n}")[0], requested=True) for n in range(3)]
    for seed in range(5):
        station = model.station(segue.Steering(start=[start]), seed=seed)
        station.replay([Airing(start), *strays])
        assert column(model, station.next(8), "genre").count("metal") == 0


def test_a_new_start_drops_the_old_direction_and_keeps_the_rules(model):
    old = model.generate(12, ids_of(model, "metal act 0")[0], seed=1)["track_id"]
    station = model.station(segue.Steering(artists=["polka act 9"]), seed=1)
    station.replay([Airing(track) for track in old], since=0)
    assert column(model, station.next(12), "genre").count("polka") >= 11


def test_an_artists_radio_opens_with_them_and_says_what_gave_way(model):
    own = ids_of(model, "jazz act 1")
    others = [ids_of(model, f"metal act {n}")[0] for n in range(3)]
    for seed in range(10):
        station = model.station(segue.Steering(artists=["jazz act 1"]), seed=seed)
        station.replay([Airing(track) for track in own[:3] + others], since=0)
        (pick,) = station.next()
        assert column(model, [pick], "track_id")[0] in own[3:] and not pick.relaxed
    station.replay([Airing(own[0])], since=0)
    (pick,) = station.next()
    assert pick.reason == "by an artist you asked for (relaxed: artist spacing)"


def test_skips_move_within_what_was_asked_for(model):
    for seed in range(5):
        listener = segue.Listener(model, pl.DataFrame())
        station = listener.station(segue.Steering(artists=["jazz act 0"]), seed=seed)
        for track in column(model, station.next(4), "track_id")[1:]:
            listener.hear("skipped", "track", track)
        assert column(model, station.next(10), "genre").count("jazz") >= 9


@pytest.mark.parametrize("how", ["near", "artists"])
def test_a_reason_names_only_tracks_that_played(model, how):
    steering = {"near": ids_of(model, "jazz act 0")[:2], "artists": ["jazz act 0"]}
    playlist = model.generate(30, seed=1, **{how: steering[how]})
    for place, reason in enumerate(playlist["reason"]):
        named = {title for title in model.tracks["title"] if title in reason}
        assert named <= set(playlist["title"][:place])
    assert playlist["reason"].str.contains("tune").any()


def test_a_start_that_cannot_play_says_why(model):
    start = ids_of(model, "jazz act 0")[0]
    listener = segue.Listener(model, pl.DataFrame())
    listener.hear("banned", "artist", "jazz act 0")
    station = listener.station(
        segue.Steering([start], artists=["polka act 0"], allow={"genre": "jazz"})
    )
    station.next()
    assert [notice.partition(":")[0] for notice in station.notices] == [
        f"{model.catalog.label(model.catalog.indices([start])[0])} is banned",
        "polka act 0 is filtered out",
    ]
