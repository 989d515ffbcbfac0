"""The real command, between a real Supysonic and a real client library."""

import json
import subprocess
from collections import Counter
from functools import partial

import httpx
import pytest

from tests.connectors import servers
from tests.connectors.servers import SEGUE, SUPYSONIC_PASSWORD, as_ada, free_port, is_open
from tests.waiting import until

CLIENT = servers.SUPYSONIC.parents[1] / "subsonic-client/bin/python"
# Makes the call of each line, in the library's own environment.
DRIVER = """
import json, sys, libsonic
for line in sys.stdin:
    user, password, method, arguments, options = json.loads(line)
    server = libsonic.Connection(
        "http://127.0.0.1", user, password, int(sys.argv[1]), apiVersion="1.12.0", legacyAuth=True
    )
    try:
        reply = getattr(server, method)(*arguments, **options)
    except Exception as error:
        reply = {"raised": type(error).__name__}
    print(json.dumps(reply if isinstance(reply, dict) else reply.read().hex()), flush=True)
"""


@pytest.fixture
def proxy(require, supysonic, sync, tmp_path):
    require(CLIENT.exists(), "py-sonic")
    sync("subsonic", "--listener", "ada")
    port, front = free_port(), free_port()
    command = [*SEGUE, "serve", "--port", str(port), "--subsonic-port", str(front)]
    with servers.running(command, tmp_path / "serve.log"):
        until(lambda: is_open(port), 300)
        until(lambda: httpx.get(f"http://127.0.0.1:{port}/healthz", timeout=300).is_success, 300)
        yield front


@pytest.fixture
def call(proxy):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([CLIENT, "-c", DRIVER, str(proxy)], **pipes) as driver:

        def call(user, password, method, *arguments, **options):
            line = json.dumps([user, password, method, arguments, options])
            print(line, file=driver.stdin, flush=True)
            return json.loads(driver.stdout.readline())

        yield call


def radio(client, id, count):
    return client("getSimilarSongs2", id, count)["similarSongs2"]["song"]


def ids(songs):
    return {song["id"] for song in songs}


def test_two_listeners_in_a_real_client(call, proxy, supysonic, music, library, segue_cli):
    ada = partial(call, "ada", SUPYSONIC_PASSWORD)
    bo = partial(call, "bo", SUPYSONIC_PASSWORD[::-1])  # He was never synced.
    songs = as_ada(supysonic, "search3", query="", songCount=100)["searchResult3"]["song"]
    artists = {song["artist"]: song["artistId"] for song in songs}
    seed = next(song for song in songs if song["artist"] == "Aldous")

    # A wrong password gets nothing, teaches nothing and makes no listener.
    for user in ("ada", "bo", "nobody"):
        assert call(user, "wrong", "getSimilarSongs2", seed["id"]).keys() == {"raised"}
        assert call(user, "wrong", "scrobble", seed["id"]) == {"raised": "CredentialError"}
    assert library.listeners.table().select("name", "events").rows() == [("ada", 0)]

    # Artist radios move on.
    first, second = (ids(radio(ada, artists["Ivy"], 15)) for _ in range(2))
    assert len(first) == len(second) == 15 and not first & second

    # Each has their own taste.
    tastes = {ada: {"Björk", "Cosmo", "Dunes"}, bo: {"Ester", "Fjord", "Juno"}}
    for client, taste in tastes.items():
        assert client("star", artistIds=[artists[name] for name in taste])["status"] == "ok"
    until(lambda: library.listeners.table()["events"].to_list() == [3, 3])
    heard = {
        client: Counter(song["artist"] for _ in range(30) for song in radio(client, seed["id"], 2))
        for client in tastes
    }
    for client, other in ((ada, bo), (bo, ada)):
        assert sum(heard[client][name] - heard[other][name] for name in tastes[client]) > 0

    # And their own bans.
    segue_cli("listener", "ban", "ada", "--artist", "Gale")
    segue_cli("listener", "ban", "bo", "--artist", "Hush")
    for client, banned in ((ada, "Gale"), (bo, "Hush")):
        assert artists.keys() - {s["artist"] for s in radio(client, seed["id"], 99)} == {banned}

    # A skip is a "now playing" that another follows too soon.
    before = radio(ada, seed["id"], 99)
    skipped, played = before[:2]
    for song in (skipped, played):
        ada("scrobble", song["id"], False)
    ada("scrobble", played["id"])
    until(lambda: library.listeners.events("ada", kind="played").height)
    assert ids(before) - ids(radio(ada, seed["id"], 99)) == {skipped["id"]}
    top = ada("getTopSongs", played["artist"], 1)["topSongs"]["song"]
    assert ids(top) == {played["id"]}

    # Folders have ids of their own, and audio passes through.
    assert len(ada("getSimilarSongs", seed["parent"], 5)["similarSongs"]["song"]) == 5
    audio = (music[0] / seed["path"]).read_bytes()
    assert bytes.fromhex(bo("stream", seed["id"])) == audio
    login = {"u": "ada", "p": SUPYSONIC_PASSWORD, "c": "test", "id": seed["id"]}
    address = f"http://127.0.0.1:{proxy}/rest/stream.view"
    part = httpx.get(address, params=login, headers={"Range": "bytes=9-99"}, timeout=60)
    assert (part.status_code, part.content) == (206, audio[9:100])

    # Supysonic goes by a Basic login, which must not vouch for another name.
    claim = login | {"p": "wrong", "f": "json"}
    address = address.replace("stream", "getSimilarSongs2")
    reply = httpx.get(address, params=claim, auth=("bo", SUPYSONIC_PASSWORD[::-1]), timeout=60)
    assert reply.json()["subsonic-response"]["status"] == "failed"

    stored = b"".join(file.read_bytes() for file in library.path.rglob("*") if file.is_file())
    for password in (SUPYSONIC_PASSWORD.encode(), SUPYSONIC_PASSWORD[::-1].encode()):
        assert password not in stored and password.hex().encode() not in stored
