"""A small change of a large library is stored as patches, which must read as a rewrite would."""

import random
import subprocess
import sys
from shutil import copytree

import numpy as np
import polars as pl
import pytest

from segue.core.errors import StorageError
from segue.formats.reading import MUSIC_FOLDER, Reading
from segue.importing.tables import TABLES
from segue.library.library import Library
from segue.storage import excerpt
from segue.storage.patches import Patch

ARTISTS = ["A", "B", "A & B", "A feat. C", "C"]
TITLES = [f"Song {number}" for number in range(12)] + ["Intro"]


@pytest.fixture(autouse=True)
def always_worth_it(monkeypatch):
    monkeypatch.setattr(excerpt, "LEAST_BYTES", 0)
    monkeypatch.setattr(excerpt, "MOST_PATCHED", 1)
    monkeypatch.setattr(excerpt, "MOST_ENTRIES", 1)


def drawn_tracks(chance, count):
    def sometimes(share, value):
        return value if chance.random() < share else None

    rows = []
    for _ in range(count):
        artist, title = chance.choice(ARTISTS), chance.choice(TITLES)
        rows.append(
            {
                "artist": artist,
                "title": title,
                "track_id": sometimes(0.15, f"{artist} {title}"),
                "album": sometimes(0.3, chance.choice("XY")),
                "isrc": sometimes(0.1, f"USAAA000000{chance.randint(1, 9)}"),
                "external_id": sometimes(0.1, f"deezer:{artist}{title}"),
                "location": sometimes(0.3, f"/music/{artist}/{title}.mp3"),
            }
        )
    return pl.DataFrame(rows, dict.fromkeys(rows[0], pl.String))


def drawn_playlists(chance, source):
    """Few names and seeds, so that some are copies of another source's."""
    plays = []
    for name in chance.sample("pqrs", chance.randint(1, 2)):
        own = random.Random(chance.choice([0, chance.random(), chance.random()]))
        private = pl.lit("yes" if chance.random() < 0.1 else None, pl.String)
        plays.append(
            drawn_tracks(own, 3).with_columns(playlist=pl.lit(name), playlist_private=private)
        )
    return Reading(source, "table", plays=pl.concat(plays))


def drawn_holdings(chance, kind):
    tracks = drawn_tracks(chance, 10).unique(["artist", "title"], keep="first", maintain_order=True)
    if kind == "files":
        paths = pl.format("/music/{}/{}.mp3", "artist", "title")
        return [Reading("/music", MUSIC_FOLDER, tracks=tracks.with_columns(location=paths))]
    return [Reading("/catalog", "table", tracks=tracks)] if kind == "catalog" else []


def contents(library):
    """Every table, with ids for the numbers of tracks, whose order is free."""
    snapshot = library.snapshot()
    tables = {name: snapshot[name] for name in TABLES}
    ids = tables["tracks"]["track_id"]
    lists = [ids.gather(tracks).to_list() for tracks in tables["playlists"]["tracks"]]
    tables["playlists"] = tables["playlists"].with_columns(tracks=pl.Series(lists))
    tables["uses"] = tables["uses"].with_columns(track=ids.gather(tables["uses"]["track"]))
    for name, key in (("tracks", "track_id"), ("external", "external_id")):
        tables[name] = tables[name].sort(key)
    return {
        name: [{k: v for k, v in row.items() if v is not None} for row in table.to_dicts()]
        for name, table in tables.items()
    }


@pytest.mark.parametrize(("seed", "held"), [(0, "nothing"), (1, "catalog"), (2, "files")])
def test_patches_give_the_tables_that_a_rewrite_gives(tmp_path, monkeypatch, seed, held):
    chance = random.Random(seed)
    patched, whole = Library(tmp_path / "patched"), Library(tmp_path / "whole")
    first = [*drawn_holdings(chance, held), *(drawn_playlists(chance, f"/{s}") for s in "abcd")]
    patched.add(first)
    copytree(patched.path, whole.path)
    with_patches = 0
    for _ in range(5):
        reading = drawn_playlists(chance, f"/{chance.choice('abcdefg')}")
        removed = patched.playlists().sample(seed=chance.randrange(99)).row(0, named=True)
        removes, said = chance.random() < 0.35, []
        for library, least in ((patched, 0), (whole, np.inf)):
            monkeypatch.setattr(excerpt, "LEAST_BYTES", least)
            if removes:
                said.append(library.remove(removed["playlist"], source=removed["source"]))
            else:
                said.append(library.add([reading]).lines())
        assert said[0] == said[1]
        assert contents(patched) == contents(whole)
        with_patches += bool(patched.snapshot().patches)
    assert with_patches


