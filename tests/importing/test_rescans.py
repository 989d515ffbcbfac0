"""Folders that move, go out of reach or lose files, and the playlists that point into them."""

import shutil

import pytest

from segue.radio.personal.event import Event


@pytest.fixture
def files(music, song):
    places = ["Queen/Jazz", "Queen/Jazz", "nas/Blur/Blur", "nas/Oasis/Masterplan"]
    tags = [(place, *place.split("/")[-2:]) for place in places]
    return [
        song(music / place / f"{n}.mp3", artist, f"Song {n}", album=album)
        for n, (place, artist, album) in enumerate(tags)
    ]


def m3u(path, *lines):
    path.write_text("\n".join(["#EXTM3U", *map(str, lines)]))
    return path


def test_a_renamed_folder_keeps_its_ids_and_playlists(
    library, music, files, song, streams, listed, tmp_path
):
    files += [song(music / f"untagged/{n}.mp3") for n in (1, 2)]
    files += [song(music / f"{n}/1.mp3", "Unknown", "Track 1") for n in "ab"]
    library.import_([music, m3u(tmp_path / "list.m3u", *files)])
    ids = streams(library)
    for name in ("Renamed", "Music", "Again"):
        music, before = music.rename(tmp_path / name), music
        files, ids = (
            [music / file.relative_to(before) for file in files],
            {music / file.relative_to(before): track for file, track in ids.items()},
        )
        summary = library.import_(music)
        assert (summary.new_tracks, streams(library)) == (0, ids)
        assert summary.notes[0].startswith("Followed 8 moved files")
        assert listed(library) == list(map(str, files))
    assert library.sources().height == 2


@pytest.mark.parametrize("folder", ["", "Queen"])
def test_a_playlist_inside_a_renamed_folder_is_there_once(library, music, files, folder):
    old = music / folder
    m3u(old / "list.m3u", *(file.relative_to(old) for file in files[:2]))
    m3u(old / "lost.m3u", files[1])
    library.import_(music)
    (old / "lost.m3u").unlink()
    new = old.rename(old.with_name("Renamed"))
    library.import_(music if folder else new)
    assert set(library.playlists()["source"]) == {str(new / "list.m3u"), str(old / "lost.m3u")}


def test_a_playlist_follows_files_that_were_renamed(library, music, files, listed, tmp_path):
    playlist = m3u(tmp_path / "list.m3u", *files)
    library.import_([music, playlist])
    files[0] = files[0].rename(music / "first.mp3")
    (music / "nas").rename(music / "disk")
    files[2:] = sorted((music / "disk").rglob("*.mp3"))
    for _ in range(2):
        library.import_([music, playlist])
        assert listed(library) == list(map(str, files))
        assert len(library.catalog()) == 4


@pytest.mark.parametrize("left_behind", ["an empty folder", "nothing", "a dead link"])
def test_what_is_not_mounted_stays(library, music, files, streams, tmp_path, left_behind):
    library.import_(music)
    ids, mount = streams(library), music / "nas"
    mount.rename(tmp_path / "away")
    if left_behind == "an empty folder":
        mount.mkdir()
    elif left_behind == "a dead link":
        mount.symlink_to(tmp_path / "nowhere")
    summary = library.import_(music)
    assert not summary.changed
    assert summary.notes[0].startswith(f"{mount} is empty or missing")
    assert set(library.catalog().tracks["track_id"]) == set(ids.values())
    assert library.remove(str(mount)).tracks == 2


@pytest.mark.parametrize("deleted", ["Queen", "Queen/Jazz"])
def test_a_deleted_album_leaves_and_is_named(library, music, files, streams, deleted):
    library.import_(music)
    shutil.rmtree(music / deleted)
    assert library.import_(music).notes == [
        "2 files could not be found, and left the library:",
        *(f"  {file}" for file in files[:2]),
    ]
    assert set(streams(library)) == set(files[2:])


