"""The real command, in a process of its own."""

import resource
import socket
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import httpx

from benchmarks.load import serving
from tests.server.stock import breaches, playlists, wait_until


def client_of(server, token):
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.Client(base_url=f"{server.origin}/api/v1", headers=headers, timeout=120)


def is_sound(library):
    return library.database.query("PRAGMA integrity_check") == [("ok",)]


def test_a_busy_port_is_one_line_and_leaves_the_owners_token_alone(segue_cli, library):
    library.listeners.ensure("owner")
    token = library.listeners.add_token("owner", "owner")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = segue_cli("serve", "--port", taken.getsockname()[1])
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert "in use" in outcome.err
    assert library.listeners.authenticate(token)


def test_after_a_kill_every_acknowledged_event_is_there_once_and_stations_resume(library, capfd):
    tokens = {name: library.listeners.add(name) for name in ("ann", "bob", "cat", "dan")}
    heard, acknowledged = ({name: [] for name in tokens} for _ in range(2))
    last_sent, killed = {}, threading.Event()

    def listen(server, name):
        with client_of(server, tokens[name]) as client, suppress(httpx.TransportError):
            client.put("/stations/fm", json={"start": ["t0-0"], "adventure": 0})
            for number in count():
                (track,) = client.post("/stations/fm/next").raise_for_status().json()["tracks"]
                heard[name].append(track["track_id"])
                last_sent[name] = {"id": f"e{number}", "kind": "played", "station_id": "fm"}
                last_sent[name]["track_id"] = track["track_id"]
                client.post("/events", json=last_sent[name]).raise_for_status()
                acknowledged[name].append(f"e{number}")
        assert killed.is_set()

    with ThreadPoolExecutor(len(tokens)) as pool, serving(library.path) as first:
        assert first.origin.startswith("http://127.0.0.1:")
        listening = [pool.submit(listen, first, name) for name in tokens]
        wait_until(lambda: min(map(len, acknowledged.values())) >= 30)
        killed.set()
        first.process.kill()
    assert [future.exception() for future in listening] == [None] * len(tokens)

    with serving(library.path) as second:
        for name, token in tokens.items():
            with client_of(second, token) as client:
                stored = [e["id"] for e in client.get("/events?limit=1000").json()["events"]]
                assert set(acknowledged[name]) <= set(stored)
                resent = client.post("/events", json=last_sent[name]).json()
                assert resent["new"] == (last_sent[name]["id"] not in stored)
                assert set(Counter(stored).values()) == {1}
                # The kill may have cut off the reply to a pick, which then waits in the queue.
                more = client.get("/stations/fm/queue").json()["tracks"]
                more += client.post("/stations/fm/next?n=40").json()["tracks"]
                assert more[0]["pick"] == len(heard[name]) + 1
                assert breaches(heard[name] + [track["track_id"] for track in more]) == []
        assert client_of(second, second.owner_token).get("/me").json()["owner"]
        assert client_of(second, first.owner_token).get("/me").status_code == 401
        second.process.terminate()
        assert second.process.wait(60) == 0
    assert is_sound(library)
    log = capfd.readouterr().err
    assert "Traceback" not in log
    assert not any(token in log for token in (*tokens.values(), second.owner_token))


def test_a_full_disk_gives_an_error_and_damages_nothing(library):
    """A limit of nothing on the size of files makes every write fail, and needs no privileges."""
    played = {"kind": "played", "station_id": "fm", "pick": 2}
    with serving(library.path) as server, client_of(server, server.owner_token) as owner:
        owner.put("/stations/fm", json={"near": ["t0-0"], "adventure": 0})
        heard = owner.post("/stations/fm/next?n=20").json()["tracks"]
        owner.post("/events", json=played | {"id": "before", "pick": 1})
        before, stamp = owner.get("/export").json(), library.stamp()

        server.process.rlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        for reply in (
            owner.post("/events", json=played | {"id": "during"}),
            owner.post("/stations/fm/next"),
            owner.post("/stations"),
            owner.post("/playlists", json={"name": "Mine", "track_ids": ["t0-0"]}),
            owner.post("/imports?name=more.csv", content=playlists(5, seed=3).write_csv()),
        ):
            assert (reply.status_code, "cannot" in reply.json()["detail"]) == (507, True)
        job = f"/jobs/{owner.post('/refit').json()['id']}"
        assert "cannot" in wait_until(lambda: owner.get(job).json()["error"])
        assert (owner.get("/export").json(), library.stamp()) == (before, stamp)

        server.process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert owner.post("/events", json=played | {"id": "during"}).json()["new"]
        heard += owner.post("/stations/fm/next?n=60").json()["tracks"]
    assert [track["pick"] for track in heard] == list(range(1, 81))
    assert breaches([track["track_id"] for track in heard]) == []
    assert is_sound(library)
    assert len(library.predictor().catalog) == 720
