"""What must not reach other listeners."""

import polars as pl
import pytest

from segue.importing.addresses import without_secrets


def test_a_history_is_no_longer_shared_once_it_is_a_listeners(library, tmp_path):
    (tmp_path / "mix.m3u").write_text("#EXTM3U\n#EXTINF:1,A - Public\na.mp3\n")
    history = tmp_path / "plays.csv"
    history.write_text(
        "artist,title,time\nB,Secret,2024-05-01T10:00:00Z\nC,Hidden,2024-05-01T10:04:00Z\n"
    )
    library.import_([tmp_path / "mix.m3u", history])
    assert len(library.catalog()) == 3
    summary = library.import_(history, listener="ann")
    assert (summary.events, "no longer shared" in summary.notes[0]) == (2, True)
    assert library.playlists()["playlist"].to_list() == ["mix"]
    assert library.catalog().tracks["title"].to_list() == ["Public"]


@pytest.mark.parametrize(
    ("address", "bare"),
    [
        ("http://ann:SECRET@nas.test:81/a.mp3", "http://nas.test:81/a.mp3"),
        ("smb://ann:SE@CR#ET@nas.test/a.mp3", "smb://nas.test/a.mp3"),
        ("ftp://ann:SE/CRET@nas.test/a.mp3", "ftp://nas.test/a.mp3"),
        ("http://nas.test/rest/stream?u=ann&p=1234&t=a1&id=7", "http://nas.test/rest/stream?id=7"),
        ("https://nas.test/a.mp3?X-Plex-Token=SECRET", "https://nas.test/a.mp3"),
        ("https://nas.test/a.mp3?SECRET#SECRET", "https://nas.test/a.mp3"),
        ("https://nas.test/get?n=17&unheard_of=SECRET", "https://nas.test/get?n=17"),
        ("https://nas.test/get?file=http%3A%2F%2Fa%3ASECRET%40b", "https://nas.test/get"),
        ("http://nas.test/get?f=a.mp3&raw=true&pw=12", "http://nas.test/get?f=a.mp3&raw=true"),
        ("http://nas.test/a.mp3;jsessionid=SECRET", "http://nas.test/a.mp3"),
        ("http://nas.test/play/ssid/SECRET/oid/5", "http://nas.test/play/oid/5"),
        ("http://nas.test:81/me@home/a.mp3", "http://nas.test:81/me@home/a.mp3"),
        ("/music/Who? Me#1 @ home.mp3", "/music/Who? Me#1 @ home.mp3"),
    ],
)
def test_an_address_keeps_only_what_names_the_track(address, bare):
    assert without_secrets(pl.Series([address, None])).to_list() == [bare, None]


def test_no_table_holds_a_password(library, tmp_path):
    (tmp_path / "mix.m3u").write_text(
        "#EXTM3U\n#EXTINF:200,A - One\nhttp://ann:SECRET@nas.test/1.mp3\n"
        "#EXTINF:200,\nhttp://nas.test/2.mp3?key=SECRET\n"
    )
    summary = library.import_(tmp_path / "mix.m3u")
    snapshot = library.snapshot()
    assert snapshot["tracks"]["location"][0] == "http://nas.test/1.mp3"
    assert "SECRET" not in str([summary.lines(), *(snapshot[t].rows() for t in snapshot.files)])
