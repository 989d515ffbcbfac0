import os
import shutil

import pytest

import segue
from segue.connectors.schedule import Schedule
from segue.storage.sync_state import SyncState
from tests.connectors.servers import write_music
from tests.waiting import until


@pytest.fixture
def music(require, tmp_path):
    require(shutil.which("lame"), "lame")
    folder = tmp_path / "music"
    return folder, list(write_music(folder, seconds=0.1, per_artist=1))


def names(library):
    return sorted(library.playlists()["playlist"])


def test_a_rescan_takes_what_changed_and_leaves_out_what_was_removed(music, library_path, tmp_path):
    (folder, files), library = music, segue.Library(library_path)
    (folder / files[0]).rename(tmp_path / "later.mp3")
    for name in ("kept", "unwanted"):
        (folder / f"{name}.m3u").write_text("\n".join(files[2:5]))
    library.import_(folder, encoding="cp1251", curated=segue.Limits(0, 1))
    library.remove("unwanted")
    stamp = library.stamp()
    library.rescan()
    assert library.stamp() == stamp

    (tmp_path / "later.mp3").rename(folder / files[0])
    (folder / files[1]).unlink()
    (folder / "new.txt").write_text("Кино - Кукушка\nДДТ - Осень\nАрия - Штиль\n", "cp1251")
    (folder / "narrow.txt").write_text("".join(f"Solo - Song {n}\n" for n in range(9)))
    os.utime(folder / "new.txt", (0, 0))  # As a copy that keeps its time does.
    assert [summary.failures for summary in library.rescan()] == [[]]
    found = set(library.snapshot().known_files())
    assert found == {str(folder / file) for file in files if file != files[1]}
    assert names(library) == ["kept", "new"] and "Кино" in library.catalog().tracks["artist"]


def test_a_folder_from_an_earlier_version_is_rescanned_too(music, library_path):
    (folder, files), library = music, segue.Library(library_path)
    (folder / "unwanted.m3u").write_text("\n".join(files[2:5]))
    library.import_(folder)
    library.remove("unwanted")
    SyncState(library.database, "folders").clear()
    (folder / files[0]).unlink()
    library.rescan()
    assert len(library.snapshot().known_files()) == len(files) - 1 and names(library) == []


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_a_folder_that_is_away_loses_nothing(music, library_path, mount_point_stays):
    (folder, _), library = music, segue.Library(library_path)
    library.import_(folder)
    stamp = library.stamp()
    shutil.rmtree(folder)
    if mount_point_stays:
        folder.mkdir()
    (trouble,) = [line for chore in library.chores() for line in chore()]
    assert str(folder) in trouble and library.stamp() == stamp


def test_the_schedule_finds_new_music(music, library_path, tmp_path):
    (folder, files), library = music, segue.Library(library_path)
    (folder / files[0]).rename(tmp_path / "later.mp3")
    library.import_(folder)
    schedule = Schedule(library.chores(), 0.05)
    schedule.start()
    try:
        (tmp_path / "later.mp3").rename(folder / files[0])
        until(lambda: len(library.catalog()) == len(files))
    finally:
        schedule.stop()
