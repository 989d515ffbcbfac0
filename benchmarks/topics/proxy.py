"""`segue serve --subsonic-port` before a stand-in, with 32 clients and then ten large streams."""

import os
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

import httpx

from benchmarks.harness import Figure
from benchmarks.load import BARE, Server, call, load, running, serving
from segue.library.library import Library
from tests.connectors.servers import free_port

CLIENTS = 32
CALLS = 6_400
ROUNDS = 3
STREAMS = 10
MEGABYTES = (30, 300)
PAUSE_SECONDS = 2

UPSTREAM = """
import json, socket, uvicorn
SONGS = [{"id": str(i), "artist": f"Band {i % 9}", "title": f"Song {i}"} for i in range(90)]
async def app(scope, receive, send):
    async def reply(parts, size):
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % size)]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        for left, part in zip(range(len(parts) - 1, -1, -1), parts):
            await send({"type": "http.response.body", "body": part, "more_body": left > 0})
    if "stream" in scope["path"]:
        megabytes = int(scope["query_string"])
        return await reply([bytes(10**6)] * megabytes, megabytes * 10**6)
    content = {"status": "ok"}
    if "search3" in scope["path"]:
        offset = int(scope["query_string"].partition(b"songOffset=")[2].partition(b"&")[0])
        content["searchResult3"] = {"song": SONGS[offset:]}
    body = json.dumps({"subsonic-response": content}).encode()
    await reply([body], len(body))
port = socket.create_server(("127.0.0.1", 0))
print(f"http://127.0.0.1:{port.getsockname()[1]}/", flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="off")).run([port])
"""


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, running("-c", UPSTREAM) as upstream:
        with patch.dict(os.environ, SEGUE_SUBSONIC_PASSWORD_ADA="made up"):
            Library(folder).syncs.run("subsonic", "ada", url=upstream.origin)
        port = free_port()
        with serving(Path(folder), "--subsonic-port", port) as server:
            proxy = server._replace(origin=f"http://127.0.0.1:{port}")
            yield _calls(proxy)
            yield from _streams(proxy)


def _calls(proxy: Server) -> Figure:
    ping = call("GET", "/rest/ping.view?u=ada&t=26719a1196d2a940&s=c19b2d&v=1.16.1&c=bench&f=json")
    health, ours, theirs = call("GET", "/healthz"), [], []
    with running("-c", BARE) as bare:
        for _ in range(ROUNDS):
            outcome = load(proxy, [lambda reply: ping] * CLIENTS, CALLS)
            assert not outcome.errors
            ours.append(outcome.cpu_per_call)
            theirs.append(load(bare, [lambda reply: health] * CLIENTS, 2 * CALLS).cpu_per_call)
    detail = f"{min(ours) * 1e6:.0f} µs against {min(theirs) * 1e6:.0f} µs"
    name = "CPU of a passed-through call, over a bare FastAPI call"
    return Figure(name, min(ours) / min(theirs), at_most=3, detail=detail)


def _streams(proxy: Server) -> Iterator[Figure]:
    before = proxy.process.memory_info().rss
    usual = _peak_while_streaming(proxy, MEGABYTES[0])
    cpu = sum(proxy.process.cpu_times()[:2])
    large = _peak_while_streaming(proxy, MEGABYTES[1])
    cpu = sum(proxy.process.cpu_times()[:2]) - cpu
    yield Figure(
        f"Peak memory with ten streams of {MEGABYTES[1]} MB, over ten of {MEGABYTES[0]} MB",
        large / usual,
        at_most=1.05,
        detail=f"{large / 1e6:.0f} MB against {usual / 1e6:.0f} MB, and {before / 1e6:.0f} before",
    )
    yield Figure("CPU for a gigabyte of audio", cpu / (STREAMS * MEGABYTES[1] / 1e3), "s")


def _peak_while_streaming(proxy: Server, megabytes: int) -> int:
    def listen() -> int:
        address = f"{proxy.origin}/rest/stream.view?{megabytes}"
        with httpx.stream("GET", address, timeout=120) as reply:
            # A player's buffer is full, while the server has far more to send.
            time.sleep(PAUSE_SECONDS)
            return sum(map(len, reply.iter_raw()))

    peak = 0
    with ThreadPoolExecutor(STREAMS) as pool:
        streams = [pool.submit(listen) for _ in range(STREAMS)]
        while not all(stream.done() for stream in streams):
            peak = max(peak, proxy.process.memory_info().rss)
            time.sleep(0.02)
    assert all(stream.result() == megabytes * 10**6 for stream in streams)
    return peak