def test_a_patch_of_patches_is_all_of_them_in_turn():
    rng = np.random.default_rng(0)
    first = table = pl.DataFrame({"value": range(300)})
    total = None
    for step in range(1, 30):
        gone, was = np.split(rng.choice(table.height, 6, replace=False), 2)
        places = np.append(was, rng.integers(table.height + 1, size=3))
        rows = pl.DataFrame({"value": 1000 * step + np.arange(6)})
        patch = Patch.of(rows, places, np.append(was, [-1] * 3), gone)
        cells = [[] for _ in range(table.height + 1)]
        for place, value in zip(places, rows["value"], strict=True):
            cells[place].append(value)
        for row in np.setdiff1d(range(table.height), [*gone, *was]):
            cells[row].append(table["value"][int(row)])
        table, total = patch.applied_to(table), total.then(patch, 300) if total else patch
        assert table["value"].to_list() == [value for cell in cells for value in cell]
        assert total.applied_to(first).equals(table)


@pytest.fixture
def filled(library, playlist):
    library.add([playlist("/a", "A - 1", "B - 2"), playlist("/b", "B - 2", "C - 3")])
    return library


def test_an_addition_keeps_the_files_and_the_numbers_and_a_removal_undoes_it(filled, playlist):
    before, new = filled.snapshot(), playlist("/c", "D - 4", "A - 1")
    filled.add([new])
    after = filled.snapshot()
    assert all(after.files[name] == before.files[name] for name in ("tracks", "playlists"))
    assert after.corpus.plays.tolist() == [0, 1, 1, 2, 3, 0]
    assert after.corpus_version != before.corpus_version
    assert not filled.add([new]).changed
    filled.remove("c")
    assert filled.snapshot().corpus_version == before.corpus_version


def test_an_import_that_finds_nothing_new_leaves_the_patches(filled, playlist):
    catalog = Reading("/catalog", "table", tracks=pl.DataFrame({"artist": ["E"], "title": ["5"]}))
    filled.add([catalog])
    filled.add([playlist("/c", "D - 4", album="X")])
    assert filled.snapshot().patches
    assert not filled.add([catalog]).changed


def test_a_dead_path_leaves_its_playlist_with_the_last_other_mention(library, playlist, played):
    file = pl.DataFrame({"artist": ["A"], "title": ["1"], "location": ["/music/1.mp3"]})
    paths = playlist("/a", "A - 1", "B - 2", location=["/music/1.mp3", "/music/2.mp3"])
    library.add([Reading("/music", MUSIC_FOLDER, tracks=file), paths, playlist("/b", "B - 2")])
    library.remove("b")
    assert played(library) == [["A - 1"]]


def test_patches_are_folded_in_once_they_have_grown(filled, playlist, played, monkeypatch):
    filled.remove("a")
    monkeypatch.setattr(excerpt, "MOST_PATCHED", 0.01)
    filled.add([playlist("/c", "D - 4")])
    assert not filled.snapshot().patches
    assert played(filled) == [["B - 2", "C - 3"], ["D - 4"]]


def test_a_backup_and_a_fit_from_disk_have_what_the_patches_hold(
    filled, playlist, played, tmp_path
):
    filled.remove("a")
    filled.add([playlist("/c", "D - 4", "B - 2")])
    filled.backup(tmp_path / "copy")
    assert played(Library(tmp_path / "copy")) == [["B - 2", "C - 3"], ["D - 4", "B - 2"]]
    assert filled.fit("multi-hop", memory="8GB").catalog.popularity.tolist() == [2, 1, 1]


def test_a_private_playlist_that_is_removed_is_not_merely_hidden(filled, playlist):
    filled.add([playlist("/p", "Secret - 1", playlist_private="yes")], "ann")
    filled.add([playlist("/c", "D - 4")])
    filled.listeners.remove("ann")
    for path in filled.path.glob("corpus/*.parquet"):
        assert "Secret" not in pl.read_parquet(path).write_json()


def test_a_table_that_is_read_in_part_is_named_if_it_is_damaged(filled, playlist):
    path = filled.snapshot().path("entries")
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(StorageError, match=f"{path.name} is damaged"):
        Library(filled.path).add([playlist("/c", "D - 4")])


def test_an_import_does_not_load_numba(filled, tmp_path):
    (tmp_path / "new.csv").write_text("playlist,artist,title\np,C,3\n")
    program = "import sys; from segue.cli.main import run; print(run(sys.argv[1:]), *sys.modules)"
    command = [sys.executable, "-c", program, "import", tmp_path / "new.csv"]
    printed = subprocess.run(command, capture_output=True, text=True).stdout
    status, *modules = printed.splitlines()[-1].split()
    assert (status, "numba" in modules) == ("0", False)
