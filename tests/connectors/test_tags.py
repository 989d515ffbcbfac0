"""Each server's tags come out as those of a file do."""

from segue.catalog.aside import set_aside
from tests.audio_files import flac
from tests.connectors.standins.jellyfin import Jellyfin
from tests.connectors.standins.navidrome import song


def track(library, title, expected):
    return library.catalog().tracks.filter(title=title).select(list(expected)).row(0, named=True)


def speech(library):
    catalog = library.catalog()
    return catalog.tracks["title"].filter(set_aside(catalog)["speech"]).to_list()


def test_subsonic(navidrome, sync, library):
    tags = {
        "mediaType": "song",
        "albumId": "al-1",
        "genre": "Jazz",
        "genres": [{"name": "Jazz"}, {"name": "Christmas"}],
        "year": 2011,
        "bpm": 120,
        "moods": ["Calm", "Warm"],
        "userRating": 4,
        "explicitStatus": "explicit",
        "contributors": [
            {"role": "composer", "artist": {"name": "Bach"}},
            {"role": "producer", "artist": {"name": "Eno"}},
        ],
        "works": [{"name": "Suite"}],
    }
    album = {
        "id": "al-1",
        "isCompilation": True,
        "recordLabels": [{"name": "Decca"}],
        "originalReleaseDate": {"year": 1979},
    }
    navidrome.on_getalbumlist2 = lambda request: {"albumList2": {"album": [album]}}
    navidrome.songs += [song("1", "Ada", "Carol", **tags), song("2", "Podcasts", "Talk", bpm=0)]
    sync("subsonic", "--listener", "ada")
    expected = {"genre": "Jazz; Christmas", "year": "1979", "bpm": "120", "mood": "Calm; Warm"}
    expected |= {"rating": "4", "explicit": "yes", "composer": "Bach", "work": "Suite"}
    expected |= {"label": "Decca", "compilation": "yes"}
    assert track(library, "Carol", expected) == expected
    assert library.catalog().tracks["bpm"].count() == 1 and speech(library) == ["Talk"]


def test_jellyfin(sync, library, monkeypatch):
    monkeypatch.setenv("SEGUE_JELLYFIN_API_KEY", "key")
    with Jellyfin([song("1", "Ada", "Carol"), song("2", "Bo", "Talk")]) as server:
        server.items[0] |= {
            "GenreItems": [{"Name": "Jazz"}, {"Name": "Christmas"}],
            "People": [{"Name": "Bach", "Type": "Composer"}, {"Name": "Ada", "Type": "Artist"}],
            "Studios": [{"Name": "Decca"}],
        }
        server.items[1]["Genres"] = ["Audiobook"]
        sync("jellyfin", "--url", server.address)
    expected = {"genre": "Jazz; Christmas", "composer": "Bach", "label": "Decca"}
    assert track(library, "Carol", expected) == expected and speech(library) == ["Talk"]


def test_mpd(mpd, sync, library):
    path = mpd.music / "Audiobooks" / "1.flac"
    path.parent.mkdir()
    tags = ("GENRE=Jazz", "GENRE=Christmas", "DATE=2011", "ORIGINALDATE=1979", "COMPOSER=Bach")
    path.write_bytes(flac("TITLE=Carol", "WORK=Suite", *tags))
    mpd.rescan()
    mpd.user.sticker_set("song", "Audiobooks/1.flac", "rating", "7")
    sync("mpd")
    expected = {"genre": "Jazz; Christmas", "year": "1979", "composer": "Bach", "work": "Suite"}
    assert track(library, "Carol", expected | {"rating": "3.5"}) == expected | {"rating": "3.5"}
    assert speech(library) == ["Carol"]
