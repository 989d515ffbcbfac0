"""The proxy before a stand-in for Navidrome."""

import asyncio
import gzip
import json
import time
from xml.etree import ElementTree

import pytest
from fastapi.testclient import TestClient

from segue.connectors.subsonic.client import token
from segue.connectors.subsonic.playback import Playback
from segue.library.server_radio import ServerRadio
from segue.server.app import create_app
from segue.server.proxy import app as proxy_app
from segue.server.proxy.upstream import Upstream
from tests.connectors.standins.base import HANG_UP, Reply
from tests.connectors.standins.navidrome import PASSWORD, failure
from tests.waiting import until

LOGIN = {"u": "ada", "s": "salty", "t": token(PASSWORD, "salty"), "v": "1.16.1", "c": "test"}
SERVERS_OWN = ["the server's own"]


@pytest.fixture
def client(navidrome, sync, library, monkeypatch):
    monkeypatch.setattr(proxy_app, "ANSWER_SECONDS", 300)
    monkeypatch.setattr(proxy_app, "LESSON_SECONDS", 300)
    sync("subsonic", "--listener", "ada")
    with TestClient(proxy_app.Proxy(library.subsonic, 80, create_app(library))) as client:
        yield client


def call(client, method, **query):
    reply = client.get(f"/rest/{method}", params=LOGIN | {"f": "json"} | query)
    return reply.json()["subsonic-response"]


def similar(client, id, count=10, **query):
    reply = call(client, "getSimilarSongs2", id=id, count=count, **query)
    return [song["id"] for song in reply["similarSongs2"]["song"]]


def deeds(library, who="ada"):
    return sorted(library.listeners.events(who).select("kind", "title").rows())


def test_answers_in_each_format_and_for_each_kind_of_id(client, navidrome):
    for track in navidrome.songs:
        track |= {"albumId": f"al-{track['artist']}", "isDir": False, "comment": 'a<"&\x01'}
        track |= {"isrc": ["X"], "genres": [{"name": "Pop"}]}
    for id in ("Ivy-0", "ar-Ivy", "al-Ivy", "pl-1"):
        assert len(set(similar(client, id))) == 10

    reply = client.post("/rest/getSimilarSongs.view", data=LOGIN | {"id": "Ivy-0", "count": 3})
    root = ElementTree.fromstring(reply.content)
    songs = root.findall("{http://subsonic.org/restapi}similarSongs/{*}song")
    assert (root.get("status"), root.get("openSubsonic"), len(songs)) == ("ok", "true", 3)
    assert (songs[0].get("isDir"), songs[0].get("comment")) == ("false", 'a<"&')
    assert (songs[0].findtext("{*}isrc"), songs[0].find("{*}genres").get("name")) == ("X", "Pop")

    query = LOGIN | {"artist": "Ivy", "f": "jsonp", "callback": "take"}
    text = client.get("/rest/getTopSongs", params=query).text
    top = json.loads(text.removeprefix("take(").removesuffix(")"))["subsonic-response"]["topSongs"]
    assert [song["artist"] for song in top["song"]] == ["Ivy"] * 6

    listed = client.get("/rest/getOpenSubsonicExtensions?f=json").json()["subsonic-response"]
    assert [e["name"] for e in listed["openSubsonicExtensions"]] == ["formPost", "sonicSimilarity"]
    assert len(call(client, "getSonicSimilarTracks", id="Ivy-0")["sonicMatch"]) == 10
    path = call(client, "findSonicPath", startSongId="Ivy-0", endSongId="Gale-3", count=6)
    ids = [match["entry"]["id"] for match in path["sonicMatch"]]
    assert (ids[0], ids[-1], len(set(ids))) == ("Ivy-0", "Gale-3", 6)


def test_the_server_says_who_calls(client, navidrome, library):
    call(client, "scrobble", id="Ivy-0", u="ADA")
    assert call(client, "getSimilarSongs2", id="Ivy-0", u="eve", t="x")["error"]["code"] == 40
    assert similar(client, "Ivy-0", u=["eve", "ada"]) == SERVERS_OWN
    navidrome.api_keys["key"] = "ada"
    client.get("/rest/scrobble?apiKey=key&id=Ivy-1")
    assert library.listeners.names() == ["ada"]
    assert deeds(library) == [("played", "Song 0 of Ivy"), ("played", "Song 1 of Ivy")]


def test_an_account_that_was_never_synced_gets_what_it_is_shown(client, navidrome, library):
    shown = {song["id"] for song in navidrome.songs[:15]}
    navidrome.hidden["kid"] = {song["id"] for song in navidrome.songs} - shown
    navidrome.starred = {"song": navidrome.songs[:1]}
    ids = similar(client, "Ivy-0", 12, u="kid")
    assert len(ids) == 12 and set(ids) <= shown
    assert deeds(library, "kid") == [("liked", "Song 0 of Aldous")]


def test_without_an_answer_the_servers_goes_out(client, monkeypatch):
    assert similar(client, "unknown") == SERVERS_OWN
    monkeypatch.setattr(ServerRadio, "after", lambda *_: 1 / 0)
    assert similar(client, "Ivy-0") == SERVERS_OWN


