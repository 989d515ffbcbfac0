"""The playlist files that Segue writes, loaded by a real MPD."""

import json
import shutil


def test_mpd_loads_every_track_of_each_format_that_it_reads(mpd, music, segue_cli, tmp_path):
    (mpd.music / "Lists").mkdir()
    (mpd.music / "all.m3u").write_text("\n".join(music[1]), "utf-8")
    assert segue_cli("import", mpd.music).status == 0
    generate = ("generate", "-n", 10, "--seed", 1, "--model", "single-hop")
    rows = json.loads(segue_cli(*generate, "--format", "json").out)
    expected = [row["location"].removeprefix(f"{mpd.music}/") for row in rows]

    names = []
    for suffix in ("m3u", "m3u8", "xspf"):
        names += [f"top.{suffix}", f"Lists/relative.{suffix}", f"Lists/absolute.{suffix}"]
        segue_cli(*generate, "-o", mpd.music / f"top.{suffix}")
        segue_cli(*generate, "-o", mpd.music / f"Lists/relative.{suffix}")
        segue_cli(*generate, "-o", tmp_path / f"absolute.{suffix}")
        shutil.copy(tmp_path / f"absolute.{suffix}", mpd.music / "Lists")
    segue_cli(*generate, "-o", mpd.playlists / "stored.m3u")
    segue_cli(*generate, "-o", mpd.playlists / "mapped.m3u", "--prefix", f"{mpd.music}=")

    loaded = {}
    for name in [*names, "stored", "mapped"]:
        mpd.user.clear()
        mpd.user.load(name)
        loaded[name] = [song["file"] for song in mpd.user.playlistinfo()]
    assert len(expected) == 10
    assert loaded == dict.fromkeys(loaded, expected)
