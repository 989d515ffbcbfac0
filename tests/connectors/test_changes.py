"""A sync passes over what has not changed, and misses nothing that has."""

from benchmarks.personal_files import write_mp3
from segue.connectors import changes
from tests.connectors.servers import as_ada
from tests.connectors.standins.jellyfin import Jellyfin
from tests.connectors.standins.navidrome import song
from tests.waiting import until

ADA = ("subsonic", "--listener", "ada")


def titles(library):
    return set(library.catalog().tracks.filter(owned=True)["title"])


def playlist(library):
    corpus = library.corpus()
    number = corpus.playlists["playlist"].index_of("Mine")
    return corpus.tracks[corpus.playlist(number)]["title"].to_list()


def test_navidrome(navidrome, sync, library):
    navidrome.scan, navidrome.lists = 1, {}
    navidrome.songs = [song(id, "Ivy", id.upper()) for id in "abc"]
    mine = navidrome.lists[navidrome.add_playlist("Mine", "abc")]
    sync(*ADA)
    navidrome.recover()
    assert sync(*ADA) == {"tracks unchanged": 3, "playlists unchanged": 1}
    assert not navidrome.asked("getPlaylist.")

    mine["ids"].reverse()
    navidrome.starred = {"song": [navidrome.songs[0] | {"starred": "2026-01-01T00:00:00Z"}]}
    assert sync(*ADA) == {"tracks unchanged": 3, "playlists stored": 1, "new events": 1}
    assert playlist(library) == ["C", "B", "A"]
    assert "tracks unchanged" in sync(*ADA)
    assert not navidrome.asked("search3")

    navidrome.songs[1]["playCount"] = 2
    assert sync(*ADA)["new events"] == 2

    navidrome.scan, navidrome.scanning = 2, True
    sync(*ADA)
    navidrome.songs[0]["title"], navidrome.scanning = "Retagged", False
    del navidrome.songs[2]
    sync(*ADA)
    assert titles(library) == {"Retagged", "B"} and playlist(library) == ["B", "Retagged"]

    navidrome.hidden = {"ada": {"a"}}
    assert sync(*ADA)["tracks"] == 1


def test_what_makes_an_unchanged_server_be_read(navidrome, sync, library, segue_cli, monkeypatch):
    navidrome.scan, navidrome.songs, navidrome.page = 1, navidrome.songs[:6], 3
    navidrome.fail_after(1, "search3")
    assert segue_cli("sync", *ADA)[0]
    navidrome.recover()
    navidrome.scan, navidrome.songs[0]["title"] = 2, "Retagged on a page that is kept"
    sync(*ADA)
    sync(*ADA)
    assert "Retagged on a page that is kept" in titles(library)

    assert "tracks" in sync(*ADA, "--full")
    library.remove("subsonic")
    assert sync(*ADA)["tracks"] == len(titles(library)) == 6
    monkeypatch.setattr(changes, "LONGEST_TRUST", 0)
    assert "tracks" in sync(*ADA)


def test_supysonic_cannot_say_and_so_is_read(supysonic, sync, library):
    sync(*ADA)
    id = library.snapshot().external_ids("subsonic")["external_id"][0]
    as_ada(supysonic, "setRating", id=id, rating=4)
    assert sync(*ADA)["tracks"] == 40
    assert library.catalog().tracks["rating"].drop_nulls().to_list() == ["4"]


def test_jellyfin(sync, library, monkeypatch):
    monkeypatch.setenv("SEGUE_JELLYFIN_API_KEY", "key")
    with Jellyfin([song(id, "Ivy", id.upper()) for id in "abc"]) as server:
        sync("jellyfin", "--url", server.address)
        assert sync("jellyfin") == {"tracks unchanged": 3}
        server.items[0] |= {"Name": "Retagged", "DateLastSaved": server.clock}
        sync("jellyfin")
        assert sync("jellyfin") == {"tracks unchanged": 3}
        server.items.pop()
        sync("jellyfin")
    assert titles(library) == {"Retagged", "B"}


def test_mpd(mpd, music, sync, library):
    first, second, *_ = music[1]
    until(lambda: sync("mpd") == {"tracks unchanged": 40})

    for file in (first, second):
        mpd.user.playlistadd("Mine", file)
    assert sync("mpd")["playlists stored"] == 1
    mpd.user.playlistmove("Mine", 0, 1)
    sync("mpd")
    assert playlist(library) == [music[1][file][1] for file in (second, first)]

    mpd.user.sticker_set("song", first, "rating", "8")
    sync("mpd")
    assert library.catalog().tracks["rating"].drop_nulls().to_list() == ["4"]
    assert sync("mpd") == {"tracks unchanged": 40}

    audio = (mpd.music / first).read_bytes()
    write_mp3(mpd.music / first, audio[audio.index(b"\xff") :], artist="Ivy", title="Retagged")
    mpd.rescan()
    sync("mpd")
    assert "Retagged" in titles(library)
