"""`segue schedule` and `segue report`, from the command line, Python and HTTP."""

import io
import json
from datetime import timedelta

import polars as pl
import pytest

import segue
from tests.radio.airplay import MONDAY, catalog_of, log_of, same_hour_share
from tests.rule_checker import breaches, plays_of
from tests.server.conftest import start_app  # noqa: F401

TIERS = {"power": (30, 0.2), "current": (90, 0.3), "gold": (300, 0.5)}
CLOCK = ["category=power", "category=gold", "category=current", "category=gold"]
STATION = f"""
owned = true
model = "multi-hop"
clock = {CLOCK}

[shares]
"local=yes" = 0.25
"""


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    folder, catalog = tmp_path_factory.mktemp("station"), catalog_of(TIERS)
    catalog.drop("new").with_columns(location="/music/" + pl.col("track_id")).write_csv(
        folder / "catalog.csv"
    )
    log_of(catalog, TIERS, days=4).write_csv(folder / "log.csv")
    library = segue.Library(folder / "library")
    library.import_(folder / "catalog.csv", catalog=True)
    library.import_(folder / "log.csv")
    library.listeners.ensure("fm")
    return library


@pytest.fixture
def library(stocked, monkeypatch):
    monkeypatch.setenv("SEGUE_LIBRARY", str(stocked.path))
    with stocked.database.transaction() as db:
        db.execute("DELETE FROM schedules")
        db.execute("DELETE FROM stations")
    return stocked


@pytest.fixture
def file(tmp_path):
    (tmp_path / "main.toml").write_text(STATION, "utf-8-sig")
    return tmp_path / "main.toml"


def assert_one_run(rows):
    ends = rows["time"] + pl.select(pl.duration(seconds=rows["duration"])).to_series()
    assert (rows["time"][1:] == ends[:-1]).all()
    assert [f"category={c}" for c in rows["category"]] == (CLOCK * 999)[: rows.height]
    assert breaches(plays_of(rows)) == [] and same_hour_share(rows) == 0


def test_the_command_prints_a_dated_log_that_a_seed_repeats(library, file, segue_cli):
    arguments = "schedule", file, "--start", "2027-03-01T00:00:00Z", "--hours", 6, "--seed", 1
    printed = segue_cli(*arguments)
    assert printed.status == 0 and printed.out == segue_cli(*arguments).out
    assert printed.out.splitlines()[1].startswith("2027-03-01T00:00:00Z,1,")
    rows = pl.read_csv(io.StringIO(printed.out), try_parse_dates=True)
    assert_one_run(rows)
    assert 0 <= rows["duration"].sum() - 6 * 3600 <= 10
    as_json = json.loads(segue_cli(*arguments, "--format", "json").out)
    assert [row["local"] for row in as_json] == rows["local"].to_list()


def test_each_schedule_goes_on_from_the_last_but_not_from_a_draft(library, file):
    start = MONDAY.replace(year=2100)
    days = [library.schedule(file, start, 24, seed=1)]
    library.schedule(file, None, 5, seed=2, keep=False)
    days += [
        library.schedule(file, None, 24, seed=1),
        library.schedule(file, start + timedelta(2), 24, 1),
    ]
    assert_one_run(rows := pl.concat(days))
    assert rows.filter(category="gold")["track_id"].n_unique() > 290


def test_a_schedule_goes_on_from_what_aired(library, file):
    library.stations.open(
        "fm", segue.Plan.of(clock=CLOCK, model="multi-hop", broadcast=True), "main"
    )
    aired, time = [], MONDAY
    for _ in range(41):
        (slot,) = library.stations.next("fm", "main").slots
        library.stations.report(
            "fm", segue.Event("started", station_id="main", pick=slot.pick, time=time)
        )
        aired.append(slot.track_id)
        time += timedelta(seconds=slot.seconds)
    rows = library.schedule(file, time - timedelta(seconds=30), 2, listener="fm")
    assert rows["time"][0] == time and rows["category"][:3].to_list() == ["gold", "current", "gold"]
    assert not set(aired[-25:]) & set(rows["track_id"][:25])
    spins = library.airplay("main", listener="fm")
    assert spins["tracks"]["track_id"].sort().to_list() == sorted(aired)
    assert spins["categories"].row(0) == ("category", "gold", 20, 20 / 41)
    assert (
        library.airplay(file, listener="fm", scheduled=True)["tracks"]["spins"].sum() == rows.height
    )


def test_an_m3u_for_each_hour_of_the_night_that_has_one_twice(library, file, tmp_path, segue_cli):
    file.write_text('timezone = "Europe/Oslo"\n' + STATION)
    arguments = (
        "schedule",
        file,
        "--start",
        "2027-10-31T01:00",
        "--hours",
        4,
        "--seed",
        1,
        "--top-of-hour",
    )
    assert segue_cli(*arguments, "-o", tmp_path / "hours").status == 0
    hours = sorted((tmp_path / "hours").iterdir())
    assert [hour.stem[11:] for hour in hours] == ["01", "02", "02b", "03"]
    for hour in hours:
        lines = [line for line in hour.read_text().splitlines() if line.startswith("#EXTINF:")]
        assert sum(int(line[8:].split(",")[0]) for line in lines) == pytest.approx(3600, abs=15)
    times = [line.split(",")[0] for line in segue_cli(*arguments).out.splitlines()[1:]]
    assert times[0] == "2027-10-31T01:00:00+02:00" and times[-1].endswith("+01:00")


