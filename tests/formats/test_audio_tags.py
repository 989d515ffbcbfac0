import shutil
import subprocess

import pytest

import segue
from segue.formats.options import ReadOptions
from segue.formats.read import read_sources
from tests.audio_files import ape_tag, dsf, flac, id3, mp3


@pytest.fixture
def read(tmp_path):
    """The reading of a folder that gains one file."""

    def reading(name, content):
        path = tmp_path / "music" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        (found,) = read_sources(tmp_path / "music")
        return found

    return reading


@pytest.fixture
def encoded(require, tmp_path):
    """The bytes of two seconds of silence, as ffmpeg tags them."""

    def encode(suffix, **tags):
        require(shutil.which("ffmpeg"), "ffmpeg")
        path = tmp_path / f"encoded.{suffix}"
        options = [word for pair in tags.items() for word in ("-metadata", "=".join(pair))]
        source = ["-f", "lavfi", "-i", "anullsrc=r=8000:d=2"]
        subprocess.run(["ffmpeg", "-v", "error", *source, *options, path], check=True)
        return path.read_bytes()

    return encode


def told(reading, expected):
    return reading.tracks.select(list(expected)).row(0, named=True)


TOLD = {
    "genre": "Jazz; Christmas",
    "year": 1979,
    "bpm": "120",
    "key": "Am",
    "mood": "Calm; Warm",
    "rating": "4",
    "explicit": "yes",
    "composer": "Ada Vale; Bo Reed",
    "work": "Suite",
    "label": "Blue Hour",
    "compilation": "yes",
}
FILES = {
    "a.flac": flac(
        *("TITLE=T", "GENRE=Jazz", "GENRE=Christmas", "DATE=2011", "ORIGINALDATE=1979-11-30"),
        *("BPM=120.00", "KEY=Am", "MOOD=Calm", "MOOD=Warm", "RATING=80", "ITUNESADVISORY=1"),
        *("COMPOSER=Ada Vale", "COMPOSER=Bo Reed", "WORK=Suite", "LABEL=Blue Hour"),
        "COMPILATION=1",
    ),
    "a.mp3": mp3(
        *(("TIT2", "T"), ("TCON", "Jazz\0Christmas"), ("TDRC", "2011"), ("TDOR", "1979")),
        *(("TBPM", "120"), ("TKEY", "Am"), ("TMOO", "Calm\0Warm"), ("APIC", bytes(300))),
        *(("POPM", b"a@example.org\0\xc4"), ("TXXX", "ITUNESADVISORY\0" + "1"), ("TCMP", "1")),
        *(("TCOM", "Ada Vale\0Bo Reed"), ("TXXX", "WORK\0Suite"), ("TPUB", "Blue Hour")),
    ),
    "a.ape": b"MAC "
    + ape_tag(
        **{"Title": "T", "Genre": "Jazz\0Christmas", "Year": "2011", "ORIGINALYEAR": "1979"},
        **{"BPM": "120", "Key": "Am", "Mood": "Calm\0Warm", "FMPS_RATING": "0.8", "Work": "Suite"},
        **{"Explicit": "true", "Composer": "Ada Vale\0Bo Reed", "Label": "Blue Hour"},
        Compilation="1",
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_every_container_gives_the_same_tags(read, name):
    assert told(read(name, FILES[name]), TOLD) == TOLD


def test_itunes_atoms(read, encoded):
    tags = {"tmpo": "96", "compilation": "1", "media_type": "2", "composer": "Ada Vale"}
    expected = {"bpm": "96", "compilation": "yes", "media": "audiobook", "composer": "Ada Vale"}
    assert told(read("a.m4a", encoded("m4a", title="T", **tags)), expected) == expected


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("RATING=1", {"rating": "1"}),
        ("RATING=90", {"rating": "4.5"}),
        ("RATING:ada@example.org=1.0", {"rating": "5"}),
        ("RATING=0", {"rating": None}),
        ("RATING=PG", {"rating": None}),
        ("BPM=0", {"bpm": None}),
        ("BPM=127,5 BPM", {"bpm": "127.5"}),
        ("ITUNESADVISORY=2", {"explicit": "no"}),
        ("COMPILATION=0", {"compilation": None}),
        ("ALBUMARTIST=Various Artists", {"compilation": "yes"}),
        ("ORIGINALDATE=0000", {"year": 2011}),
        ("MEDIA=CD", {"media": None}),
        ("RELEASETYPE=audiobook", {"media": "audiobook"}),
    ],
)
def test_scales_and_placeholders(read, tag, expected):
    assert told(read("a.flac", flac("TITLE=T", "DATE=2011", tag)), expected) == expected


