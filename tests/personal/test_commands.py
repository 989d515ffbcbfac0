import json
import os
import stat

import httpx
import polars as pl
import pytest

from segue.library.library import Library
from segue.radio.personal.event import Event
from tests.personal.world import NOW, frame, heard, plays, track


@pytest.fixture
def segue(segue_cli, tmp_path):
    """Runs a command that must succeed, in a library where ann has heard jazz."""

    def call(*arguments):
        outcome = segue_cli(*arguments)
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out) if "json" in arguments else outcome.out

    plays().write_csv(tmp_path / "plays.csv")
    events = frame(heard("jazz", range(10)) + heard("soul", [4], days=900, each=5))
    named = events.join(plays().unique("track_id"), on="track_id")
    named.select("artist", "title", "time").write_csv(tmp_path / "history.csv")
    call("import", tmp_path / "plays.csv")
    call("import", tmp_path / "history.csv", "--listener", "ann")
    return call


def radio(segue, name="ann", *options):
    arguments = "radio", "--listener", name, "--model", "hmm", "--seed", 1, "--format", "json"
    return pl.DataFrame(segue(*arguments, *options))


def test_radio_follows_the_history_with_the_columns_of_generate(segue):
    rows = segue("radio", "--listener", "ann", "-n", 40, "--seed", 1, "--format", "json")
    assert len(rows) == 40 and sum(row["genre"] == "jazz" for row in rows) > 30
    assert list(rows[0]) == list(segue("generate", "--format", "json")[0])
    assert rows == segue("radio", "--listener", "ann", "-n", 40, "--seed", 1, "--format", "json")
    tastes = segue("listener", "tastes", "ann", "--format", "json")
    assert [taste["name"].split(":")[0] for taste in tastes] == ["jazz", "soul"]
    assert radio(segue, "ann", "--taste", 2)["genre"].mode().item() == "soul"


def test_a_listener_with_no_history_names_artists(segue, segue_cli):
    segue("listener", "add", "bob")
    refused = segue_cli("radio", "--listener", "bob", "--model", "hmm")
    assert refused.status == 2 and "--artist" in refused.err
    assert radio(segue, "bob", "--artist", "metal 1")["genre"].mode().item() == "metal"
    segue("listener", "add", "cy", "--artist", "Fokl 12", "--artist", "folk 2")
    assert radio(segue, "cy")["genre"].mode().item() == "folk"


def test_show_has_top_artists_the_faded_and_outcomes(segue):
    for kind in "played", "liked":
        Library().listeners.record(
            "ann", Event(kind, track_id=track("jazz", 3), time=NOW, model="blend")
        )
    rows = pl.DataFrame(segue("listener", "show", "ann", "--format", "json"))
    assert rows.filter(section="top")["artist"][0] == "jazz 3"
    assert rows.filter(section="faded")["artist", "plays"].rows() == [("soul 4", 5)]
    assert rows.filter(section="outcome")["model", "heard_in_full", "liked"].rows() == [
        ("blend", 1, 1)
    ]
    assert "Faded favourites\nartist" in segue("listener", "show", "ann")
    assert segue("listener", "timeline", "ann", "--format", "json")[0]["artist"] in (
        "soul 4",
        "jazz 3",
    )


def test_bans_hold_for_later_imports_until_lifted(segue, tmp_path):
    bans = (
        "--artist",
        "gus guest",
        "--artist",
        "Late Comer",
        "--track",
        "Soon – Here",
        "--genre",
        "SOUL",
    )
    for _ in range(2):
        segue("listener", "ban", "ann", *bans)
    assert Library().listeners.events("ann").filter(kind="banned").height == 4
    more = "1,a,jazz 1,A\n1,b,jazz 2 feat. Late Comer,B\n1,c,jazz 3,C\n1,d,Soon,Here (Live)\n"
    (tmp_path / "more.csv").write_text("playlist,track_id,artist,title\n" + more * 9)
    segue("import", tmp_path / "more.csv")

    def covered():
        rows = radio(segue, "ann", "-n", 3000)
        parts = (
            rows["artist"].str.contains(name).any() for name in ("Gus", "Late", "Soon", "soul")
        )
        return list(parts)

    assert covered() == [False] * 4
    segue("listener", "unban", "ann", *bans)
    assert covered() == [True] * 4


def test_tokens_export_and_removal(segue, tmp_path):
    first, second = (segue("listener", verb, "ann").removesuffix("\n") for verb in ("add", "token"))
    listeners = Library().listeners
    assert listeners.authenticate(first) is None and listeners.authenticate(second)[0] == "ann"
    segue("listener", "export", "ann", "-o", tmp_path / "ann.txt")
    exported = (tmp_path / "ann.txt").read_text()
    assert exported == segue("listener", "export", "ann") and second not in exported
    assert stat.S_IMODE((tmp_path / "ann.txt").stat().st_mode) == 0o600
    assert len(json.loads(exported)["events"]) == 35
    assert segue("listener", "list", "--format", "json")[0]["events"] == 35
    segue("listener", "remove", "ann")
    assert segue("listener", "list", "--format", "json") == []
    assert listeners.authenticate(second) is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["radio", "--listener", "nobody"], "no listener named"),
        (["listener", "ban", "nobody", "--artist", "A"], "no listener named"),
        (["listener", "ban", "ann"], "name an artist"),
        (["listener", "ban", "ann", "--genre", "a", "--artist", " "], "is empty"),
        (["listener", "ban", "ann", "--genre", "a", "--track", "untitled"], "Artist - Title"),
        (["listener", "unban", "ann", "--artist", "A"], "has no ban"),
        (["listener", "add", "ann"], "already"),
        (["listener", "add", "bob", "--artist", ""], "is empty"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(segue_cli, arguments, cause):
    segue_cli("listener", "add", "ann")
    outcome = segue_cli(*arguments)
    assert (outcome.status, outcome.out) == (2, "") and cause in outcome.err
    assert Library().listeners.table()["name", "events"].rows() == [("ann", 0)]


def test_radio_is_the_same_through_opensearch(segue, require, monkeypatch):
    address = require(os.environ.get("SEGUE_TEST_SEARCH_URL"), "OpenSearch")
    embedded = radio(segue)
    monkeypatch.setenv("SEGUE_SEARCH_URL", address)
    assert radio(segue).equals(embedded)
    assert "segue-playlists" in httpx.get(f"{address}/_cat/indices").text


def test_a_history_alone_makes_a_radio(segue_cli, tmp_path):
    history = (
        plays()
        .head(200)
        .select("artist", "title", time=NOW + pl.duration(minutes=4 * pl.int_range(200)))
    )
    history.write_csv(tmp_path / "history.csv")
    segue_cli("import", tmp_path / "history.csv", "--listener", "ann")
    outcome = segue_cli("radio", "--listener", "ann", "--model", "hmm", "--format", "json")
    titles = [row["title"] for row in json.loads(outcome.out)]
    assert len(titles) == 30 and set(titles) <= set(history["title"])
