import csv
import io
import json
import unicodedata

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from segue.core.errors import InputError
from segue.formats.options import ReadOptions
from segue.formats.read import read_upload
from segue.formats.write import format_of, render
from tests.formats.samples import HISTORIES, MBID, SONGS, TEXTS

FORMATS = ["m3u", "xspf", "jspf", "csv", "json"]
PIECES = [
    *"aZé東😀'\"=+-@#,;\t\n\r<>&\\% \u2028",
    " - ",
    "\n#EXTINF:1,x\n",
    "]]>",
    "[playlist]",
    "artist",
]
NAMES = (
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=6)
    .map(lambda pieces: unicodedata.normalize("NFC", "".join(pieces).strip()))
    .filter(bool)
)


def read_back(frame, format):
    (reading,) = read_upload("mix", render(frame, format, "Mix").encode(), ReadOptions())
    return reading.plays


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=25)
@given(rows=st.lists(st.tuples(st.none() | NAMES, NAMES), min_size=1, max_size=12))
@example(rows=[("artist", "title"), ("=1+1", "a\n#EXTM3U\n[playlist]\n'=b")])
def test_names_read_back_the_same(format, rows):
    frame = pl.DataFrame([*rows, ("a", "b")], {"artist": str, "title": str}, orient="row")
    assert (
        read_back(frame.with_row_index("position"), format).select("artist", "title").equals(frame)
    )


@pytest.mark.parametrize("format", FORMATS)
def test_details_read_back_the_same(format):
    places = [
        "/music/50% #1/Bjo\u0308rk.flac",
        "C:/My Music/a.mp3",
        "up/a b.mp3",
        "https://example.org/a?b=1",
        None,
    ]
    frame = pl.DataFrame({"location": places}).with_columns(
        artist=pl.lit("A"), title=pl.lit("T"), album=pl.lit("LP"), duration=pl.lit(200.0)
    )
    if format != "m3u":
        frame = frame.with_columns(
            track_id=pl.lit("a/b; c"), mbid=pl.lit(MBID), isrc=pl.lit("USSM10805339")
        )
    assert read_back(frame, format).select(frame.columns).equals(frame)


def test_a_spreadsheet_finds_no_formula():
    frame = pl.DataFrame({"=x": ["=1+1", "+a", "-b", "@c", "'=d", "e"], "score": [-1.5] * 6})
    rows = list(csv.reader(io.StringIO(render(frame, "csv"))))
    assert [row[0] for row in rows] == ["'=x", "'=1+1", "'+a", "'-b", "'@c", "''=d", "e"]
    assert rows[1][1] == "-1.5"


def test_a_name_adds_no_line_to_m3u():
    frame = pl.DataFrame({"artist": ["a\n/etc/x"], "title": ["b\r\x1b"], "location": ["/c\nd.mp3"]})
    lines = render(frame, "m3u", "e\nf").splitlines()
    assert [line for line in lines if line[0] != "#"] == ["file:///c%0Ad.mp3"]


def test_the_suffix_names_the_format():
    assert [format_of(name) for name in ("a.M3U8", "a.m3u", "a.b.xspf")] == ["m3u", "m3u", "xspf"]
    with pytest.raises(InputError, match=r"\.m3u8"):
        format_of("a.doc")


def test_convert_keeps_a_history_as_written_and_it_imports_the_same(segue_cli, tmp_path, read):
    first, second = HISTORIES["Spotify extended history"]
    plays = [second | {"ms_played": 1_000}, first, first | {"incognito_mode": True}]
    (source := tmp_path / "history").write_text(json.dumps(plays))
    rows = json.loads(segue_cli("convert", source, "--format", "json").out)
    assert [(row["title"], row["kind"], row["time"], row["private"]) for row in rows] == [
        ("Song 2", "skipped", "2020-09-13T12:32:00Z", None),
        ("Jóga", "played", "2020-09-13T12:31:00Z", None),
        ("Jóga", "played", "2020-09-13T12:31:00Z", True),
    ]
    assert read(segue_cli("convert", source).out).events.equals(read(plays).events)


def test_convert_takes_one_playlist_of_a_library(segue_cli, tmp_path, read):
    (source := tmp_path / "library.xml").write_text(TEXTS["Rekordbox XML"], "utf-8")
    target = tmp_path / "mix.m3u8"
    assert segue_cli("convert", source, "--playlist", "Sets/Mix", "-o", target).status == 0
    plays = read(target.read_bytes()).plays
    assert plays.select("playlist", "artist", "title").rows() == [("Sets/Mix", *s) for s in SONGS]
    status, _, err = segue_cli("convert", source, "--playlist", "Mix")
    assert status == 2 and "'Sets/Mix'" in err


def test_convert_shows_a_bad_file_in_its_status(segue_cli, tmp_path):
    (tmp_path / "good.m3u").write_text(TEXTS["M3U"], "utf-8")
    (tmp_path / "bad.xspf").write_text("<playlist>")
    status, out, err = segue_cli("convert", tmp_path, "--format", "json")
    assert (status, len(json.loads(out))) == (2, 2)
    assert "bad.xspf: the XML is damaged" in err
