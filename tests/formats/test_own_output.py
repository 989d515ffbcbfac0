"""The playlists that Segue generates: where their paths lead, and who reads them."""

import json
import shutil

import polars as pl
import pytest

import segue
from benchmarks.personal_files import write_mp3
from segue.core.errors import InputError
from segue.formats.write import render

SUFFIXES = ["m3u8", "xspf", "jspf", "csv", "json"]
NAMES = [(f"Bänd {n}", f"Song #{n}, 100%") for n in range(4)]


@pytest.fixture
def music(tmp_path, segue_cli):
    folder = tmp_path / "My Music"
    for artist, title in NAMES:
        path = folder / artist / f"{title}.mp3"
        write_mp3(path, b"", artist=artist, title=title, album=artist, number=1)
    (folder / "Lists").mkdir()
    (folder / "mine.m3u").write_text("".join(f"{a}/{t}.mp3\n" for a, t in NAMES), "utf-8")
    assert segue_cli("import", folder).status == 0
    return folder


@pytest.fixture
def generate(segue_cli, music):
    def call(*options):
        status, out, err = segue_cli("generate", "-n", 3, "--model", "single-hop", *options)
        assert status == 0, err
        return out

    return call


def playlists(segue_cli):
    return len(json.loads(segue_cli("playlists", "list", "--format", "json").out))


def paths(text):
    return [line for line in text.splitlines() if not line.startswith("#")]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_generated_playlist_is_passed_over_until_it_is_converted(
    segue_cli, generate, music, suffix
):
    before = playlists(segue_cli)
    made, copy = music / f"made.{suffix}", music / f"copy.{suffix}"
    generate("-o", made)
    for source in (made, music):
        status, out, err = segue_cli("import", source)
        assert (status, playlists(segue_cli)) == (0, before)
        assert "skipped 3: a track that Segue itself chose" in out + err

    assert (len(segue.read(made)), len(segue.read(music))) == (1, 1)  # Itself; only mine.m3u.

    assert segue_cli("convert", made, "-o", copy).status == 0
    assert segue_cli("import", copy).status == 0
    assert playlists(segue_cli) == before + 1


def test_a_playlist_inside_the_music_folder_moves_with_it(generate, music, tmp_path):
    (tmp_path / "link").symlink_to(music / "Lists")
    for place in (music / "top.m3u", tmp_path / "link/below.m3u", tmp_path / "outside.m3u"):
        generate("-o", place)
    outside = paths((tmp_path / "outside.m3u").read_text("utf-8"))
    assert [path.startswith(str(music)) for path in outside] == [True] * 3

    phone = shutil.move(music, tmp_path / "phone")
    for playlist in (phone / "top.m3u", phone / "Lists/below.m3u"):
        found = [(playlist.parent / path).is_file() for path in paths(playlist.read_text("utf-8"))]
        assert found == [True] * 3


def test_a_prefix_takes_the_place_of_relative_paths(generate, music):
    options = ("--seed", 1, "--format", "m3u", "--prefix", f"{music}=/sdcard/Music")
    generate(*options, "-o", music / "phone.m3u")
    written = (music / "phone.m3u").read_text("utf-8")
    assert written == generate(*options)
    assert set(paths(written)) < {f"/sdcard/Music/{a}/{t}.mp3" for a, t in NAMES}


@pytest.mark.parametrize(
    ("path", "prefixes", "expected"),
    [
        ("/srv/music/A b/c.mp3", {"/srv/music/": ""}, "A b/c.mp3"),
        ("/srv/music/A b/c.mp3", {"/srv": "/x", "/srv/music": "/"}, "/A b/c.mp3"),
        ("/srv/music/A b/c.mp3", {"/srv/music": "M:\\"}, "M:\\A b\\c.mp3"),
        ("/srv/music/A b/c.mp3", {"/srv/music": "smb://nas/m"}, "smb://nas/m/A%20b/c.mp3"),
        ("D:\\Music\\A b\\c.mp3", {"D:\\Music": "/music"}, "/music/A b/c.mp3"),
    ],
)
def test_prefixes(path, prefixes, expected):
    rows = pl.DataFrame({"location": [path, "/other/d.mp3"]})
    assert paths(render(rows, "m3u", prefixes=prefixes)) == [expected, "/other/d.mp3"]


def test_a_prefix_that_fits_no_track_is_a_mistake(tmp_path):
    rows = pl.DataFrame({"location": ["/srv/music2/a.mp3"]})
    with pytest.raises(InputError, match=r"no track lies in /srv/music; .*music2/a\.mp3"):
        segue.write(rows, tmp_path / "a.m3u", prefixes={"/srv/music": "/music"})
    assert not (tmp_path / "a.m3u").exists()
