"""Format 1 took namesakes for one track. `stored_namesakes.py` made such a library."""

import shutil
from pathlib import Path

import polars as pl
import pytest

from segue.formats.reading import Reading
from segue.library.library import Library
from segue.radio.personal.bans import bans_of


@pytest.fixture
def upgraded(library_path):
    shutil.unpack_archive(Path(__file__).with_name("stored-v1-namesakes.zip"), library_path)
    return Library(library_path)


def heard(library):
    events = library.listeners.events("ann").select("track_id")
    return events.join(library.catalog().tracks, on="track_id", maintain_order="left")


def test_an_id_and_its_history_stay_with_the_file_that_was_played(upgraded):
    old = dict(pl.read_csv(upgraded.path / "tracks.csv").select("artist", "track_id").rows())
    assert (len(old), len(upgraded.catalog())) == (7, 13)
    files = upgraded.snapshot().audio_files
    assert (files[old["A"]], files[old["B"]]) == ("/music/Z/Intro.mp3", "/music/W/Two.mp3")
    assert upgraded.snapshot().ids_on("subsonic").ids[old["H"]] == "2"
    assert heard(upgraded).select("artist", "album").rows() == [
        *(("A", "Z"), ("B", "W"), ("D", "V"), ("F", None), ("H", "T"), ("Queen", None))
    ]
    assert upgraded.catalog().lookup(upgraded.resolve(old.values())).min() >= 0
    assert "SECRET" not in str(upgraded.snapshot()["entries"].rows())


def test_later_imports_keep_the_ids_and_find_songs_by_their_own_names(upgraded, playlist):
    ids = set(upgraded.catalog().tracks["track_id"])
    titles = ["One", "Two", "Three"]
    history = pl.DataFrame({"kind": "liked", "artist": "B", "title": titles})
    upgraded.add([playlist("/more", "B - One"), Reading("/h", "Last.fm", events=history)], "ann")
    assert set(upgraded.catalog().tracks["track_id"]) == ids
    assert heard(upgraded)["title"].head(3).to_list() == titles


def test_a_ban_covers_all_that_it_covered(upgraded):
    catalog = upgraded.catalog()
    banned = bans_of(catalog, upgraded.listeners.events("bo")).mask
    assert sorted(catalog.tracks.filter(~banned)["artist"]) == ["C", "Slayer"]
