"""Clocks, shares, dayparts and rules in time."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest

import segue
from segue.radio.hours import hour_at
from segue.radio.station import Airing
from tests.radio.airplay import (
    CLOCK,
    catalog_of,
    log_of,
    model_of,
    overruns_of,
    same_hour_share,
    schedule,
    spins_of,
)
from tests.rule_checker import breaches, plays_of


def most_within(rows, column, seconds):
    """The most plays of one value that touch any stretch of this length."""
    most = 0
    for plays in rows.partition_by(column):
        starts = plays["time"].dt.epoch("s").to_numpy()
        ends = starts + plays["duration"].to_numpy()
        most = max(most, *(starts.searchsorted(ends + seconds) - np.arange(len(starts))))
    return most


@pytest.mark.parametrize("top_of_hour", [False, True])
def test_a_week_under_a_clock_and_a_quota(station_model, top_of_hour):
    plan = {"clock": CLOCK, "shares": {"local=yes": 0.25}}
    week = schedule(station_model, 168, top_of_hour=top_of_hour, **plan)
    slots = [f"category={category}" for category in week["category"]]
    assert slots == [CLOCK[place % 7] for place in range(week.height)]
    assert (week["local"] == "yes").mean() == pytest.approx(0.25, abs=0.02)
    assert (spins_of(week, station_model.tracks, "gold") > 0).mean() >= 0.9
    heaviest = spins_of(week, station_model.tracks, "power")
    assert heaviest.min() >= 0.6 * heaviest.mean()
    assert same_hour_share(week) == 0
    assert breaches(plays_of(week)) == []
    assert not week["reason"].str.contains("relaxed").any()
    if top_of_hour:
        overruns = overruns_of(week)
        assert len(overruns) == 168 and overruns.max() <= 15


def test_a_deep_category_leaves_a_small_one_its_artists():
    tiers = {"power": (8, 0.1), "gold": (400, 0.9)}
    catalog = catalog_of(tiers)
    catalog = catalog.with_columns(artist=pl.format("Act {}", pl.int_range(pl.len()) % 60))
    catalog = catalog.with_columns(new=False)
    model = model_of(catalog, log_of(catalog, tiers, days=3), "multi-hop")
    clock = ["category=power", *["category=gold"] * 7]
    rows = schedule(model, 48, clock=clock, rules={"artist_minutes": 60, "vary_hours": False})
    assert (rows["category"][::8] == "power").all()
    assert not rows["reason"].str.contains("relaxed").any()


def test_the_model_still_chooses_within_a_slot(station_model):
    styles = schedule(station_model, 48, clock=CLOCK)["genre"]
    assert (styles == styles.shift()).mean() > 2 / 6


@pytest.mark.parametrize("start", [None, "t40"])
def test_shares_hold_in_a_playlist_whether_above_or_below_the_natural(station_model, start):
    shares = {"local=yes": 0.5, "category=gold": 0.1, "duration=..180": 0.3}
    playlist = station_model.generate(200, start, seed=1, shares=shares)
    played = playlist.select("track_id").join(station_model.tracks, on="track_id")
    got = played.select(
        pl.col("local") == "yes", pl.col("category") == "gold", pl.col("duration") <= 180
    )
    assert got.mean().row(0) == pytest.approx(tuple(shares.values()), abs=0.025)


@pytest.mark.parametrize("played", [0, 3, 12, 300])
def test_a_resumed_clock_goes_on_from_its_place(station_model, played):
    plan = segue.Plan.of(clock=CLOCK, seed=1)
    first = station_model.play(plan).next(played)
    log = [Airing(station_model.tracks["track_id"][pick.track]) for pick in first][-100:]
    station = station_model.play(plan)
    station.replay([*log, Airing("t5", requested=True)])
    assert [pick.reason.split(";")[0] for pick in station.next(7)] == (CLOCK * 50)[played:][:7]


@pytest.mark.parametrize("day", [datetime(2027, 3, 27), datetime(2027, 10, 30)])
def test_dayparts_follow_the_wall_clock_through_summer_time(station_model, day):
    dayparts = [
        {"days": "sat", "hours": "22-4", "allow": {"genre": "Style 1"}},
        {"days": ["sun-mon"], "hours": "6-10", "clock": ["category=gold", "local=yes"]},
        {"hours": "0-12", "exclude": {"category": "gold"}},
    ]
    allow, zone = {"genre": [f"Style {n}" for n in (0, 2, 3, 4, 5)]}, "Europe/Oslo"
    start = day.replace(tzinfo=ZoneInfo(zone))
    rows = schedule(station_model, 44, start, dayparts=dayparts, allow=allow, timezone=zone)
    hour, sunday = rows["time"].dt.hour(), rows["time"].dt.weekday() == 7
    night = (~sunday & (hour >= 22)) | (sunday & (hour < 4))
    assert ((rows["genre"] == "Style 1") == night).all()
    breakfast = sunday & hour.is_between(6, 9)
    assert (rows.filter(breakfast)["category"][::2] == "gold").all()
    assert (rows.filter(breakfast)["local"][1::2] == "yes").all()
    assert "gold" not in rows.filter((hour < 12) & ~night & ~breakfast)["category"]
    assert same_hour_share(rows) == 0


def test_the_same_hour_yesterday_may_have_been_two_hours_or_none():
    def hours_yesterday(*moment):
        start, end = hour_at(
            datetime(*moment, tzinfo=UTC).timestamp(), ZoneInfo("Europe/Oslo")
        ).yesterday
        return (end - start) / 3600

    assert [hours_yesterday(2027, 3, 29, 0), hours_yesterday(2027, 11, 1, 1)] == [0, 2]
    assert hours_yesterday(2027, 3, 29, 5) == 1


def test_songs_return_in_the_same_hour_only_if_that_rule_is_off(station_model):
    plan = {"clock": ["category=power", "any", "any"]}
    rows = schedule(station_model, 72, **plan)
    # So tight a clock may leave no other track now and then, and the pick says so.
    admitted = rows["reason"].str.contains("same hour").mean()
    assert same_hour_share(rows) == pytest.approx(admitted) and admitted < 0.005
    without_rule = schedule(station_model, 72, rules={"vary_hours": False}, **plan)
    assert same_hour_share(without_rule) > 0.005


def test_several_windows_and_minutes_hold_at_once(station_model):
    plan = {"near": ["t40"], "rules": {"track_gap": 20}}
    loose = schedule(station_model, 48, **plan)
    plan["rules"] |= {"artist_daily": 5, "artist_minutes": 70, "song_minutes": 300}
    plan["rules"]["windows"] = [{"window": 36 * 3600, "song_limit": 2}]
    strict = schedule(station_model, 48, **plan)
    for column, hours, most in (
        ("artist", 24, 5),
        ("artist", 70 / 60, 1),
        ("title", 5, 1),
        ("title", 36, 2),
    ):
        assert (
            most_within(strict, column, hours * 3600)
            <= most
            < most_within(loose, column, hours * 3600)
        )
    assert breaches(plays_of(strict)) == []


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"clock": ["category=power"]}, "category=power is too small: it has 30 songs"),
        ({"clock": CLOCK, "rules": {"track_gap": 300}}, "power is too small: it has 30 tracks"),
        ({"clock": CLOCK, "rules": {"song_daily": 1}}, "power is too small.*song_daily"),
        ({"clock": ["category=power", "any"], "rules": {"window": 12_900}}, "power is too small"),
        ({"shares": {"category=power": 0.9}}, "category=power is too small"),
        ({"clock": CLOCK, "shares": {"category=gold": 0.1}}, "gold cannot have a share of 10%"),
        ({"shares": {"local=yes": 0.6, "local=no": 0.6}}, "cannot have a share of 60%"),
        ({"clock": CLOCK, "exclude": {"category": "gold"}}, "category=gold has no track"),
        (
            {"dayparts": [{"name": "night", "hours": "0-6", "clock": "category=power"}]},
            "night.*power",
        ),
        ({"clock": ["category=pwoer"]}, "pwoer"),
        ({"clock": ["gold"]}, "attribute=value"),
        ({"shares": {"local=yes": 25}}, "from 0 to 1"),
        ({"dayparts": [{"hours": "6:30-9"}]}, "whole hours"),
        ({"dayparts": [{"days": "someday"}]}, "mon-fri"),
        ({"dayparts": [{"hour": "6-9"}]}, "no daypart setting 'hour'"),
        ({"timezone": "Mars/Olympus"}, "time zone"),
        ({"rules": {"windows": [{"artist_limit": -1}]}}, "artist_limit"),
    ],
)
def test_a_plan_that_cannot_be_met_is_refused_with_its_cause(station_model, settings, cause):
    with pytest.raises(segue.SegueError, match=cause):
        schedule(station_model, 168, **settings)


def test_a_small_category_will_do_for_a_short_while(station_model):
    assert station_model.generate(12, seed=1, clock=["category=power"])["title"].n_unique() == 12
    rows = schedule(station_model, 24, dayparts=[{"hours": "7-8", "clock": ["category=power"]}])
    assert (rows.filter(pl.col("time").dt.hour() == 7)["category"] == "power").all()


def test_the_clock_gives_way_before_the_limits_and_says_so(station_model):
    picks = station_model.play(segue.Plan.of(clock=["category=power"], seed=1)).next(60)
    rows = station_model.tracks[[pick.track for pick in picks]]
    assert breaches(plays_of(rows)) == []
    assert ["clock" in pick.relaxed for pick in picks] == list(rows["category"] != "power")
    assert any("clock" in pick.relaxed for pick in picks)


def test_a_plan_survives_json():
    dayparts = [{"days": "sat", "shares": {"local=yes": 0.5}, "clock": []}]
    plan = segue.Plan.of(clock=CLOCK, dayparts=dayparts, rules={"windows": [{"song_limit": 2}]})
    assert segue.Plan.from_json(plan.to_json()) == plan
