"""What a file says is one person's own stays so."""

import json

import pytest

import segue

TRACK = {"title": "Naima", "creator": "John Coltrane", "artist": {"name": "John Coltrane"}}


def jspf(about):
    extension = {"https://musicbrainz.org/doc/jspf#playlist": about}
    return {"playlist": {"title": "Late", "extension": extension, "track": [TRACK]}}


def deezer(about):
    return {"title": "Late", **about, "tracks": {"data": [TRACK]}}


@pytest.mark.parametrize("document", [jspf, deezer])
def test_a_playlist_is_private_only_where_its_source_says_so(document, read):
    assert read(document({"public": False})).plays["playlist_private"].to_list() == ["yes"]
    assert "playlist_private" not in read(document({"public": True})).plays
    assert "playlist_private" not in read(document({})).plays


def test_a_listeners_export_brings_back_every_ban(tmp_path):
    songs = tmp_path / "songs.csv"
    songs.write_text(
        "artist,title,album,genre\nQueen,Jealousy,Jazz,Rock\nBlur,Tender,13,Pop\nLow,Lullaby,Hope,Slow\n"
    )
    old, new = segue.Library(tmp_path / "old"), segue.Library(tmp_path / "new")
    for library in (old, new):
        library.import_([songs])
        library.listeners.add("ann")
    old.bans.add("ann", genre=["Rock", "Pop"], artist="Low", album="13", track="Queen - Jealousy")
    (tmp_path / "ann.json").write_text(json.dumps(old.listeners.export("ann")))
    new.import_([tmp_path / "ann.json"], listener="ann")
    assert sorted(new.bans.of("ann").rows()) == sorted(old.bans.of("ann").rows())
    assert {"Rock", "Pop"} < set(new.bans.of("ann")["name"])