@pytest.mark.parametrize("titled", [True, False])
@pytest.mark.parametrize("root", [None, "D:\\Music"])
def test_a_deleted_file_is_in_no_generated_playlist(
    library, music, files, song, streams, tmp_path, titled, root
):
    lines = []
    for n, file in enumerate(files):
        lines += [f"#EXTINF:4,{file.parts[-3]} - Song {n}"] * titled
        lines.append(f"{root or music}/{file.relative_to(music)}")
    playlist = m3u(tmp_path / "list.m3u", *lines)
    library.import_([music, playlist])
    gone = streams(library)[files[0]]
    library.listeners.add("ann")
    library.listeners.record("ann", Event("banned", track_id=gone))
    files[0].unlink()
    for _ in range(2):
        library.import_([music, playlist])
        assert sorted(library.catalog().tracks["location"]) == sorted(map(str, files[1:]))
    assert library.unmatched_paths()["path"].to_list() == [lines[titled]]

    song(files[0], "Queen", "Song 0", album="Jazz")
    library.import_(music)
    assert library.listeners.events("ann")["track_id"].item() == streams(library)[files[0]]
    assert len(library.corpus().playlist(0)) == 4


def test_a_playlist_of_deleted_files_alone_is_left_out(library, music, files, tmp_path):
    library.import_([music, m3u(tmp_path / "list.m3u", music / "gone.mp3")])
    assert library.corpus().playlists["source"].null_count() == len(library.corpus())
    assert library.import_(tmp_path / "list.m3u", curated=True).playlists == 0


@pytest.mark.parametrize(
    ("label", "found"),
    [
        ("Slayer - Raining Blood", False),
        ("Queen - Innuendo", False),
        (None, False),
        ("Queen - Mustapha", True),
        ("02 - Mustapha (Queen)", True),
    ],
)
def test_a_file_name_alone_is_no_proof(library, music, song, listed, tmp_path, label, found):
    song(music / "02.mp3", "Queen", "Mustapha")
    library.import_(music)
    aliases = library.snapshot()["aliases"]
    lines = [f"#EXTINF:4,{label}"] * bool(label)
    library.import_(m3u(tmp_path / "list.m3u", *lines, "D:\\Rips\\Slayer\\Reign\\02.mp3"))
    assert listed(library, "owned") == [found]
    library.remove("list")
    assert found or library.snapshot()["aliases"].equals(aliases)


def test_a_path_finds_any_file_that_was_imported_by_itself(library, music, song, listed, tmp_path):
    titles = ["Mustapha", "Jealousy"]
    library.import_([song(music / f"{title}.mp3", "Queen", title) for title in titles])
    library.import_(m3u(tmp_path / "list.m3u", *(f"D:\\Rips\\{title}.mp3" for title in titles)))
    assert listed(library, "owned") == [True, True]


def test_a_wrong_title_beside_an_exact_path_is_no_alias(library, music, song, listed, tmp_path):
    file = song(music / "02.mp3", "Queen", "Mustapha")
    library.import_([music, m3u(tmp_path / "list.m3u", "#EXTINF:4,Slayer - Raining Blood", file)])
    assert listed(library, "title") == ["Mustapha"]
    assert library.snapshot()["aliases"].is_empty()


def test_unmatched_paths_are_named_and_listed(library, music, files, segue_cli, tmp_path):
    lost = [f"K:\\lost\\{n}x.mp3" for n in range(7)]
    by_name = "#EXTINF:4,Queen - Song 1", "K:\\lost\\renamed.mp3"
    playlist = m3u(tmp_path / "list.m3u", "#EXTINF:4,B - Gone", *lost, files[0], *by_name)
    assert "import the music folder" in library.import_(playlist).notes[0]
    assert library.import_(music).notes == [
        "7 paths matched no audio file; `segue files unmatched` lists them all:",
        *(f"  {path}" for path in lost[:5]),
        "  and 2 more",
    ]
    rows = segue_cli("files", "unmatched", "--format", "csv").out.splitlines()
    assert rows[:2] == ["path,artist,title,source", f"{lost[0]},B,Gone,{playlist}"]
    assert len(rows) == 8
