"""Real exports, which cannot be shipped, against the values that come with them."""

import csv
import json

import numpy as np
import pytest

from segue.formats.convert import convert
from segue.formats.options import ReadOptions
from segue.formats.read import read_sources
from segue.formats.reading import Failure
from segue.formats.write import render
from segue.formats.xml_formats import EMPTY, UNORDERED
from segue.importing.read import read_corpus


def expectations(shared):
    with (shared / "formats" / "EXPECTED.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def test_every_export_converts_to_its_expected_values(shared, segue_cli):
    found, expected = {}, {}
    for row in expectations(shared):
        name = row["file"]
        status, out, err = segue_cli("convert", shared / "formats" / name, "--format", "json")
        if row["music_entries"] == "0":
            found[name], expected[name] = (out.strip() in ("", "[]"), bool(err)), (True, True)
            continue
        rows = json.loads(out) if status == 0 else [{"artist": err}]
        first = (rows[0].get(column) or "" for column in ("artist", "title", "time"))
        found[name] = (str(len(rows)), *first)
        time = row["first_timestamp_utc"]
        # Dates on which tracks were added are checked only where they are given, and real.
        if row["kind"] != "history" and time[:4] in ("", "0001"):
            time = found[name][3]
        expected[name] = (row["music_entries"], row["first_artist"], row["first_title"], time)
    assert found == expected


def test_every_playlist_is_imported_or_counted_as_left_out(shared):
    found, expected = {}, {}
    for row in expectations(shared):
        readings = list(read_sources(shared / "formats" / row["file"], ReadOptions(timezone="UTC")))
        if isinstance(readings[0], Failure):
            continue  # The test of refusals, below, names these.
        taken = sum(r.plays["playlist"].n_unique() for r in readings if r.plays.height)
        left = sum(s.rows for r in readings for s in r.skipped if s.reason in (EMPTY, UNORDERED))
        found[row["file"]], expected[row["file"]] = taken + left, int(row["playlists"])
    expected["spotify-playlists/Playlist1_2025_episodes.json"] -= 1  # One has only podcasts.
    assert len(found) > 60
    assert found == expected


@pytest.mark.parametrize("format", ["m3u", "xspf", "jspf", "csv", "json"])
def test_every_export_reads_back_the_same(shared, tmp_path, format):
    for row in expectations(shared):
        if row["music_entries"] != "0":
            rows = convert(shared / "formats" / row["file"], ReadOptions()).rows
            (tmp_path / "written").write_bytes(render(rows, format).encode())
            again = convert(tmp_path / "written", ReadOptions()).rows
            assert again["artist", "title"].equals(rows["artist", "title"]), row["file"]


def test_every_export_imports_or_says_why_not(shared):
    refused = {}
    for row in expectations(shared):
        path = shared / "formats" / row["file"]
        for reading in read_sources(path, ReadOptions(timezone="UTC")):
            if isinstance(reading, Failure) and row["music_entries"] != "0":
                refused[row["file"]] = reading.message
    reasons = {
        "pls/somafm_streams.pls": "radio stream",
        "pls/lowercase_gaps.pls": "radio stream",
        "xspf-testcase/pass_track-whitespace-nonNegativeInteger.xspf": "no title",
        "rekordbox-txt/v6_no_title_column.txt": "no title",
        "apple-play-activity/2024_no_artist_column.csv": "no artist",
    }
    assert refused.keys() == reasons.keys()
    assert all(reasons[name] in message for name, message in refused.items())


def test_real_corpora(shared):
    yes = read_corpus(shared / "corpora" / "yes_complete")
    assert (len(yes), len(yes.plays), len(yes.listed)) == (11_137 - 44, 1_887_938, 75_262)
    assert yes.tracks["artist"].null_count() == 1_812 + 1  # "-", and one blank
    assert yes.tracks["title"][0] == "Gucci Time (w/ Swizz Beatz)"
    assert np.array_equal(yes.playlist(0)[:3], [0, 1, 2])
    assert yes.tracks["genre"].n_unique() > 30

    wfmu = read_corpus(shared / "corpora" / "wfmu.csv.gz")
    assert (len(wfmu), len(wfmu.plays)) == (7_580, 226_305)
    assert wfmu.playlists["curator"].n_unique() == 150
    assert wfmu.playlists["date"].null_count() == 0
