import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

import segue
from segue.radio.personal.bans import bans_of
from segue.radio.personal.signals import complete
from tests.audio_files import flac


class Home:
    """A music folder, its library, and the listener ann."""

    def __init__(self, folder):
        self.folder, self.library = folder, segue.Library()
        self.library.listeners.ensure("ann")

    def scan(self, **files):
        """Each file is "artist / title / album / genre", and maybe more genres."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        for name, text in files.items():
            names = ("ARTIST", "TITLE", "ALBUM", "GENRE", "GENRE")
            tags = map("=".join, zip(names, text.split(" / "), strict=False))
            (self.folder / f"{name}.flac").write_bytes(flac(*tags))
        self.library.import_(self.folder)

    def ban(self, **names):
        return self.library.bans.add("ann", **names)

    def id_of(self, file):
        tracks = self.library.catalog().tracks
        return tracks.filter(location=str(self.folder / f"{file}.flac"))["track_id"].item()

    def banned(self, listener="ann"):
        """The names of the files, run together."""
        catalog = self.library.catalog()
        mask = bans_of(catalog, complete(self.library.listeners.events(listener))).mask
        paths = [] if mask is None else catalog.tracks["location"].filter(mask).drop_nulls()
        return "".join(sorted(Path(path).stem for path in paths))


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "music")


HITS = {
    "a": "Queen / Flash / Greatest Hits",
    "b": "Queen / Innuendo / Greatest Hits (2011 Remaster)",
    "c": "ABBA / Waterloo / Greatest Hits",
    "d": "Queen / Jealousy / Jazz",
}


def test_an_album_is_one_artists(home):
    home.scan(**HITS)
    with pytest.raises(segue.InputError, match="'ABBA - Greatest Hits'"):
        home.ban(album="Greatest Hits")
    assert home.ban(album="queen - greatest hits").height == 1 and home.banned() == "ab"
    home.ban(album="ABBA - Greatest Hits")
    home.library.bans.lift("ann", album="Queen - Greatest Hits")
    assert home.banned() == "c"


def test_an_album_that_was_alone_in_its_name_stays_so(home):
    home.scan(a=HITS["a"])
    assert home.ban(album="Greatest Hits").rows() == [("album", "Queen - Greatest Hits")]
    home.scan(**HITS)
    assert home.banned() == "ab"


def test_the_album_or_genre_of_a_track_that_is_playing(home):
    home.scan(**HITS, e="Ella / Carol / Songs / Jazz / Swing", f="Bo / Reel / Reels / Swing")
    for subject, file in (("album", "a"), ("genre", "e")):
        home.library.stations.report("ann", segue.Event("banned", subject, home.id_of(file)))
    assert home.banned() == "abe"
    with pytest.raises(segue.InputError, match="several artists"):
        home.library.stations.report("ann", segue.Event("banned", "album", album="Greatest Hits"))


def test_a_compilation_is_banned_whole(home):
    home.scan(a="Ada / One / Summer", b="Bo / Two / Summer", c="Cy / Three / Summer", d=HITS["d"])
    home.ban(album="Summer")
    assert home.banned() == "abc"


def test_one_intro_is_not_all_of_an_artists(home):
    home.scan(a="Nas / Intro / First", b="Nas / Intro / Second", c="Bo / Intro / Third")
    home.library.stations.report("ann", segue.Event("banned", track_id=home.id_of("a")))
    assert home.banned() == "a"
    home.ban(track="Nas - Intro")
    assert home.banned() == "ab"


def test_a_near_name_is_pointed_out_and_not_banned(home, segue_cli):
    home.scan(a="Blue / All Rise / Guilty / Soul")
    names = (
        "--artist",
        "Blur",
        "--genre",
        "Soil",
        "--album",
        "Guilt",
        "--track",
        "Blur - All Rise",
    )
    assert "nearest: 'Blue'" in segue_cli("listener", "ban", "ann", *names).err
    assert home.banned() == ""
    home.scan(a="Blue / All Rise", b="Blur / Song 2")
    assert home.banned() == "b"


def test_a_second_genre_is_banned(home):
    home.scan(a="Ella / A / X / Jazz / Christmas", b="Ella / B / X / Jazz;Christmas", c=HITS["d"])
    home.ban(genre="christmas")
    assert home.banned() == "ab"


@pytest.mark.parametrize(
    ("artist", "credit", "covered"),
    [
        ("Tom Petty", "Tom Petty and the Heartbreakers", True),
        ("Prince", "Prince & The Revolution", True),
        ("Miles Davis", "The Miles Davis Quintet", True),
        ("Dua Lipa", "Calvin Harris, Dua Lipa", True),
        ("Blue", "Black and Blue", False),
        ("Echo", "Echo & the Bunnymen", False),
        ("Queen", "Queen Latifah", False),
        ("Nirvana", "Nirvana (UK)", False),
    ],
)
def test_an_artist_is_banned_with_their_band(home, artist, credit, covered):
    home.scan(a=f"{credit} / Song")
    home.ban(artist=artist)
    assert bool(home.banned()) == covered


SLAYER = {"a": "Slayer / Raining Blood / Reign", "b": "Slayer / War / Seasons", "q": HITS["d"]}


@pytest.mark.parametrize("name", ["Slayer (US)", "Dragonfire"])
@pytest.mark.parametrize("files", ["ab", "xy"])
def test_a_ban_follows_a_retagged_artist(home, tmp_path, name, files):
    home.scan(**SLAYER)
    (tmp_path / "old.csv").write_text("playlist,artist,title\n1,Slayer,Raining Blood\n")
    home.library.import_(tmp_path / "old.csv")
    home.ban(artist="Slayer")
    renamed = (SLAYER[file].replace("Slayer", name) for file in "ab")
    retagged = dict(zip(files, renamed, strict=True)) | {"q": SLAYER["q"]}
    home.scan(**retagged)
    home.scan(**retagged, z=f"{name} / Bought Later")
    assert home.banned() == files + "z"
    home.library.bans.lift("ann", artist="Slayer")
    assert home.banned() == ""


@pytest.mark.parametrize(("mended", "banned"), [("a", "b"), ("ab", "ab")])
def test_a_mended_tag_does_not_ban_its_true_artist(home, mended, banned):
    home.scan(**SLAYER)
    home.ban(artist="Slayer")
    home.scan(**SLAYER | {file: SLAYER[file].replace("Slayer", "Queen") for file in mended})
    assert home.banned() == banned


@pytest.mark.parametrize("ban", [{"album": "Reign"}, {"track": "Slayer - Raining Blood"}])
def test_a_ban_follows_a_retagged_album_or_track(home, ban):
    home.scan(**SLAYER)
    home.ban(**ban)
    home.scan(**SLAYER | {"a": "Slayer (US) / Raining Blood! 2 / Reign in Blood"})
    assert home.banned() == "a"


def test_an_export_brings_back_every_ban(home, tmp_path):
    home.scan(**HITS, e="Ella / Carol / Songs / Jazz / Christmas", f="Bo / Reel", g="Cy / Jig")
    home.ban(album="Queen - Greatest Hits", genre=["Christmas", "Polka"], artist="Bo", track="Jig")
    (tmp_path / "ann.json").write_text(json.dumps(home.library.listeners.export("ann")))
    home.library.import_(tmp_path / "ann.json", listener="twin")
    assert home.banned("twin") == home.banned() == "abefg"
    assert sorted(home.library.bans.of("twin").rows()) == sorted(home.library.bans.of("ann").rows())


def test_bans_of_format_1_cover_what_they_covered(tmp_path, library_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "library/stored-v1.zip") as archive:
        archive.extractall(tmp_path / "old")
    database = next((tmp_path / "old").rglob("library.sqlite"))
    with closing(sqlite3.connect(database)) as db, db:
        db.executemany(
            "INSERT INTO events (listener, id, kind, subject, artist, album, genre) "
            "VALUES ('ann', ?1, 'banned', ?1, ?2, ?3, ?4)",
            [("album", "Queen", "Greatest Hits", None), ("genre", None, None, "Jazz; Swing")],
        )
    shutil.copytree(database.parent, library_path)
    home = Home(tmp_path / "music")
    home.scan(**HITS, e="Ella / Carol / Songs / Jazz / Swing", f="Bo / Reel / Reels / Jazz")
    assert home.banned() == "abce"
