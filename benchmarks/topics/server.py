"""`segue serve` on loopback with yes_complete, 1,000 stations and 32 clients.

Each client is a listener with ten playlists as their history. Half of their stations follow that
profile, and half start from a track.
"""

import json
import secrets
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path

import numpy as np

import segue
from benchmarks.harness import Figure, corpus_path
from benchmarks.load import BARE, Outcome, call, load, running, serving
from segue.formats.read import read_sources
from segue.library.library import Library
from segue.radio.personal.event import Event

STATIONS = 1_000
CLIENTS = 32
CALLS = 6_400
ROUNDS = 3
BARE_CALLS_ALLOWED = 5

Script = Callable[[bytes], bytes]


class Client:
    def __init__(self, library: Library, number: int) -> None:
        corpus, name = library.corpus(), f"listener {number}"
        ids = corpus.tracks["track_id"]
        self.token = library.listeners.add(name)
        self.history = [ids[int(t)] for p in range(10) for t in corpus.playlist(number * 10 + p)]
        with library.database.transaction():
            for track_id in self.history:
                library.listeners.record(name, Event("played", track_id=track_id))
        self.stations = [f"s{station}" for station in range(number, STATIONS, CLIENTS)]

    def opening(self) -> Script:
        plans = cycle(
            (station, {"start": [self.history[i]]} if i % 2 else {})
            for i, station in enumerate(self.stations)
        )

        def script(reply: bytes) -> bytes:
            station, plan = next(plans)
            return call("PUT", f"/api/v1/stations/{station}", self.token, plan)

        return script

    def fetching(self, n: int = 1) -> Script:
        paths = (f"/api/v1/stations/{station}/next?n={n}" for station in self.stations)
        calls = cycle([call("POST", path, self.token) for path in paths])
        return lambda reply: next(calls)

    def confirming(self) -> Script:
        fetch, stations = self.fetching(), cycle(self.stations)

        def script(reply: bytes) -> bytes:
            if b'"tracks"' not in reply:
                return fetch(reply)
            pick = json.loads(reply)["tracks"][0]["pick"]
            event = {"id": secrets.token_hex(8), "kind": "played", "station_id": next(stations)}
            return call("POST", "/api/v1/events", self.token, event | {"pick": pick})

        return script


def recommend_cpu(model: segue.Model, histories: list[list[str]]) -> float:
    start = time.process_time()
    for history in histories:
        model.recommend(history)
    return (time.process_time() - start) / len(histories)


def microseconds(seconds: float) -> str:
    return f"{seconds * 1e6:.0f} µs"


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        library = Library(folder)
        library.add(read_sources([corpus_path("yes_complete")]))
        model = library.model()
        yield from measure(Path(folder), model, [Client(library, n) for n in range(CLIENTS)])


def measure(folder: Path, model: segue.Model, clients: list[Client]) -> Iterator[Figure]:
    histories = [c.history[end - 50 : end] for c in clients for end in range(50, 400, 7)]
    health = call("GET", "/healthz")
    fetching = [client.fetching() for client in clients]
    each_station = CLIENTS * len(clients[0].stations)
    outcomes: list[Outcome] = []

    with serving(folder) as server, running("-c", BARE) as bare:

        def ours(scripts: list[Script], calls: int, rate: float | None = None) -> Outcome:
            outcomes.append(load(server, scripts, calls, rate))
            return outcomes[-1]

        ours([client.opening() for client in clients], each_station)
        # Three hours on air, so that the rules have a full window to check.
        ours([client.fetching(52) for client in clients], each_station)
        rounds, memory = [], [server.process.memory_info().rss]
        for _ in range(ROUNDS):
            full = ours(fetching, CALLS)
            route = load(bare, [lambda reply: health] * CLIENTS, 2 * CALLS).cpu_per_call
            rounds.append((full.cpu_per_call, recommend_cpu(model, histories), route, full.seconds))
            memory.append(server.process.memory_info().rss)
        ours_cpu, recommend, route, seconds = np.min(rounds, axis=0)
        halves = [ours(fetching, CALLS // 2, CALLS / seconds / 2) for _ in range(ROUNDS)]
        memory.append(server.process.memory_info().rss)
        confirmed = ours([client.confirming() for client in clients], CALLS)

    yield Figure(
        "CPU of a next-track call, over one recommend and five bare calls",
        ours_cpu / (recommend + BARE_CALLS_ALLOWED * route),
        at_most=1,
        detail=f"{microseconds(ours_cpu)} against {microseconds(recommend)} and "
        f"5 of {microseconds(route)}",
    )
    yield Figure("Next-track calls at full load", CALLS / seconds, "a second")
    # One stall of the machine decides a round's p99, so the middle round counts.
    waits = [np.quantile(half.latencies, [0.5, 0.99]) for half in halves]
    median, worst = sorted(waits, key=lambda pair: pair[1] / pair[0])[ROUNDS // 2]
    detail = f"{worst * 1e3:.2f} ms against {median * 1e3:.2f} ms"
    yield Figure("p99 over the median, at half load", worst / median, at_most=5, detail=detail)
    yield Figure("Next-track calls with their events", CALLS / 2 / confirmed.seconds, "a second")
    yield Figure("CPU of a next-track call and its event", 2e6 * confirmed.cpu_per_call, "µs")
    calls = sum(len(outcome.latencies) for outcome in outcomes)
    errors = sum(outcome.errors for outcome in outcomes)
    yield Figure("Errors", errors, "calls", at_most=0, detail=f"of {calls:,}")
    yield Figure(
        f"Memory after {ROUNDS * (CALLS + CALLS // 2):,} calls, over before",
        memory[-1] / memory[0],
        at_most=1.05,
        detail=", ".join(f"{size / 1e6:.0f}" for size in memory) + " MB",
    )
