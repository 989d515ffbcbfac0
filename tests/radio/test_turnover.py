"""How often tracks and artists come back, over days."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import segue
from segue.radio.station import Airing
from tests.radio.airplay import TIERS, WEEK, catalog_of, fullest_band, gaps_of, log_of, model_of
from tests.rule_checker import breaches, plays_of


def rows_of(model, picks):
    return model.tracks[[pick.track for pick in picks]]


def assert_follows(week, log, tiers):
    for tier, (_, share) in tiers.items():
        assert (week["category"] == tier).mean() == pytest.approx(share, rel=0.2)
    own = log["track_id"][-WEEK:].n_unique()
    assert week["track_id"].n_unique() == pytest.approx(own, rel=0.25)
    assert fullest_band(gaps_of(week["track_id"])) <= 0.25
    assert breaches(plays_of(week)) == []


def test_a_week_plays_tracks_as_often_as_the_log_did(station_model, station_log):
    week = rows_of(station_model, station_model.station(seed=1).next(WEEK))
    assert_follows(week, station_log[1], TIERS)
    assert gaps_of(week["track_id"]).min() > 200
    assert week.filter("new")["track_id"].n_unique() == 2


def test_new_releases_get_their_turn_though_an_import_lists_them_on_their_albums(tmp_path):
    tiers = {"new": (8, 0), "power": (40, 0.4), "gold": (600, 0.6)}
    catalog = catalog_of(tiers).with_columns(new=False)
    log = log_of(catalog, tiers, days=10, rest=40)
    albums = catalog.head(8).select("track_id", playlist=-1, weight=0.1)
    model_of(catalog, pl.concat([log, albums], how="diagonal_relaxed"), "multi-hop").save(tmp_path)
    model = segue.load(tmp_path)
    new = rows_of(model, model.station(seed=1).next(WEEK)).filter(category="new")
    assert new["track_id"].n_unique() >= 7 and 12 <= new.height <= 35


def test_a_log_that_repeats_sooner_than_the_usual_gap_is_followed_unless_a_gap_is_given():
    tiers = {"a": (20, 0.25), "b": (60, 0.25), "c": (200, 0.3), "d": (500, 0.2)}
    catalog = catalog_of(tiers)
    log = log_of(catalog, tiers, days=20, rest=40)
    model = model_of(catalog, log, "multi-hop")
    picks = model.station(seed=1).next(WEEK)
    assert_follows(rows_of(model, picks), log, tiers)
    assert not any(pick.relaxed for pick in picks)
    strict = model.station(rules=segue.Rules(track_gap=200), seed=1).next(800)
    assert gaps_of(rows_of(model, strict)["track_id"]).min() > 200


def test_what_the_log_played_lately_is_favoured_also_by_a_saved_model(tmp_path):
    rng, catalog = np.random.default_rng(0), catalog_of({"old": (400, 0), "new": (400, 0)})
    days = np.repeat(np.arange(60), 400)
    plays = rng.integers(400, size=len(days)) + 400 * (days >= 35)
    dates = [date(2026, 1, 1) + timedelta(int(day)) for day in days]
    log = pl.DataFrame({"playlist": days, "date": dates, "track_id": catalog["track_id"][plays]})
    model_of(catalog, log.reverse(), "single-hop").save(tmp_path)
    model = segue.load(tmp_path)
    assert (rows_of(model, model.station(seed=1).next(600))["category"] == "new").mean() > 0.75


def test_turnover_outlasts_a_replay_of_little_more_than_the_ids(station_model, station_log):
    station, played = station_model.station(seed=1), []
    for _ in range(WEEK // 40):
        earlier = [(track, 0) for track in played[:-200]]
        station.replay([Airing(track) for track in played[-200:]], earlier=earlier)
        played += rows_of(station_model, station.next(40))["track_id"].to_list()
    week = station_model.tracks[station_model.catalog.indices(played)]
    assert_follows(week, station_log[1], TIERS)


def test_a_started_station_works_outwards(station_model):
    station = station_model.station(segue.Steering(start=["t40"]), seed=1)
    played = rows_of(station_model, station.next(1600))["track_id"]
    assert played.n_unique() > 600
    assert fullest_band(gaps_of(played)) <= 0.25


def test_an_artist_with_many_tracks_airs_at_most_twice_their_share():
    rows = [("Big Name", f"Hit {n}", f"Big {n % 6}") for n in range(30)]
    rows += [(f"Act {n // 3}", f"Cut {n}", f"Album {n // 3}") for n in range(1770)]
    frame = pl.DataFrame(rows, ["artist", "title", "album"], orient="row")
    model = segue.fit(segue.Corpus.from_frame(frame.with_columns(playlist="album")))
    assert (model.generate(432, seed=1)["artist"] == "Big Name").sum() <= 14


def test_a_playlist_repeats_nothing_unless_a_gap_is_given(station_model):
    assert station_model.generate(400, seed=1)["track_id"].n_unique() == 400
    playlists = [station_model.generate(400, seed=1, rules={"track_gap": gap}) for gap in (5, 200)]
    short, long = (gaps_of(playlist["track_id"]).min() for playlist in playlists)
    assert short < 100 and 200 < long < 300


@pytest.mark.parametrize("start", [None, "t40"])
def test_minutes_end_within_seconds(station_model, start):
    for seed in range(5):
        playlist = station_model.generate(minutes=45, start=start, seed=seed)
        assert 0 <= playlist["duration"].sum() - 45 * 60 <= 8
