"""Formats that browsers lack, covers and ReplayGain, with files that ffmpeg makes."""

import io
import shutil
from urllib.parse import quote

import pytest
from tinytag import TinyTag

from segue.library import converting
from segue.library.library import Library
from segue.models.blend.likeness.building import column_traits
from tests.audio_files import JPEG, PNG, encode, flac, mp3

CHROME = {"User-Agent": "Mozilla/5.0 Chrome/130.0 Safari/537.36"}
FOREIGN = {
    "alac.m4a": ["-c:a", "alac"],
    "wma.wma": [],
    "aiff.aiff": [],
    "wavpack.wv": ["-ar", "96000", "-ac", "6"],
    "adpcm.wav": ["-c:a", "adpcm_ms"],
}
NATIVE = ("aac.m4a", "vorbis.ogg", "plain.wav")


@pytest.fixture(scope="module")
def formats(require, tmp_path_factory):
    require(shutil.which("ffmpeg"), "ffmpeg")
    folder = tmp_path_factory.mktemp("formats")
    for name, options in (FOREIGN | dict.fromkeys(NATIVE, ())).items():
        encode(folder / name, 3, *options)
    return folder


@pytest.fixture
def music(tmp_path):
    (tmp_path / "music").mkdir()
    return tmp_path / "music"


@pytest.fixture
def serve(api_of, library_path, music):
    """Scans the music, and gives a client and each track's id by the name of its file."""

    def start():
        library = Library(library_path)
        library.import_(music)
        files = library.snapshot().audio_files
        return api_of(library), {file.rpartition("/")[2]: id for id, file in files.items()}

    return start


def test_what_browsers_lack_comes_as_flac_that_can_be_sought(formats, music, serve):
    shutil.copytree(formats, music, dirs_exist_ok=True)
    client, ids = serve()
    for name in FOREIGN:
        track = {"track_id": ids[name]}
        whole = client.get("/audio", params=track)
        flac = TinyTag.get("a.flac", io.BytesIO(whole.content))
        assert whole.headers["content-type"] == "audio/flac"
        assert flac.duration == pytest.approx(3, abs=0.1) and flac.channels <= 2
        later = {"Range": "bytes=900-", "If-Range": whole.headers["etag"]}
        part = client.get("/audio", params=track, headers=later)
        assert (part.status_code, part.content) == (206, whole.content[900:])
        as_it_is = client.get("/audio", params=track | {"convert": False})
        assert as_it_is.content == (music / name).read_bytes()
    for name in NATIVE:
        reply = client.get("/audio", params={"track_id": ids[name]})
        assert reply.content == (music / name).read_bytes()


def test_conversions_follow_their_file_and_stay_within_bounds(
    formats, music, serve, library_path, monkeypatch
):
    monkeypatch.setattr(converting, "KEPT_BYTES", 1)
    shutil.copy(formats / "alac.m4a", music)
    client, ids = serve()
    track = {"track_id": ids["alac.m4a"]}
    client.get("/audio", params=track)
    encode(music / "alac.m4a", 1, "-c:a", "alac")
    assert (
        TinyTag.get("a.flac", io.BytesIO(client.get("/audio", params=track).content)).duration == 1
    )
    assert len(list((library_path / "converted").iterdir())) == 1


def test_each_failure_names_its_cause(formats, music, serve, monkeypatch):
    for name in ("alac.m4a", "wma.wma"):
        shutil.copy(formats / name, music)
    client, ids = serve()

    def play(name, headers=CHROME):
        return client.get("/audio", params={"track_id": ids[name]}, headers=headers)

    (music / "wma.wma").write_text(f"ffconcat version 1.0\nfile {formats / 'plain.wav'}\n")
    assert "damaged" in play("wma.wma").json()["detail"]
    monkeypatch.setenv("PATH", "")
    assert "cannot play ALAC; install ffmpeg" in play("alac.m4a").json()["detail"]
    assert play("alac.m4a", {}).content == (music / "alac.m4a").read_bytes()
    (music / "wma.wma").unlink()
    assert "file is gone" in play("wma.wma").json()["detail"]
    (music / "alac.m4a").unlink()
    assert "is its disk connected?" in play("wma.wma").json()["detail"]


def test_a_cover_comes_from_the_file_or_else_its_folder(music, serve):
    files = {
        "a/inside.mp3": mp3(("TIT2", "Inside"), ("APIC", b"\0image/jpeg\0\3\0" + PNG)),
        "a/beside.flac": flac("TITLE=Beside"),
        "a/Folder.JPG": JPEG,
        "a/back.png": PNG,
        "a/CD 2/above.flac": flac("TITLE=Above"),
        "a/other/bare.flac": flac("TITLE=Bare"),
        "b/false.flac": flac("TITLE=False"),
        "b/cover.png": b"<svg onload='alert(1)'/>",
    }
    for name, content in files.items():
        (music / name).parent.mkdir(exist_ok=True)
        (music / name).write_bytes(content)
    client, ids = serve()
    covers = {name: client.get(f"/cover/{quote(id, safe='')}") for name, id in ids.items()}
    assert {
        n: (r.headers["content-type"], r.content) for n, r in covers.items() if r.is_success
    } == {
        "inside.mp3": ("image/png", PNG),
        "beside.flac": ("image/jpeg", JPEG),
        "above.flac": ("image/jpeg", JPEG),
    }
    assert covers["inside.mp3"].headers["cache-control"] == "private, max-age=3600"
    assert covers["bare.flac"].status_code == client.get("/cover/no/such").status_code == 404


def test_replaygain_is_given_and_not_learned_from(music, serve, library_path):
    gains = {
        ("REPLAYGAIN_TRACK_GAIN=-6.50 dB", "REPLAYGAIN_ALBUM_GAIN=-1 dB"): -6.5,
        ("replaygain_album_gain=+2,25 dB",): 2.25,
        ("REPLAYGAIN_TRACK_GAIN=0.00 dB",): 0,
        ("R128_TRACK_GAIN=-2048",): -3,
        ("REPLAYGAIN_TRACK_GAIN=loud",): None,
        (): None,
    }
    for number, tags in enumerate(gains):
        (music / f"{number}.flac").write_bytes(flac(f"TITLE=Song {number}", *tags))
    client, ids = serve()
    tracks = [client.get("/track", params={"track_id": ids[name]}).json() for name in sorted(ids)]
    assert [track["gain"] for track in tracks] == list(gains.values())
    traits = dict(column_traits(Library(library_path).catalog()))
    assert not [name for name in [*traits, *tracks[0]["attributes"]] if "gain" in name]
