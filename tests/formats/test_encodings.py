import pytest

from segue.formats.options import ReadOptions
from segue.formats.read import read_upload

NAMES = {
    "cp1252": [("Zoé Lefèvre", "L'été à la fenêtre"), ("Jürgen Weiß", "Schöne Grüße")],
    "mac-roman": [("Zoé Lefèvre", "L'été à la fenêtre"), ("Jürgen Weiß", "Schöne Grüße")],
    "cp1250": [("Łucja Wróbel", "Żółta łódź"), ("Paweł Dąb", "Świeży śnieg")],
    "cp1251": [("Северный ветер", "Последний поезд"), ("Марина Соколова", "Тихая вода")],
    "gbk": [("北方的河", "我们的夏天"), ("李明月", "回家的路上")],
    "shift_jis": [("青空バンド", "夏の終わりに"), ("山田はるか", "さよならの歌")],
    "cp949": [("푸른 하늘", "여름의 노래"), ("김하나", "집으로 가는 길")],
}


def table(rows):
    return "artist,title\n" + "".join(f"{artist},{title}\n" for artist, title in rows)


@pytest.mark.parametrize("encoding", NAMES)
def test_a_code_page_is_recognised_and_named_with_a_name_as_read(read, encoding):
    reading = read(table(NAMES[encoding]).encode(encoding))
    assert reading.plays.select("artist", "title").rows() == NAMES[encoding]
    (note,) = reading.notes
    assert note.startswith("read as ")
    assert f"line 2 has {NAMES[encoding][0][0]!r}" in note


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_unicode_needs_no_note(read, encoding):
    reading = read(table(NAMES["cp1250"]).encode(encoding))
    assert reading.plays.select("artist", "title").rows() == NAMES["cp1250"]
    assert reading.notes == []


def test_a_few_bad_bytes_are_found_by_line_and_garble_nothing_else(read):
    data = table(NAMES["cp1252"] * 50).encode() + b"Ren\xe9,Caf\xe9\n"
    (failure,) = read_upload("log.csv", data, ReadOptions())
    assert "line 102 is not valid UTF-8" in failure.message
    assert (failure.question.option, failure.question.choices[0].value) == ("encoding", "utf-8")

    reading = read(data, encoding="utf-8")
    assert reading.plays["artist"].to_list()[-2:] == ["Jürgen Weiß", "Ren\ufffd"]
    assert "line 102" in reading.notes[0]


def test_a_wrong_encoding_is_refused_with_the_line(refusal):
    data = table(NAMES["cp1251"]).encode("cp1251")
    assert "line 2 is not valid utf-8" in refusal(data, encoding="utf-8")
