"""Audio and covers that come through a real Supysonic, and previews."""

import io
import shutil

import pytest
from tinytag import TinyTag

from tests.audio_files import PNG, encode
from tests.connectors.servers import ARTISTS
from tests.connectors.standins.base import HANG_UP, Reply

NOISE = ("-af", "aeval=random(0)-0.5")
"""A pure tone would pack too well to look lossless."""


@pytest.fixture
def music(require, tmp_path):
    require(shutil.which("ffmpeg"), "ffmpeg")
    folder = tmp_path / "music"
    files = {
        "pictured/mp3.mp3": (),
        "bare/aac.m4a": ("-metadata", "album=Bare"),
        "bare/alac.m4a": (*NOISE, "-c:a", "alac", "-metadata", "album=Bare"),
        "bare/wma.wma": ("-metadata", "album=Bare"),
    }
    for name, options in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        encode(folder / name, 4, *options)
    (folder / "pictured" / "cover.png").write_bytes(PNG)
    return folder, None


def id_of(library, title):
    return library.catalog().tracks.filter(title=title)["track_id"].item()


def play(client, track_id, range=None, **query):
    headers = {"Range": f"bytes={range}"} if range else {}
    return client.get("/api/v1/audio", params={"track_id": track_id, **query}, headers=headers)


def test_a_real_server_gives_audio_in_any_format_and_covers(supysonic, music, sync, library, api):
    sync("subsonic", "--user", "ada")
    client, (folder, _) = api(), music
    ids = {title: id_of(library, title) for title in ("mp3", "aac", "alac", "wma")}

    for title, name in {"mp3": "pictured/mp3.mp3", "aac": "bare/aac.m4a"}.items():
        content = (folder / name).read_bytes()
        assert play(client, ids[title]).content == content
        part = play(client, ids[title], "100-199")
        assert (part.status_code, part.content) == (206, content[100:200])
        assert play(client, ids[title], f"{len(content)}-").status_code == 416

    for title, query in {"alac": {}, "wma": {}, "mp3": {"convert": True}}.items():
        converted = play(client, ids[title], "0-", **query)
        assert converted.headers["content-type"] == "audio/flac"
        length = TinyTag.get("a.flac", io.BytesIO(converted.content)).duration
        assert length == pytest.approx(4, abs=0.1)
        assert play(client, ids[title], "999-", **query).content == converted.content[999:]

    cover = client.get(f"/api/v1/cover/{ids['mp3']}")
    assert (cover.headers["content-type"], cover.content) == ("image/png", PNG)
    assert client.get(f"/api/v1/cover/{ids['aac']}").status_code == 404


def test_a_servers_replaygain_is_given(navidrome, sync, library, api):
    song = next(iter(navidrome.songs))
    song["replayGain"] = {"trackGain": -7.25, "albumGain": -3}
    sync("subsonic", "--user", "ada")
    track = api().get("/api/v1/track", params={"track_id": id_of(library, song["title"])}).json()
    assert (track["audio"], track["gain"]) == ("subsonic", -7.25)


def test_a_preview_can_be_sought_and_its_failures_are_not_played(deezer, sync, library, api):
    deezer.add_playlist(1, "Evening", ARTISTS * 4)
    sync("deezer", "--artist", "ivy", "--listener", "ada", "--previews")
    client, track_id = api(), id_of(library, "Evening 3")
    track = client.get("/api/v1/track", params={"track_id": track_id}).json()
    assert (track["audio"], client.get(track["audio_url"]).content) == ("preview", b"Evening 3")

    def preview_is(reply):
        deezer.interfere = lambda request: "/preview/" in request.path and reply

    heads = {"Content-Type": "audio/mpeg", "Content-Range": "bytes 8-8/9", "Set-Cookie": "a=b"}
    preview_is(Reply(b"3", 206, heads))
    part = play(client, track_id, "8-")
    sent = deezer.asked("/preview/")[-1].headers
    assert (part.status_code, part.headers["content-range"]) == (206, "bytes 8-8/9")
    assert sent["Range"] == "bytes=8-" and "Authorization" not in sent
    assert "set-cookie" not in part.headers

    for failure in (
        Reply(status=403),
        Reply(b"<p>", headers={"Content-Type": "text/html"}),
        HANG_UP,
    ):
        preview_is(failure)
        refused = play(client, track_id)
        assert refused.status_code == 502 and "hdnea" not in refused.text
    assert client.get(f"/api/v1/cover/{track_id}").status_code == 404
