"""A library that an earlier Segue wrote must go on working. `stored.py` made these."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
import pytest

from segue.library.library import Library
from segue.live.stations import LiveStations

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)


@pytest.fixture(params=[1])
def stored(request, library_path):
    shutil.unpack_archive(Path(__file__).with_name(f"stored-v{request.param}.zip"), library_path)
    return Library(library_path)


def test_the_corpus(stored, played, playlist):
    assert played(stored)[1:] == [["A - a1", "B - b1", "B - b2"], ["C - c1", "A - a1"]]
    a1, b1 = stored.catalog().tracks.filter("owned")["track_id"]
    assert stored.resolve(["isrc:USAAA0000001"]) == [a1]
    assert stored.snapshot().external_ids("subsonic").rows() == [(b1, "7")]
    assert stored.snapshot().known_files() == {"/music/a1.mp3": (1, 2)}
    assert stored.snapshot().files_to_reread() == ["/music/a1.mp3"]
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
