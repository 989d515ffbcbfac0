import gzip
import logging
import time
import traceback

import httpx
import pytest

from segue.core import http
from segue.core.errors import InputError, ServiceError
from segue.core.http import Client, download
from tests.connectors.standins.base import HANG_UP, Reply, StandIn


@pytest.fixture
def server():
    with StandIn() as server:
        yield server


@pytest.fixture
def client(server):
    with Client("Service", server.address + "/base/", secrets=("hu nter2",)) as client:
        yield client


def test_calls_name_segue_and_keep_the_base_path(server, client):
    assert client.get("thing", a=1, absent=None) == {"ok": True}
    (request,) = server.requests
    assert (request.path, request.values) == ("/base/thing", {"a": ["1"]})
    assert request.headers["User-Agent"].startswith("Segue/")


def test_passing_faults_are_retried(server, client):
    server.first_reply_with(HANG_UP, Reply(status=502), Reply(status=429), Reply(status=503))
    assert client.get("thing") == {"ok": True}


@pytest.mark.parametrize(
    ("reply", "attempts", "message"),
    [
        (Reply(status=500), 5, "HTTP 500"),
        (Reply(status=404), 1, "HTTP 404"),
        (Reply(status=429, headers={"Retry-After": 3600}), 1, "busy"),
        (Reply(b"<html>Sign in</html>"), 1, "not its JSON"),
        (Reply(b"[" * 100_000), 1, "not its JSON"),
    ],
)
def test_lasting_faults_end_in_one_line(server, client, reply, attempts, message):
    server.interfere = lambda request: reply
    with pytest.raises(ServiceError, match=f"^Service: .*{message}"):
        client.get("thing")
    assert len(server.requests) == attempts


def test_a_call_that_may_have_had_its_effect_is_not_repeated(server, client):
    server.first_reply_with(Reply(status=429), HANG_UP)
    with pytest.raises(ServiceError):
        client.post("create", {"name": "x"}, repeatable=False)
    assert len(server.requests) == 2


def test_a_silent_server_times_out(server, monkeypatch):
    monkeypatch.setattr(http, "TIMEOUT", httpx.Timeout(5, read=0.02))
    server.interfere = lambda request: time.sleep(0.5) or HANG_UP
    with (
        Client("Service", server.address) as client,
        pytest.raises(ServiceError, match="timed out"),
    ):
        client.get("thing")


@pytest.mark.parametrize(
    "first",
    [
        Reply(status=429, headers={"Retry-After": 0.2}),
        Reply(status=429, headers={"X-RateLimit-Reset-In": 0.2}),
        Reply({}, headers={"X-RateLimit-Remaining": 0, "X-RateLimit-Reset-In": 0.2}),
    ],
)
def test_it_waits_as_long_as_the_service_asks(server, client, first):
    server.first_reply_with(first)
    start = time.monotonic()
    client.get("one"), client.get("two")
    assert time.monotonic() - start >= 0.2


def test_calls_keep_to_the_rate(server):
    with Client("Service", server.address, per_second=20) as client:
        start = time.monotonic()
        for _ in range(5):
            client.get("thing")
    assert time.monotonic() - start >= 4 / 20


def test_secrets_reach_neither_logs_nor_errors(server, client, caplog):
    def echo(document):
        raise ServiceError(document["said"])

    client.check = echo
    server.first_reply_with({"said": "hu nter2 in ?p=hu+nter2\n\x1b[2J"})
    login = {"p": "hu nter2"}
    with caplog.at_level(logging.DEBUG), pytest.raises(ServiceError) as raised:
        client.get("thing", **login)
    assert str(raised.value) == "Service: *** in ?p=***  [2J"
    assert "/base/thing" in caplog.text
    assert "nter2" not in caplog.text + "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("status", [301, 302, 303])
def test_a_redirect_that_would_turn_a_post_into_a_get_names_the_address(server, client, status):
    there = f"{server.address}/music/thing?p=hu+nter2"
    server.first_reply_with(Reply(status=status, headers={"Location": there}))
    with pytest.raises(ServiceError, match=f"use the address {server.address}/music$"):
        client.post("thing", {"a": 1})
    assert len(server.requests) == 1


def test_a_login_follows_a_redirect_only_within_its_server(server):
    with StandIn() as other, Client("S", server.address, headers={"Authorization": "k"}) as client:
        server.first_reply_with(Reply(status=307, headers={"Location": "/new/thing"}))
        assert client.post("thing", {"a": 1}) == {"ok": True}
        arrived = server.requests[-1]
        assert (arrived.get("a"), arrived.headers["Authorization"]) == ("1", "k")

        server.interfere = lambda _: Reply(status=307, headers={"Location": f"{other.address}/a"})
        with pytest.raises(ServiceError, match=f"use the address {other.address}$"):
            client.get("a")
        with pytest.raises(ServiceError, match=f"redirects to {other.address}/a;"):
            client.get("b")
        with Client("S", server.address) as plain:
            with pytest.raises(ServiceError, match="use the address"):
                plain.post("a", {"password": "secret"})
            assert not other.requests
            assert plain.get("a") == {"ok": True}


def test_a_loop_of_redirects_ends(server, client):
    server.interfere = lambda request: Reply(status=302, headers={"Location": request.path})
    with pytest.raises(ServiceError, match="without end"):
        client.get("thing")


def test_download_follows_redirects_and_keeps_the_query(server):
    server.first_reply_with(Reply(status=302, headers={"Location": "/moved"}), Reply(b"#EXTM3U"))
    assert download(f"{server.address}/list?key=1", 7) == b"#EXTM3U"
    assert server.requests[0].get("key") == "1"


@pytest.mark.parametrize(
    "reply",
    [
        Reply(b"x" * 1001),
        Reply(gzip.compress(b"x" * 100_000), headers={"Content-Encoding": "gzip"}),
    ],
)
def test_download_refuses_more_than_its_limit(server, reply):
    server.first_reply_with(reply)
    with pytest.raises(ServiceError, match="limit of 1,000 bytes"):
        download(server.address, 1000)


@pytest.mark.parametrize("address", ["music.example", "ftp://x", "http://", "http://x:port", ""])
def test_a_malformed_address_is_bad_input(address):
    with pytest.raises(InputError, match="must look like"):
        http.parse_address(address)
