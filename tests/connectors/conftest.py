import json
import os
import shutil

import pytest
from fastapi.testclient import TestClient

from segue.connectors.deezer import client as deezer_client
from segue.connectors.syncs import SERVICES
from segue.core import http
from segue.library.library import Library
from segue.server.app import create_app
from tests.connectors import servers
from tests.connectors.standins import deezer as deezer_standin
from tests.connectors.standins import listenbrainz as listenbrainz_standin
from tests.connectors.standins import navidrome as navidrome_standin

SETTINGS = ("MPD_", *(f"SEGUE_{service.upper()}_" for service in SERVICES))


@pytest.fixture(autouse=True)
def no_real_service(monkeypatch):
    """No account or address of whoever runs the tests is used, and no pause is long."""
    for name in [name for name in os.environ if name.startswith(SETTINGS)]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(http, "FIRST_PAUSE", 0.001)
    monkeypatch.setattr(deezer_client, "QUOTA_PAUSE", 0.01)
    monkeypatch.setattr(deezer_client, "PER_SECOND", 1e6)


@pytest.fixture
def library(library_path):
    return Library(library_path)


@pytest.fixture
def sync(segue_cli):
    """Run a sync that must work, and give its counts."""

    def run(*arguments):
        status, out, err = segue_cli("sync", *arguments, "--format", "json")
        assert status == 0, err
        return {row["what"]: row["count"] for row in json.loads(out)}

    return run


@pytest.fixture
def api(library):
    """Makes a client, signed in as ada, of a server over the library as it then is."""

    def start():
        library.listeners.ensure("ada")
        login = {"Authorization": f"Bearer {library.listeners.add_token('ada')}"}
        return TestClient(create_app(library), "http://localhost", headers=login)

    return start


@pytest.fixture
def navidrome(monkeypatch, no_real_service):
    songs = [
        navidrome_standin.song(f"{artist}-{n}", artist, f"Song {n} of {artist}")
        for n in range(6)
        for artist in servers.ARTISTS
    ]
    with navidrome_standin.Navidrome(songs) as server:
        server.add_playlist("All", [song["id"] for song in songs])
        monkeypatch.setenv("SEGUE_SUBSONIC_URL", server.address)
        monkeypatch.setenv("SEGUE_SUBSONIC_PASSWORD", navidrome_standin.PASSWORD)
        yield server


@pytest.fixture
def deezer(monkeypatch, no_real_service):
    with deezer_standin.Deezer() as server:
        monkeypatch.setenv("SEGUE_DEEZER_URL", server.address)
        yield server


@pytest.fixture
def listenbrainz(monkeypatch, no_real_service):
    with listenbrainz_standin.ListenBrainz() as server:
        monkeypatch.setenv("SEGUE_LISTENBRAINZ_URL", server.address)
        yield server


@pytest.fixture(scope="session")
def music(require, tmp_path_factory):
    """A folder of minute-long tracks, and their names by path."""
    require(shutil.which("lame"), "lame")
    folder = tmp_path_factory.mktemp("music")
    return folder, servers.write_music(folder, 60)


@pytest.fixture
def mpd(require, music, tmp_path, monkeypatch, no_real_service):
    require(shutil.which("mpd"), "MPD")
    server = servers.Mpd(tmp_path / "mpd", shutil.copytree(music[0], tmp_path / "music"))
    server.start()
    monkeypatch.setenv("MPD_HOST", f"{server.PASSWORD}@127.0.0.1")
    monkeypatch.setenv("MPD_PORT", str(server.port))
    yield server
    server.stop()


@pytest.fixture
def supysonic(require, music, tmp_path, monkeypatch, no_real_service):
    require(servers.SUPYSONIC.exists(), "Supysonic")
    with servers.supysonic(tmp_path, music[0]) as address:
        monkeypatch.setenv("SEGUE_SUBSONIC_URL", address)
        monkeypatch.setenv("SEGUE_SUBSONIC_PASSWORD", servers.SUPYSONIC_PASSWORD)
        yield address
