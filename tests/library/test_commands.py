import json
import os

import pytest

from benchmarks.personal_files import write_history, write_mp3, write_music


def rows(outcome):
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


def test_one_bad_file_does_not_stop_the_others(segue_cli, tmp_path):
    texts = {
        "good": "playlist,artist,title\np,A,1\np,B,\np,C,3\n",
        "empty": "",
        "odd": "a,b\n1,2\n",
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.csv").write_text(text)
    outcome = segue_cli("import", *(tmp_path / f"{name}.csv" for name in [*texts, "absent"]))
    assert outcome.status == 2
    assert "1 playlist, 2 plays" in outcome.out
    assert "good.csv: skipped 1: no title (first at line 3)" in outcome.out
    errors = [line for line in outcome.err.splitlines() if line.startswith("error: ")]
    assert [
        name in line for name, line in zip(["empty", "odd", "absent"], errors, strict=True)
    ] == [True] * 3

    listed = rows(segue_cli("playlists", "list", "--format", "json"))
    assert listed == [{"playlist": "p", "tracks": 2, "source": str(tmp_path / "good.csv")}]
    assert segue_cli("playlists", "remove", "p").out == "Removed 1 playlist.\n"
    assert rows(segue_cli("playlists", "list", "--sources", "--format", "json")) == []


def test_a_rescan_reads_only_changed_files(segue_cli, library, tmp_path):
    music = tmp_path / "music"
    same, changed, gone = (write_mp3(music / "A" / f"{n}.mp3", artist="A", title=n) for n in "abc")
    assert segue_cli("import", music).status == 0
    assert "Nothing new" in segue_cli("import", music).out

    # New tags behind the old size and time show whether the file was opened.
    before = same.stat()
    write_mp3(same, artist="A", title="x")
    os.utime(same, ns=(before.st_atime_ns, before.st_mtime_ns))
    write_mp3(changed, artist="A", title="longer")
    gone.unlink()
    assert segue_cli("import", music / "A").status == 0
    assert library.catalog().tracks["title"].sort().to_list() == ["a", "longer"]
    assert "2 listed tracks" in segue_cli("playlists", "remove", music).out


def test_a_folder_alone_gives_music_and_stats_give_coverage(segue_cli, tmp_path):
    write_music(tmp_path / "music", 120)
    segue_cli("import", tmp_path / "music")
    options = "--model", "hierarchical", "--format", "json"
    assert len(rows(segue_cli("generate", "--owned", "-n", 8, *options))) == 8

    (tmp_path / "mix.txt").write_text("Artist 0 - Song 1\nArtist 0 - Song 2\nStranger - Song 3\n")
    segue_cli("import", tmp_path / "mix.txt")
    [figures] = rows(segue_cli("stats", "--format", "json"))
    counts = "playlists", "tracks", "owned_tracks", "albums_as_weak_playlists"
    assert [figures[name] for name in counts] == [1, 121, 120, 12]
    assert figures["share_of_owned_tracks_in_playlists"] == pytest.approx(2 / 120)
    assert figures["share_of_owned_tracks_by_an_artist_in_playlists"] == pytest.approx(1 / 4)
    assert figures["track_graph_largest_weak_component"] == pytest.approx(11 / 121)


def test_stats_draws_plots(segue_cli, library, playlist, tmp_path):
    pytest.importorskip("matplotlib")
    library.add([playlist("/a", "A - 1", "B - 2", "C - 3")])
    assert segue_cli("stats", "--plot", tmp_path / "plots").status == 0
    assert len(list(tmp_path.glob("plots/*.png"))) == 2


def test_curation_limits_are_options(segue_cli, tmp_path):
    (tmp_path / "p.csv").write_text("playlist,artist,title\np,A,1\np,B,2\nq,A,1\n")
    assert "kept 0 of 2" in segue_cli("import", tmp_path / "p.csv", "--curated").out
    outcome = segue_cli("import", tmp_path / "p.csv", "--min-minutes", 0, "--min-artists", 2)
    assert "kept 1 of 2" in outcome.out


def test_many_files_are_summed_up(segue_cli, tmp_path):
    for number in range(12):
        (tmp_path / f"{number}.csv").write_text(f"artist,title\nA,{number}\nB,\n")
    lines = segue_cli("import", *tmp_path.glob("*.csv")).out.splitlines()
    assert lines[0] == "12 files (table): 12 playlists, 12 plays"
    assert "2 more files: skipped 2: no title" in lines


def test_a_history_goes_to_its_listener(segue_cli, tmp_path):
    write_history(tmp_path / "export", 50)
    assert segue_cli("import", tmp_path / "export").status == 2
    command = "import", tmp_path / "export", "--listener", "ann", "--format", "json"
    assert [rows(segue_cli(*command))[0]["events"] for _ in range(2)] == [50, 0]


def test_every_real_export_imports_once(segue_cli, library, shared):
    command = "import", *sorted(shared.glob("formats/*/")), "--listener", "me", "--timezone", "UTC"
    segue_cli(*command)
    assert len(library.corpus()) > 40
    assert library.listeners.events("me").height > 5_000
    assert "Nothing new" in segue_cli(*command).out


def test_the_order_of_a_catalog_is_not_learned(segue_cli, library, played, tmp_path):
    (tmp_path / "tracks.csv").write_text("track_id,artist,title\n1,A,x\n2,B,y\n3,C,z\n")
    (tmp_path / "log.csv").write_text("playlist,track_id\nmonday,2\nmonday,1\nmonday,9\n")
    outcome = segue_cli("import", "--catalog", tmp_path / "tracks.csv", tmp_path / "log.csv")
    assert "3 tracks" in outcome.out
    assert played(library) == [["B - y", "A - x", "9"], ["C - z"]]
    assert library.catalog().tracks["owned"].to_list() == [True, True, True, False]


def test_owned_says_that_no_music_folder_is_imported(segue_cli, library, playlist):
    library.add([playlist("/a", "A - 1", "B - 2")])
    result = segue_cli("generate", "--owned", "--model", "hierarchical")
    assert result.status == 2 and "import a music folder" in result.err
