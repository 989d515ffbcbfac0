import math
import os
import socket
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import numpy as np
import pytest

from segue.core import progress
from segue.core.arrays import offsets_of
from segue.core.errors import InputError, ServiceError
from segue.search import opensearch
from segue.search.backend import retriever_for
from segue.search.index import PlaylistIndex
from segue.search.opensearch import OpenSearchIndex

ARTISTS = 3000


@pytest.fixture
def address(require, monkeypatch, request):
    """The test server, with a prefix for this test alone: tests run side by side."""
    url = require(os.environ.get("SEGUE_TEST_SEARCH_URL"), "OpenSearch")
    prefix = f"segue-{os.getpid()}-{request.node.originalname}-"
    monkeypatch.setattr(opensearch, "PREFIX", prefix)
    yield url
    for name in httpx.get(f"{url}/{prefix}*").json():
        httpx.delete(f"{url}/{name}")


def playlists(seed, count=600):
    """Long-tailed, with empty and long playlists, and tracks of no known artist (-1)."""
    rng = np.random.default_rng(seed)
    offsets = offsets_of(rng.integers(0, 300, count) * (rng.random(count) > 0.05))
    return offsets, (ARTISTS * rng.random(offsets[-1]) ** 3 - 1).round().astype(np.int32)


def profile(seed, size):
    rng = np.random.default_rng(seed)
    return rng.choice(ARTISTS, size, replace=False), rng.dirichlet(np.ones(size))


def formula(offsets, values, artists, weights):
    bags = [Counter(a for a in part if a >= 0) for part in np.split(values, offsets[1:-1])]
    frequency = Counter(artist for bag in bags for artist in bag)
    query = dict(sorted(zip(artists, weights, strict=True), key=lambda pair: -pair[1])[:1024])
    return np.array(
        [
            sum(
                query[a]
                * math.sqrt(tf / bag.total())
                * (1 + math.log(len(bags) / (frequency[a] + 1))) ** 2
                for a, tf in bag.items()
                if a in query
            )
            for bag in bags
        ]
    )


@pytest.mark.parametrize("size", [1, 40, 2000])
def test_both_backends_follow_the_formula(address, monkeypatch, size):
    monkeypatch.setattr(opensearch, "PLAYS_PER_REQUEST", 20_000)
    offsets, values = playlists(1)
    query = profile(size, size)
    expected = formula(offsets, values, *query)
    best = np.sort(expected[expected > 0])[::-1][:200]
    for index in (
        PlaylistIndex.build(offsets, values, ARTISTS),
        OpenSearchIndex(address, offsets, values),
    ):
        found, scores = index.best(*query)
        assert len(found) > 0
        assert scores == pytest.approx(expected[found], rel=1e-5)
        assert scores == pytest.approx(best, rel=1e-5)


def test_a_query_that_matches_nothing_finds_nothing(address):
    index = OpenSearchIndex(address, *playlists(2, 20))
    for artists in [], [-1], [ARTISTS + 5]:
        assert len(index.best(np.array(artists), np.ones(len(artists)))[0]) == 0


def test_a_deleted_index_is_uploaded_again(address):
    index, query = OpenSearchIndex(address, *playlists(3, 50)), profile(3, 100)
    scores = index.best(*query)[1]
    httpx.delete(f"{address}/{index.name}").raise_for_status()
    assert index.best(*query)[1] == pytest.approx(scores)


def test_an_interrupted_upload_is_finished(address, monkeypatch):
    class Impatient(progress.Reporter):
        @contextmanager
        def task(self, description, total):
            yield sys.exit

    lists, query = playlists(3, 50), profile(3, 100)
    monkeypatch.setattr(opensearch, "PLAYS_PER_REQUEST", 2000)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(progress, "_reporter", Impatient())
        OpenSearchIndex(address, *lists).best(*query)
    found, scores = OpenSearchIndex(address, *lists).best(*query)
    expected = formula(*lists, *query)
    assert len(found) == np.count_nonzero(expected)
    assert scores == pytest.approx(expected[found], rel=1e-5)


def test_processes_that_upload_at_once_agree(address):
    lists, query = playlists(4, 200), profile(4, 100)
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: OpenSearchIndex(address, *lists).best(*query), range(3)))
    for found, scores in results:
        assert scores == pytest.approx(formula(*lists, *query)[found], rel=1e-5)


def test_each_corpus_has_its_own_index_and_only_the_newest_are_kept(address, monkeypatch):
    monkeypatch.setattr(opensearch, "KEPT_INDEXES", 2)
    bystander = f"{opensearch.PREFIX}not-ours"
    httpx.put(f"{address}/{bystander}").raise_for_status()
    indexes = [OpenSearchIndex(address, *playlists(seed, 10)) for seed in range(3)]
    for index in indexes:
        index.best(*profile(0, 50))
    left = httpx.get(f"{address}/{opensearch.PREFIX}*").json()
    assert set(left) == {bystander, indexes[1].name, indexes[2].name}


def test_the_environment_chooses_the_backend(monkeypatch):
    offsets, values = playlists(5, 5)
    arguments = (
        PlaylistIndex.build(offsets, values, ARTISTS),
        offsets,
        np.arange(len(values)),
        values,
    )
    monkeypatch.delenv("SEGUE_SEARCH_URL", raising=False)
    assert retriever_for(*arguments) is arguments[0]
    monkeypatch.setenv("SEGUE_SEARCH_URL", "http://127.0.0.1:9200")
    assert isinstance(retriever_for(*arguments), OpenSearchIndex)
    monkeypatch.setenv("SEGUE_SEARCH_URL", "localhost:9200")
    with pytest.raises(InputError, match="SEGUE_SEARCH_URL"):
        retriever_for(*arguments)


def test_a_server_that_is_down_is_named_without_its_password():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unused.getsockname()[1]}"
        index = OpenSearchIndex(f"http://me:sesame@{host}", *playlists(6, 5))
        with pytest.raises(
            ServiceError, match=f"search server: cannot connect to http://{host}"
        ) as error:
            index.best(*profile(6, 5))
    assert "sesame" not in str(error.value)


def test_the_login_is_sent_as_a_header_and_a_busy_server_is_asked_again():
    logins = []

    class BusyThenRefusing(BaseHTTPRequestHandler):
        def do_PUT(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            logins.append(self.headers["Authorization"])
            self.send_response(429 if len(logins) == 1 else 403)
            self.end_headers()
            self.wfile.write(b'{"error": {"type": "security_exception"}}')

    with HTTPServer(("127.0.0.1", 0), BusyThenRefusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        index = OpenSearchIndex(
            f"http://me:p%40ss@127.0.0.1:{server.server_port}", *playlists(6, 5)
        )
        with pytest.raises(ServiceError, match="refused: security_exception"):
            index.best(*profile(6, 5))
        server.shutdown()
    assert logins == ["Basic bWU6cEBzcw=="] * 2  # me:p@ss
