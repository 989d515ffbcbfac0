"""Python, the command line and HTTP are one product."""

import ast
import json
import re
from pathlib import Path

import pytest

import segue
from segue.server.schemas import Settings

SOURCE = Path(segue.__file__).parent
CASES = {
    "nothing": ({}, []),
    "a start": ({"start": ["t4-2"]}, ["--from", "Band 4 - Song 4.2"]),
    "an artist": ({"artists": ["Band 7"]}, ["--artist", "Band 7"]),
    "a genre beside allow": (
        {"genre": ["Jazz"], "allow": {"genre": ["Folk"]}, "adventure": 0.9},
        ["--genre", "Jazz", "--allow", "genre=Folk", "--adventure", "0.9"],
    ),
    "filters and rules": (
        {"exclude": {"artist": ["Band 0"]}, "rules": {"artist_gap": 6}, "genre": ["Rock"]},
        ["--exclude", "artist=Band 0", "--rule", "artist_gap=6", "--genre", "Rock"],
    ),
    "a path": ({"start": ["t0-0"], "to": "t1-1"}, ["--from", "t0-0", "--to", "t1-1"]),
    "another model": (
        {"start": ["t2-0"], "model": "hierarchical"},
        ["--from", "t2-0", "--model", "hierarchical"],
    ),
}


@pytest.mark.parametrize("personal", [False, True], ids=["anyone", "a listener"])
@pytest.mark.parametrize(("settings", "options"), CASES.values(), ids=CASES)
def test_the_same_settings_give_the_same_playlist(
    library, ann, segue_cli, settings, options, personal
):
    command, listener = ["generate"], None
    if personal:
        command, listener = ["radio", "--listener", "ann"], "ann"
        library.listeners.record("ann", segue.Event("liked", "artist", artist="Band 1"))
        library.bans.add("ann", artist="Band 10")

    python = library.generate(25, seed=4, listener=listener, **settings).to_dicts()
    printed = segue_cli(*command, "-n", 25, "--seed", 4, "--format", "json", *options).out
    served = ann.post("/generate", json=settings | {"n": 25, "seed": 4}).json()["tracks"]

    picks = [
        [(t["track_id"], t["reason"]) for t in p] for p in (python, json.loads(printed), served)
    ]
    assert len(picks[0]) == 25 and picks[0] == picks[1] == picks[2]


def test_a_genre_adds_to_those_allowed():
    plan = segue.Plan.of(genre="Jazz", allow={"genre": ["Folk"]})
    assert plan.steering.allow == {"genre": ("Folk", "Jazz")}


def test_http_takes_every_setting_of_a_plan():
    assert set(Settings.model_fields) == {*segue.Plan().settings(), "genre", "after"}
    assert segue.Plan.of(**Settings().model_dump()) == segue.Plan()


@pytest.mark.parametrize("mistake", [{"genres": "Jazz"}, {"rules": {"gap": 1}}, {"seed": -1}])
def test_a_mistaken_setting_is_named(library, mistake):
    with pytest.raises(segue.InputError, match=r"genres|gap|seed"):
        library.generate(**mistake)


def test_a_live_station_in_python_follows_an_import(library, tmp_path):
    library.listeners.add("ann")
    library.stations.open("ann", library.plan(seed=1), "fm")
    library.stations.next("ann", "fm")
    (tmp_path / "new.txt").write_text("Newcomer - First\nBand 0 - Song 0.0\n")
    library.import_(tmp_path / "new.txt")

    library.stations.steer("ann", "fm", start=library.find("Newcomer - First"))
    assert library.stations.summary("ann", "fm").plan.seed == 1
    assert library.stations.next("ann", "fm").slots[0].artist == "Newcomer"


@pytest.mark.parametrize(
    "call",
    [
        lambda library: library.similar("Band 1", n=-1),
        lambda library: library.generate(owned="no"),
        lambda library: library.import_(library.catalog().tracks),
        lambda library: library.stations.open("ann", "fm"),
        lambda library: library.stations.open("ann", segue.Plan(), "a b"),
        lambda library: library.bans.add("ann", artist="Band 1", albm="X"),
        lambda library: segue.Event("played", track_id="t0-0", seconds=-5),
        lambda library: segue.Event("played", track_id="t0-0", time="2026-01-01"),
        lambda library: segue.Library(library.database.path),
    ],
)
def test_python_refuses_what_http_would(library, call):
    library.listeners.add("ann")
    with pytest.raises(segue.InputError):
        call(library)


def test_failures_are_raised_in_python(library, tmp_path):
    with pytest.raises(segue.InputError, match="missing"):
        library.import_(tmp_path / "missing.m3u")
    with pytest.raises(segue.InputError, match="--url"):
        library.syncs.run("jellyfin")
    with pytest.raises(segue.InputError, match="no setting 'hots'"):
        library.syncs.run("mpd", hots="here")


@pytest.mark.parametrize("event", [("ban", "artist"), ("played", "album"), ("liked", "label")])
def test_a_listener_refuses_an_event_that_means_nothing(library, event):
    listener = segue.Listener(library.model(), library.model().tracks.head(0))
    with pytest.raises(segue.InputError):
        listener.hear(*event, "Band 1")


def files_of(*packages):
    return [file for package in packages for file in (SOURCE / package).rglob("*.py")]


def test_the_interfaces_import_few_modules_from_below():
    imported = set()
    for file in files_of("cli", "server"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("segue."):
                package = SOURCE.joinpath(*node.module.split(".")[1:]).is_dir()
                imported |= {
                    f"{node.module}.{n.name}" if package else node.module for n in node.names
                }
    below = {m for m in imported if m.split(".")[1] not in ("cli", "server", "core", "connectors")}
    assert len(below) <= 20, sorted(below)


def test_no_interface_or_connector_touches_the_database():
    database = re.compile(r"\.(transaction|execute|query)\(")
    files = files_of("cli", "server", "connectors")
    assert [file.name for file in files if database.search(file.read_text())] == []
