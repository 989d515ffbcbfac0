"""Crashes, full disks, damage and rival writers."""

import signal
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from shutil import copytree, rmtree

import pytest

from segue.core import progress
from segue.core.errors import StorageError
from segue.core.locks import exclusive
from segue.library.library import Library

IMPORT = """
import os, resource, signal, sys
from importlib import import_module
from segue.cli.main import run
{sabotage}
sys.exit(run(["import", *sys.argv[1:], "--listener", "ann"]))
"""
DIE_AFTER = """
owner = import_module("segue.storage.{}").{}
work = owner.{name}
owner.{name} = lambda *given: (work(*given), os.kill(os.getpid(), signal.SIGKILL))
"""
FULL_DISK = "resource.setrlimit(resource.RLIMIT_FSIZE, ({0}, {0}))"


@pytest.fixture
def filled(library, playlist):
    library.add([playlist("/a", "A - 1", "B - 2")])
    return library


@pytest.mark.parametrize(
    ("sabotage", "status"),
    [
        (DIE_AFTER.format("snapshot", "Snapshot", name="written"), -signal.SIGKILL),
        (DIE_AFTER.format("listeners.store", "Listeners", name="insert"), -signal.SIGKILL),
        (FULL_DISK.format(500), 2),
        (FULL_DISK.format(100_000), 2),
    ],
    ids=[
        "killed with files written",
        "killed with events written",
        "no room",
        "no room for events",
    ],
)
def test_a_broken_import_leaves_the_library_as_it_was(
    filled, segue_cli, tmp_path, sabotage, status
):
    files = tmp_path / "new.csv", tmp_path / "history.csv"
    files[0].write_text("playlist,artist,title\np,C,3\n")
    plays = "".join(f"Z,9,{1_700_000_000 + 300 * play}\n" for play in range(3_000))
    files[1].write_text("artist,title,time\n" + plays)
    stamp = filled.stamp()
    script = IMPORT.format(sabotage=sabotage)
    ended = subprocess.run(
        [sys.executable, "-B", "-c", script, *files], capture_output=True, text=True
    )
    assert (ended.returncode, "Traceback" in ended.stderr) == (status, False)

    reopened = Library(filled.path)
    assert (reopened.stamp(), len(reopened.catalog()), reopened.listeners.names()) == (stamp, 2, [])
    assert segue_cli("import", *files, "--listener", "ann").status == 0
    assert (len(reopened.catalog()), reopened.listeners.events("ann").height) == (3, 3_000)


def test_a_failed_fit_keeps_the_stored_model(filled, segue_cli):
    model = filled.fit("hierarchical").predictor
    assert segue_cli("fit", "--model", "hierarchical", "--layers", "mood").status == 2
    assert filled.predictor("hierarchical") is model


def test_writers_take_turns_and_old_files_go(library, playlist):
    def add(number):
        Library(library.path).add([playlist(f"/{number}", f"A - {number}")])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(4)))
    assert len(library.corpus()) == 4
    assert len(list(library.path.glob("corpus/tracks.*"))) == 2


def test_a_damaged_table_is_named_and_the_corpus_can_start_afresh(filled, playlist):
    filled.listeners.add("ann")
    path = filled.snapshot().path("playlists")
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(StorageError, match=f"{path.name} is damaged"):
        Library(filled.path).corpus()
    rmtree(path.parent)
    filled.add([playlist("/b", "C - 3")])
    assert (len(filled.catalog()), filled.listeners.names()) == (1, ["ann"])


def test_a_newer_or_damaged_database_is_refused(filled, segue_cli, tmp_path):
    with closing(sqlite3.connect(filled.database.path)) as db:
        db.execute("PRAGMA user_version = 99")
    outcome = segue_cli("stats")
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert "format version 99" in outcome.err

    (tmp_path / "library.sqlite").write_text("not a database, " * 100)
    outcome = segue_cli("stats", "--library", tmp_path)
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert "library.sqlite" in outcome.err


def test_a_database_that_was_moved_aside_finds_its_corpus_again(
    filled, playlist, played, segue_cli, tmp_path
):
    (tmp_path / "history.csv").write_text("artist,title,time\nZ,9,1700000000\n")
    filled.database.copy_to(tmp_path / "aside.sqlite")
    for path in filled.path.glob("library.sqlite*"):
        path.unlink()
    outcome = segue_cli("import", tmp_path / "history.csv", "--listener", "ann")
    assert (outcome.status, "was missing" in outcome.err) == (0, True)
    # The new library comes to use some of the same files, and then to have no use for them.
    for names in (["A - 1", "B - 2"], ["C - 3"], ["D - 4"], ["E - 5"]):
        Library(filled.path).add([playlist("/a", *names)])

    restored = tmp_path / "restored"
    copytree(filled.path / "corpus", restored / "corpus")
    (tmp_path / "aside.sqlite").rename(restored / "library.sqlite")
    Library(restored).snapshot().check()
    assert played(Library(restored)) == [["A - 1", "B - 2"]]


def test_a_reader_outlasts_the_imports_that_delete_its_files(filled, playlist):
    snapshot = Library(filled.path).snapshot()
    for number in range(3):
        filled.add([playlist(f"/{number}", f"C - {number}")])
    assert not snapshot.path("playlists").exists()
    assert (len(snapshot.corpus), len(snapshot.catalog)) == (1, 2)


@pytest.mark.parametrize("settings", [{}, {"memory": "8GB"}])
def test_a_fit_that_had_to_wait_learns_what_came_meanwhile(filled, playlist, settings, monkeypatch):
    waiting = threading.Event()
    monkeypatch.setattr(progress, "note", lambda message: waiting.set())
    with ThreadPoolExecutor(1) as pool:
        with exclusive(filled.path / "models" / "multi-hop.lock", "a test"):
            fit = pool.submit(Library(filled.path).fit, "multi-hop", **settings)
            assert waiting.wait(60)
            for number in range(3):
                filled.add([playlist(f"/{number}", f"C - {number}")])
        assert len(fit.result().catalog) == 5


def test_a_backup_is_a_whole_library(filled, played, segue_cli, tmp_path):
    token = filled.listeners.add("ann", ["A"])
    filled.bans.add("ann", artist="B")
    filled.fit("multi-hop", decay="inverse")
    events, copy = filled.listeners.events("ann"), tmp_path / "backups" / "monday"
    assert segue_cli("backup", copy).status == 0
    assert "in use" in segue_cli("backup", copy).err

    rmtree(filled.path)
    assert "no library" in segue_cli("backup", tmp_path / "tuesday").err
    copytree(copy, filled.path)
    restored = Library(filled.path)
    assert played(restored) == [["A - 1", "B - 2"]]
    assert restored.listeners.events("ann").equals(events)
    assert restored.listeners.authenticate(token) == ("ann", "listener")
    assert restored.models.settings("multi-hop") == {"decay": "inverse"}
    assert (copy / "library.sqlite").stat().st_mode & 0o077 == 0


def test_a_damaged_library_is_not_passed_off_as_a_backup(filled, tmp_path):
    filled.snapshot().path("entries").write_bytes(b"rot")
    with pytest.raises(StorageError, match="is damaged"):
        filled.backup(tmp_path / "copy")
    assert not any((tmp_path / "copy").iterdir())
