"""The limit on the rows of one source."""

import io
import json
import zipfile

import polars as pl
import pytest

from segue.formats.options import MOST_UPLOADED_ROWS, ReadOptions
from segue.formats.read import read_sources
from segue.formats.readers import m3u


def zipped(*texts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, text in enumerate(texts):
            archive.writestr(f"{number}.m3u", text)
    return packed.getvalue()


def parquet(rows):
    packed = io.BytesIO()
    pl.DataFrame({"artist": ["A"] * rows, "title": "B"}).write_parquet(packed)
    return packed.getvalue()


FILES = {
    "m3u": lambda n: "#EXTM3U\r\n" + "#EXTINF:9,A - B\r\n#EXTALB:C\r\nb.mp3\r\n\r\n" * n,
    "lines": lambda n: "A - B\r" * n,
    "csv": lambda n: "artist,title\n" + "A,B\n" * n,
    "json": lambda n: json.dumps([{"artist": "A", "title": "B"}] * n),
    "jsonl": lambda n: '{"artist": "A", "title": "B"}\n' * n,
    "jspf": lambda n: json.dumps({"playlist": {"track": [{"title": "B"}] * n}}),
    "xspf": lambda n: (
        f"<playlist><trackList>{'<track><title>B</title></track>' * n}</trackList></playlist>"
    ),
    "parquet": parquet,
}


@pytest.mark.parametrize("file", FILES.values(), ids=FILES)
def test_a_file_may_hold_just_as_many_rows_as_the_limit(file, read, refusal):
    assert read(file(50), most_rows=50).plays.height == 50
    assert "over 50 rows" in refusal(file(51), most_rows=50)


def test_an_upload_is_counted_and_refused_as_a_whole(refusal):
    assert "over 50 rows" in refusal(zipped(*["a.mp3\n" * 20] * 3), most_rows=50)


def test_a_folder_is_counted_as_a_whole(tmp_path):
    for name in "abcd":
        (tmp_path / f"{name}.m3u").write_text("a.mp3\n" * 20)
    *taken, failure = read_sources(tmp_path, ReadOptions(most_rows=50))
    assert len(taken) == 2
    assert failure.source == str(tmp_path)
    assert "over 50 rows" in failure.message


@pytest.mark.parametrize("line", ["a.mp3\n", "#EXTINF:1,a\n", "\n" * 7, "#a\n" * 7])
def test_repeated_lines_are_refused_before_they_are_parsed(line, refusal, monkeypatch):
    monkeypatch.delattr(m3u, "read_m3u")
    upload = zipped("#EXTM3U\n" + line * (MOST_UPLOADED_ROWS + 9))
    assert f"over {MOST_UPLOADED_ROWS:,} rows" in refusal(upload)
