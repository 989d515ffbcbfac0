"""The files of players, DJ programs and scrobble servers, and those that Segue cannot read."""

import pytest

from segue.formats.options import ReadOptions
from segue.formats.read import read_sources
from segue.formats.reading import Failure
from tests.formats.samples import HISTORIES, PATHS_ONLY, SONGS, TEXTS

ALBUM_CUE = """REM GENRE Krautrock
REM DATE 1972
PERFORMER "Can"
TITLE "Ege Bamyasi"
FILE "1.wav" WAVE
  TRACK 01 AUDIO
    TITLE "Pinch "12" mix""
    INDEX 01 00:00:00
  TRACK 02 AUDIO
    TITLE Spoon
    INDEX 00 09:28:00
FILE "2 b.wav" WAVE
    INDEX 01 00:00:00
  TRACK 03 MODE1/2352
"""


def reasons(reading):
    return {skip.reason: skip.rows for skip in reading.skipped}


@pytest.mark.parametrize("format", PATHS_ONLY)
def test_playlists_of_paths(read, format):
    reading = read(TEXTS[format])
    assert reading.format == format
    expected = [("Mix", f"/music/{artist}/{title}.mp3") for artist, title in SONGS]
    assert reading.plays.select("playlist", "location").rows() == expected


def test_an_albums_cue_sheet_hands_its_details_down(read):
    reading = read(ALBUM_CUE)
    assert reading.plays.select("artist", "title", "album", "year", "location").rows() == [
        ("Can", 'Pinch "12" mix"', "Ege Bamyasi", 1972, "1.wav"),
        ("Can", "Spoon", "Ege Bamyasi", 1972, "2 b.wav"),
    ]
    assert reasons(reading) == {"a data track": 1}


def test_a_sets_dj_and_recording_belong_to_no_track(read):
    plays = read(TEXTS["CUE sheet"] + 'TRACK 03 AUDIO\nTITLE "Dubplate"\nINDEX 01 09:00:00').plays
    assert plays["artist"].to_list() == ["Björk", "Blur", None]
    assert "location" not in plays


def test_in_a_folder_only_the_cue_sheets_of_sets_are_playlists(tmp_path):
    (tmp_path / "album.cue").write_text(ALBUM_CUE, "utf-8")
    (tmp_path / "set.cue").write_text(TEXTS["CUE sheet"], "utf-8")
    taken, others = read_sources(tmp_path, ReadOptions())
    assert taken.plays.select("artist", "title").rows() == SONGS
    assert reasons(others) == {"an album's CUE sheet, such as 'album.cue'": 1}


def test_a_traktor_history_keeps_its_own_order_and_only_what_was_heard(read):
    first, second = (f'<PRIMARYKEY TYPE="TRACK" KEY="C:/:M/:{n}"/>' for n in (1, 2))
    cued = f'{first}<EXTENDEDDATA PLAYEDPUBLIC="0"/></ENTRY><ENTRY>'
    text = TEXTS["Traktor NML"].replace(second, "@").replace(first, second)
    reading = read(text.replace("@", cued + first))
    assert reading.plays.select("title", "location").rows() == [
        ("Song 2", "C:/M/2"),
        ("Jóga", "C:/M/1"),
    ]
    assert reasons(reading) == {"a track that was cued and not played": 1}


def test_a_traktor_collection_names_playlists_by_their_folders(read):
    folder = """<NODE TYPE="FOLDER" NAME="Sets"><SUBNODES><NODE TYPE="SMARTLIST" NAME="New"/>
        <NODE NAME="Late"><PLAYLIST><ENTRY><PRIMARYKEY KEY="C:/:M/:2"/></ENTRY></PLAYLIST></NODE>
        <NODE NAME="_LOOPS"><PLAYLIST/></NODE></SUBNODES></NODE></SUBNODES>"""
    reading = read(TEXTS["Traktor NML"].replace("</SUBNODES>", folder))
    assert reading.plays["playlist"].to_list() == ["Mix", "Mix", "Sets/Late"]
    assert (reading.tracks.height, list(reasons(reading).values())) == (2, [1, 1])


def test_rhythmbox_gives_only_the_lists_that_a_person_ordered(read):
    more = """<playlist name="Top" type="automatic"><conjunction/></playlist>
        <playlist name="Queue" type="queue"><location>file:///q.mp3</location></playlist>
        <playlist name="Mix" type="static"><location>file:///a.mp3</location></playlist></rhythmdb"""
    reading = read(TEXTS["Rhythmbox playlists"].replace("</rhythmdb", more))
    assert reading.plays["playlist"].to_list() == ["Mix", "Mix", "Mix (2)"]
    assert list(reasons(reading).values()) == [2]


def test_scrobble_servers_list_a_tracks_artists(read):
    scrobble = {"time": 1_600_000_000, "track": {"artists": ["Eno", "Byrne"], "title": "Regiment"}}
    listen = HISTORIES["Koito"]["listens"][0] | {
        "artists": [
            {"aliases": [{"alias": "Byrne"}]},
            {"aliases": [{"alias": "Eno"}], "is_primary": True},
        ]
    }
    for document in ({"list": [scrobble]}, {"listens": [listen]}):
        events = read(document).events
        assert events.select("artist", "artists").rows() == [("Eno, Byrne", "Eno; Byrne")]


STRANGERS = {
    "a picture": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
    "an audio file; import the folder": b"ID3\3\0" + bytes(range(256)),
    "a PDF document": b"%PDF-1.7\n",
    "an SQLite database": b"SQLite format 3\0" + bytes(99),
    "7-Zip archive; unpack it": b"7z\xbc\xaf\x27\x1c" + bytes(99),
    "a Serato file": b"vrsn\0\0\0\x38" + "1.0/Serato ScratchLive Crate".encode("utf-16-be"),
    "an ASX playlist; export it": '<ASX version="3"><ENTRY><REF href="a.wma"/></ENTRY></ASX>',
    "playlists are in playlists.xml": '<rhythmdb version="2.0"><entry/></rhythmdb>',
    "library in XML that Segue does not read": "<playlist><f>a.mp3</f><f>b.mp3</f></playlist>",
    "its root is 'Item'": "<Item><LocalTitle>A film</LocalTitle></Item>",
    "a list with no artists": "1. Spoon\n2. Sing, Swan, Song\n3. Soup",
    "text that is no playlist": "Dear all,\nthe tapes are, I think, lost\nsorry\nreally",
    "nobody put in order": "<smil><body><seq><smartPlaylist/></seq></body></smil>",
    "not music": TEXTS["Jellyfin playlist"].replace("Audio", "Video"),
}


@pytest.mark.parametrize("kind", STRANGERS)
def test_a_refusal_says_what_the_file_is_and_offers_no_useless_option(refusal, kind):
    message = refusal(STRANGERS[kind])
    assert kind in message and "--" not in message


def test_in_a_folder_an_unread_playlist_is_a_failure_and_other_files_are_named(tmp_path):
    files = {
        "a.m3u": TEXTS["M3U"],
        "b.xml": STRANGERS["library in XML that Segue does not read"],
        "cover.jpg": "x",
        "film.xml": STRANGERS["its root is 'Item'"],
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    _, failure, others = read_sources(tmp_path, ReadOptions())
    assert isinstance(failure, Failure) and "as M3U" in failure.message
    assert list(reasons(others)) == [
        "a picture, such as 'cover.jpg'",
        "XML in no format that Segue reads, such as 'film.xml'",
    ]
