"""Servers in processes of their own, and a lean HTTP client that loads them."""

import asyncio
import json
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx
import psutil

BARE = """
import socket, uvicorn, fastapi
app = fastapi.FastAPI()
@app.get("/healthz")
async def answer():
    return {"ready": True}
port = socket.create_server(("127.0.0.1", 0))
print(f"http://127.0.0.1:{port.getsockname()[1]}/", flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([port])
"""


class Server(NamedTuple):
    process: psutil.Process
    origin: str
    owner_token: str


class Outcome(NamedTuple):
    latencies: list[float]
    errors: int
    seconds: float
    cpu_per_call: float
    """The server's, in seconds."""


@contextmanager
def running(*arguments: object) -> Iterator[Server]:
    """Python with these arguments, once it has printed its link and is healthy."""
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = urlsplit(process.stdout.readline().strip())
            origin = f"http://{link.netloc}"
            while httpx.get(f"{origin}/healthz", timeout=120).status_code != 200:
                time.sleep(0.1)
            yield Server(psutil.Process(process.pid), origin, link.fragment.removeprefix("token="))
        finally:
            process.kill()


def serving(library: Path, *options: object) -> Any:
    start = "from segue.cli.main import main; main()"
    return running("-c", start, "serve", "--port", 0, "--library", library, *options)


def call(method: str, path: str, token: str = "", body: object = None) -> bytes:
    content = "" if body is None else json.dumps(body)
    return (
        f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {token}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n{content}"
    ).encode()


def load(
    server: Server, scripts: list[Callable[[bytes], bytes]], calls: int, rate: float | None = None
) -> Outcome:
    """A client for each script, which gives its next call from its last reply.

    With a `rate`, calls fall due at random, and a call's wait counts from when it was due.
    """
    latencies: list[float] = []
    errors = 0

    async def client(number: int, script: Callable[[bytes], bytes]) -> None:
        nonlocal errors
        address = urlsplit(server.origin)
        reader, writer = await asyncio.open_connection(address.hostname, address.port)
        chance, due, body = random.Random(number), time.perf_counter(), b""
        for _ in range(calls // len(scripts)):
            now = time.perf_counter()
            due = due + chance.expovariate(rate / len(scripts)) if rate else now
            if due > now:
                await asyncio.sleep(due - now)
                due = time.perf_counter()  # Oversleeping is no fault of the server's.
            writer.write(script(body))
            head = await reader.readuntil(b"\r\n\r\n")
            length = int(head.partition(b"content-length: ")[2].partition(b"\r")[0])
            body = await reader.readexactly(length)
            latencies.append(time.perf_counter() - due)
            errors += not head.startswith(b"HTTP/1.1 200")
        writer.close()

    async def all_clients() -> None:
        await asyncio.gather(*(client(*each) for each in enumerate(scripts)))

    cpu, start = sum(server.process.cpu_times()[:2]), time.perf_counter()
    asyncio.run(all_clients())
    cpu = sum(server.process.cpu_times()[:2]) - cpu
    return Outcome(latencies, errors, time.perf_counter() - start, cpu / len(latencies))