def test_the_report_sets_shares_against_their_targets(library, file, segue_cli):
    rows = library.schedule(file, MONDAY, 24, seed=1)
    report = json.loads(
        segue_cli("report", file, "--end", "2027-03-01T12:00", "--format", "json").out
    )
    morning = rows.filter(pl.col("time").dt.hour() < 12)
    shares = {r["name"]: (r["spins"], r["target"]) for r in report if r["section"] == "share"}
    assert shares["local=yes"] == ((morning["local"] == "yes").sum(), 0.25)
    assert shares["category=gold"] == ((morning["category"] == "gold").sum(), 0.5)
    artists = {r["artist"]: r["spins"] for r in report if r["section"] == "artist"}
    assert artists == dict(morning["artist"].value_counts().rows())
    assert "Spins by track" in segue_cli("report", "main", "--start", "2030-01-01").out
    assert "nothing was scheduled" in segue_cli("report", "other").err


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("clock = [", [], "main.toml"),
        ("clocks = []", [], "no setting 'clocks'"),
        ('clock = ["category=power"]', [], "category=power is too small"),
        ('clock = ["category=power"]', ["--hours", "2.5"], "plays in 2.5 hours"),
        ('[rules]\nartist_gap = 2\nclock = ["any"]', [], "clock is under [rules]"),
        ('[[dayparts]]\n[[dayparts]]\nhours = "6-10"', [], "6-10 never applies"),
        ('[[dayparts]]\nallow = { category = ["power"] }', [], "filters leave is too small"),
        ("", ["--start", "Monday"], "not a time"),
        ("", ["--hours", "1e9"], "hours"),
    ],
)
def test_a_mistake_is_one_line_and_nothing_is_kept(library, file, segue_cli, text, options, cause):
    file.write_text('model = "multi-hop"\n' + text)
    status, out, err = segue_cli("schedule", file, *options)
    assert status and not out and cause in err.splitlines()[-1]
    assert library.database.query("SELECT count(*) FROM schedules") == [(0,)]


def test_schedule_and_report_over_http(library, start_app):  # noqa: F811
    client = start_app(segue.Library(library.path))("fm")
    plan = {
        "clock": CLOCK,
        "model": "multi-hop",
        "dayparts": [{"hours": "1-2", "shares": {"local=yes": 0.5}}],
    }
    assert client.put("/stations/web", json=plan).json()["settings"]["clock"] == CLOCK
    period = {"start": "2027-03-01T00:00:00Z", "hours": 2, "seed": 1}
    tracks = client.post("/stations/web/schedule", json=period).json()["tracks"]
    assert tracks[0]["time"] == period["start"] and tracks[0]["attributes"]["category"] == "power"
    as_csv = client.post("/stations/web/schedule?format=csv", json=period).text
    assert pl.read_csv(io.StringIO(as_csv))["track_id"].to_list() == [t["track_id"] for t in tracks]
    report = client.get("/stations/web/report?scheduled=true&by=local").json()
    assert sum(row["spins"] for row in report["categories"]) == len(tracks)
    assert client.get("/stations/web/report").json()["tracks"] == []
    refused = client.put("/stations/web", json=plan | {"clock": ["category=power"]})
    assert refused.is_client_error and "category=power is too small" in refused.text
    client.delete("/stations/web")
    assert client.get("/stations/web/report").status_code == 404


def test_a_schedule_that_cannot_be_written_leaves_no_hole(library, file, tmp_path, segue_cli):
    arguments = "schedule", file, "--hours", 1, "-o"
    segue_cli(*arguments, tmp_path / "first.csv", "--start", "2100-03-01T00:00")
    assert segue_cli(*arguments, file / "second.csv").status
    assert "Mon 2100-03-01 01:00" in segue_cli(*arguments, tmp_path / "second.csv").err


def test_a_folder_gets_a_file_for_each_hour_in_any_format(library, file, tmp_path, segue_cli):
    options = "--start", "2027-03-01T06:00", "--hours", 2, "--format", "csv"
    assert segue_cli("schedule", file, *options, "-o", f"{tmp_path}/1.3.2027/").status == 0
    names = sorted(path.name for path in (tmp_path / "1.3.2027").iterdir())
    assert names == ["2027-03-01_06.csv", "2027-03-01_07.csv"]


def test_notices_reach_the_caller_over_http(library, start_app):  # noqa: F811
    client = start_app(segue.Library(library.path))("fm")
    start = library.catalog().tracks["track_id"][0]
    plan = {"model": "multi-hop", "start": [start]}
    assert client.post("/generate", json=plan | {"n": 2}).json()["notice"] is None
    plan["exclude"] = {"track": [start]}
    assert "is filtered out" in client.post("/generate", json=plan | {"n": 2}).json()["notice"]
    client.put("/stations/web", json=plan)
    reply = client.post("/stations/web/schedule", json={"hours": 0.2}).json()
    assert "is filtered out" in reply["notice"]


@pytest.mark.parametrize(("day", "hours"), [("2090-03-26", 23), ("2090-10-29", 25)])
def test_a_day_ends_at_midnight_when_summer_time_changes(library, file, day, hours):
    file.write_text('timezone = "Europe/Oslo"\n' + STATION)
    assert round(library.schedule(file, day, 24, seed=1)["duration"].sum() / 3600) == hours
    assert library.schedule(file, None, 0.1)["time"][0].hour == 0


def test_a_mistyped_year_erases_no_schedule(library, file):
    rows = library.schedule(file, "2090-03-01", 1)
    library.schedule(file, "2190-03-01", 1)
    assert library.airplay(file, end="2100-01-01")["tracks"]["spins"].sum() == rows.height


def test_a_missed_top_of_the_hour_is_told(library, file, segue_cli):
    file.write_text('model = "multi-hop"\nallow = { duration = ["228..232"] }')
    options = "--start", "2027-03-01", "--hours", 1, "--top-of-hour"
    assert "1 of 1 hours end up to" in segue_cli("schedule", file, *options).err
