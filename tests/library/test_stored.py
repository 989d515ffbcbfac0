"""A library that an earlier Segue wrote must go on working. `stored.py` made these."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
import pytest

from segue.library.library import Library
from segue.live.stations import LiveStations
from segue.storage.schema import FORMAT_VERSION
from segue.storage.sync_state import SyncState

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request, library_path):
    shutil.unpack_archive(Path(__file__).with_name(f"stored-v{request.param}.zip"), library_path)
    return Library(library_path)


def test_the_corpus(stored, played, playlist):
    assert played(stored)[1:] == [["A - a1", "B - b1", "B - b2"], ["C - c1", "A - a1"]]
    a1, b1 = stored.catalog().tracks.filter("owned")["track_id"]
    assert stored.resolve(["isrc:USAAA0000001"]) == [a1]
    assert stored.snapshot().external_ids("subsonic").rows() == [(b1, "7")]
    assert stored.snapshot().known_files() == {"/music/a1.mp3": (1, 2)}
    assert stored.add([playlist("/more", "a - A1", "D - d1")]).new_tracks == 1


def test_the_models_open_without_a_refit(stored):
    chances = {}
    for name in ("hierarchical", "blend"):
        assert stored.models.is_current(name, stored.snapshot())
        model = stored.predictor(name)
        tracks = model.catalog.tracks
        scores = model.scores(model.catalog.indices(tracks.filter(title="a1")["track_id"]))
        chances[name] = tracks.with_columns(score=pl.Series(scores)).sort("title")["score"]
    expected = [0.111498, 0.184282, 0.359486, 0.114382, 0.230352]
    assert chances["hierarchical"].to_list() == pytest.approx(expected, abs=1e-6)
    assert (chances["blend"].sum(), chances["blend"].arg_max()) == (pytest.approx(1), 2)


def test_the_listeners_and_their_stations(stored):
    token = (stored.path / "token-of-ann.txt").read_text()
    assert stored.listeners.authenticate(token) == ("ann", "listener")
    events = stored.listeners.events("ann").select("kind", "artist", "time").rows()
    assert events[:2] == [("banned", "B", None), ("played", "C", NOON)]
    stations = LiveStations(stored, clock=NOON.timestamp)
    [heard] = stations.history("ann", "kitchen", 5)
    [following] = stations.next("ann", "kitchen").slots
    assert following.track_id != heard.track_id
    assert following.artist != "B"


def test_the_mixes_of_version_2(library_path):
    shutil.unpack_archive(Path(__file__).with_name("stored-v2.zip"), library_path)
    assert [mix.name for mix in Library(library_path).mixes.refresh()] == ["Daily"]


def test_the_database_of_version_1_opens_whole(library_path):
    shutil.unpack_archive(Path(__file__).with_name("stored-v1.zip"), library_path)
    saved = json.dumps([{"track_id": "t", "artist": "A", "title": "a1", "album": None}])
    syncs = [
        ("deezer", "settings", '{"url": "http://deezer.invalid", "previews": true}'),
        ("listenbrainz", "listenbrainz:playlist/1", '"2024"'),
    ]
    tables = ("listeners", "tokens", "events", "stations", "slots", "saved_playlists")
    with closing(sqlite3.connect(library_path / "library.sqlite")) as db, db:
        db.execute("INSERT INTO saved_playlists VALUES ('ann', 'p', 'Kept', 1, ?)", [saved])
        db.executemany("INSERT INTO sync_state VALUES ('ann', ?, ?, ?)", syncs)
        rows = {table: db.execute(f"SELECT * FROM {table}").fetchall() for table in tables}

    library = Library(library_path)
    assert library.snapshot().files_to_reread() == ["/music/a1.mp3"]
    for table, before in rows.items():
        now = library.database.query(f"SELECT * FROM {table}")
        assert [row[: len(before[0])] for row in now] == before
    assert library.saved.find("ann", "p").tracks[0].title == "a1"
    assert library.bans.of("ann").rows() == [("artist", "B")]
    # No one chose previews, and no playlist was marked private.
    assert library.syncs.remembered("deezer")[0].settings["previews"] is False
    assert SyncState(library.database, "listenbrainz", "ann").get(syncs[1][1]) is None
    assert library.remove("history:Last.fm CSV").events == 1


def test_a_listener_is_erased_from_the_copy_that_the_upgrade_made(library_path):
    shutil.unpack_archive(Path(__file__).with_name("stored-v1.zip"), library_path)
    stored = Library(library_path)
    stored.listeners.require("ann")
    assert b"kitchen" in (stored.path / "library.v1.sqlite").read_bytes()
    stored.listeners.remove("ann")
    assert not any(b"kitchen" in path.read_bytes() for path in stored.path.glob("library.*"))