def test_a_folder_of_podcasts_marks_its_files(read):
    assert read("Podcasts/Show/1.flac", flac("TITLE=T")).tracks["media"].to_list() == ["podcast"]


@pytest.mark.parametrize(
    ("version", "listed"), [(4, "AC/DC\0Bo Reed"), (3, "AC/DC/Bo Reed"), (3, "AC/DC; Bo Reed")]
)
def test_picards_artists_take_apart_the_credit(read, version, listed):
    frames = ("TIT2", "T"), ("TPE1", "AC/DC & Bo Reed"), ("TXXX", f"ARTISTS\0{listed}")
    expected = {"artist": "AC/DC & Bo Reed", "artists": "AC/DC; Bo Reed"}
    assert told(read("a.mp3", mp3(*frames, version=version)), expected) == expected


def test_only_musicbrainz_identifies_a_recording(read):
    mbid = "b1a9c0e9-d987-4042-ae91-78d6a3267d69"
    other = ("UFID", b"http://example.org\0" + mbid[::-1].encode())
    ours = ("UFID", b"http://musicbrainz.org\0" + mbid.encode())
    assert read("a.mp3", mp3(("TIT2", "T"), other, ours)).tracks["mbid"].to_list() == [mbid]


def test_wavpack_and_dsf_have_tags_and_lengths(read, encoded):
    read("1.wv", encoded("wv", artist="Ada Vale", title="Harbour", track="3/9"))
    reading = read("2.dsf", dsf(id3(("TPE1", "Bo Reed"), ("TIT2", "Meadow"), ("TRCK", "4"))))
    assert reading.tracks.sort("location")[
        "artist", "title", "track_number", "duration"
    ].rows() == [
        ("Ada Vale", "Harbour", 3, 2),
        ("Bo Reed", "Meadow", 4, 0.01),
    ]
    assert not reading.notes


def test_without_ffprobe_tags_are_read_and_missing_lengths_are_counted(read, monkeypatch):
    monkeypatch.setenv("PATH", "")
    read("1.flac", flac("TITLE=Unmeasured", seconds=0))
    id3v1 = b"TAG" + bytes(125)
    reading = read("2.mpc", b"MPCK" + ape_tag(Artist="Ada Vale", Title="Harbour") + id3v1)
    assert ("Ada Vale", "Harbour") in reading.tracks["artist", "title"].rows()
    (note,) = reading.notes
    assert "duration of 2 audio files" in note and "install ffmpeg" in note


@pytest.mark.parametrize("name", ["a.ape", "a.mp3", "a.dsf"])
def test_a_file_that_is_cut_short_never_stops_a_scan(read, name, monkeypatch):
    monkeypatch.setenv("PATH", "")
    read("whole.flac", FILES["a.flac"])
    content = FILES.get(name, dsf(FILES["a.mp3"]))
    for cut in range(1, len(content), len(content) // 12):
        for damaged in (content[:cut], content[cut:], content[:cut] + content[-32:]):
            assert "T" in read(name, damaged).tracks["title"]


def test_an_encoding_reaches_a_wave_file(encoded, tmp_path):
    content = encoded("wav", artist="####", title="Звезда").replace(
        b"####", "Кино".encode("cp1251")
    )
    (tmp_path / "a.wav").write_bytes(content)
    (reading,) = read_sources(tmp_path / "a.wav", ReadOptions(encoding="cp1251"))
    assert reading.tracks["artist", "title"].rows() == [("Кино", "Звезда")]


def test_an_encoding_mends_tags_that_were_imported_without_it(tmp_path):
    artist = ("TPE1", b"\0" + "Кино".encode("cp1251"))
    (tmp_path / "a.mp3").write_bytes(mp3(artist, ("TIT2", "Звезда"), version=3))
    library = segue.Library()
    library.import_(tmp_path / "a.mp3")
    library.import_(tmp_path / "a.mp3", encoding="cp1251")
    assert library.catalog().tracks["artist", "title"].rows() == [("Кино", "Звезда")]