def test_what_is_learned(client, navidrome, library):
    def report(id, state, seconds, **query):
        position = {"positionMs": seconds * 1000, "mediaType": "song"}
        call(client, "reportPlayback", mediaId=id, state=state, **position, **query)

    report("Ivy-0", "starting", 0)
    report("Ivy-0", "stopped", 12)
    report("Gale-0", "starting", 0)
    report("Gale-0", "stopped", 150)
    report("Hush-0", "starting", 0, ignoreScrobble=True)
    call(client, "scrobble", id="Hush-0")
    report("Hush-0", "stopped", 200, ignoreScrobble=True)
    for _ in range(2):
        call(client, "scrobble", id=["Juno-0", "podcast"], time=[1_700_000_000_000] * 2)
    call(client, "scrobble", id="Juno-1", time=int(time.time() + 10**8) * 1000)
    navidrome.first_reply_with(failure(0, "broken"))
    call(client, "scrobble", id="Juno-2")
    played = ["Song 0 of Gale", "Song 0 of Hush", "Song 0 of Juno", "Song 1 of Juno"]
    heard = [*(("played", title) for title in played), ("skipped", "Song 0 of Ivy")]
    assert deeds(library) == heard
    assert library.listeners.events("ada")["time"].max().timestamp() <= time.time()

    navidrome.starred = {"song": navidrome.songs[:1]}
    call(client, "star", id="Aldous-0")
    call(client, "setRating", id="Cosmo-0", rating=1)
    call(client, "setRating", id="Cosmo-0", rating=5)
    assert deeds(library) == [("liked", "Song 0 of Aldous"), ("liked", "Song 0 of Cosmo"), *heard]
    navidrome.starred = {}
    call(client, "unstar", id="Aldous-0")
    call(client, "setRating", id="Cosmo-0", rating=0)
    assert deeds(library) == heard

    (offered,) = similar(client, "Ester-0", 1)
    call(client, "scrobble", id=offered, time=1_600_000_000_000)
    assert library.listeners.events("ada")["model"].to_list() == ["blend", *[None] * 5]


def test_renumbered_songs_bring_a_sync(client, navidrome):
    for track in navidrome.songs:
        track["id"] = f"new-{track['id']}"
    until(lambda: similar(client, "new-Ivy-0")[0].startswith("new-"), 300)


def test_all_else_passes_through(client, navidrome):
    headers = {
        "Content-Encoding": "gzip",
        "Set-Cookie": "a=b",
        "Location": f"{navidrome.address}/x",
    }
    navidrome.interfere = lambda request: Reply(gzip.compress(b"page"), 307, headers)
    sent = {"Remote-User": "admin", "X-Real-IP": "10.0.0.1", "Range": "bytes=1-", "Cookie": "c=d"}
    reply = client.post("/api/a%2Fb?q=%26", json=[1], headers=sent, follow_redirects=False)
    assert (reply.status_code, reply.content, reply.headers["location"]) == (307, b"page", "/x")
    assert reply.headers["set-cookie"] == "a=b"
    request = navidrome.requests[-1]
    assert (request.path, request.values, request.json) == ("/api/a/b", {"q": ["&"]}, [1])
    got = {name.lower(): value for name, value in request.headers.items()}
    assert (got["range"], got["cookie"], got["x-forwarded-host"]) == (
        "bytes=1-",
        "c=d",
        "testserver",
    )
    assert not got.keys() & {"remote-user", "x-real-ip"}

    client.cookies.clear()
    client.get("/app", follow_redirects=False)
    assert "cookie" not in map(str.lower, navidrome.requests[-1].headers)
    assert client.get("/app/%2e%2e/other").status_code == 400
    navidrome.interfere = lambda request: HANG_UP
    assert client.get("/rest/ping").status_code == 502


def test_there_must_be_a_server(segue_cli):
    status, _, err = segue_cli("serve", "--port", 0, "--subsonic-port", 0)
    assert status == 2 and "segue sync subsonic" in err


@pytest.mark.parametrize(
    ("reports", "outcomes"),
    [
        ("a starting 0 0, b starting 0 20", "skipped a"),
        ("a starting 0 0, b starting 0 190", ""),
        ("a starting 0 0, a starting 0 5", ""),
        ("a starting 0 0, a stopped 20 20, b starting 0 3600", ""),
        ("a starting 0 0, a paused 20 20, b starting 0 3600", ""),
        ("a starting 0 0, a playing 190 5, b starting 0 9", ""),
        (
            "a starting 0 0, b starting 0 200, a stopped 200 200, c starting 0 205",
            "played a, skipped b",
        ),
        (
            "a stopped 200 0, a stopped 200 1, a starting 0 2, a stopped 200 202",
            "played a, played a",
        ),
    ],
)
def test_plays_and_skips_from_reports(reports, outcomes):
    playback, found = Playback(), []
    for track, state, position, now in map(str.split, reports.split(", ")):
        found += playback.report(track, 200, state, float(position), float(now))
    assert ", ".join(f"{kind} {track}" for kind, track, _ in found) == outcomes


@pytest.mark.parametrize("who_leaves", ["client", "server"])
def test_a_stream_ends_with_either_side_and_is_not_passed_off_as_whole(who_leaves):
    async def play():
        sent, let_go, heard = [], asyncio.Event(), asyncio.Event()

        async def transcode(reader, writer):
            await reader.readuntil(b"\r\n\r\n")
            writer.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\ntune\r\n")
            await (reader.read() if who_leaves == "client" else heard.wait())
            writer.close()
            let_go.set()

        async def send(message):
            sent.append(message)
            if message.get("body"):
                heard.set()

        async def receive():
            await (heard if who_leaves == "client" else asyncio.Event()).wait()
            return {"type": "http.disconnect"}

        async with await asyncio.start_server(transcode, "127.0.0.1") as server:
            upstream = Upstream(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}")
            async with upstream.connected():
                await upstream.relay(await upstream.request("GET", "/", [], None), receive, send)
                await let_go.wait()
        return sent[-1]

    last = asyncio.run(asyncio.wait_for(play(), 60))
    assert (last["body"], last["more_body"]) == (b"tune", True)
