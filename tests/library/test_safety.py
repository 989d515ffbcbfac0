"""Crashes, full disks, damage and rival writers."""

import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from shutil import rmtree

import pytest

from segue.core.errors import StorageError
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
