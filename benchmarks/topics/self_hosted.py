"""`segue serve` on a tagged collection of 50,000 tracks, for listeners with long histories.

A history is made up: a few tracks are played far more than others, up to today, and a tenth of
the plays are of tracks that are not in the collection.
"""

import shutil
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import httpx
import numpy as np
import polars as pl
import psutil

import segue
from benchmarks.harness import Figure, peak_gigabytes
from benchmarks.load import serving
from benchmarks.personal_files import described, write_music
from benchmarks.synthetic import CACHE
from segue.storage.schema import steps_after

TRACKS = 50_000
PLAYS = {"short": 3_000, "usual": 100_000, "long": 300_000, "longest": 500_000}
ROUNDS, CALLS = 5, 8


def drawn_tracks(plays: int, seed: int) -> pl.DataFrame:
    rng, among = np.random.default_rng(seed), TRACKS * 10 // 9
    chances = 1 / (100 + np.random.default_rng(0).permutation(among))
    return described(rng.choice(among, plays, p=chances / chances.sum()))


def kept_library() -> Path:
    folder = CACHE / f"self-hosted-{zlib.crc32(repr((steps_after(0), PLAYS)).encode()):08x}"
    if not (folder / "done").exists():
        shutil.rmtree(folder, ignore_errors=True)
        write_music(folder / "music", TRACKS)
        library = segue.Library(folder / "library")
        library.import_(folder / "music")
        for name, plays in PLAYS.items():
            ago = 600 * pl.int_range(plays, 0, -1)
            history = drawn_tracks(plays, plays).select(
                "artist", "title", "album", played_at=pl.from_epoch(int(time.time()) - ago)
            )
            history.write_csv(folder / f"{name}.csv")
            library.import_(folder / f"{name}.csv", listener=name)
            library.bans.add(name, artist="Artist 7")
        library.model()
        library.database.query("PRAGMA wal_checkpoint(TRUNCATE)")
        (folder / "done").touch()
    return folder / "library"


class Person:
    def __init__(self, client: httpx.Client) -> None:
        self._client, self._numbers = client, count()
        self._heard = drawn_tracks(1_000, 1).iter_rows(named=True)

    def ask(self, method: str, path: str, body: object = None) -> httpx.Response:
        return self._client.request(method, f"/api/v1/{path}", json=body).raise_for_status()

    def scrobble(self) -> None:
        track = next(self._heard)
        names = {"artist_name": track["artist"], "track_name": track["title"]}
        listen = {"listened_at": int(time.time()) + next(self._numbers), "track_metadata": names}
        body = {"listen_type": "single", "payload": [listen]}
        self._client.post("/1/submit-listens", json=body).raise_for_status()

    def listen(self) -> None:
        self.scrobble()
        self.ask("POST", "stations/fm/next")
        self.ask("GET", "bans")

    def see_profile(self) -> None:
        self.ask("GET", "profile")

    def open_station(self) -> None:
        self.ask("PUT", "stations/fm", {})

    def use_everything(self) -> None:
        self.open_station()
        for number in range(200):
            (track,) = self.ask("POST", "stations/fm/next").json()["tracks"]
            kind = "liked" if number % 20 == 0 else "skipped" if number % 5 == 0 else "played"
            event = {"id": f"e{number}", "kind": kind, "station_id": "fm", "pick": track["pick"]}
            self.ask("POST", "events", event)
        id = track["track_id"]
        for _ in range(10):
            self.listen()
            self.ask("POST", "generate", {"start": [id], "owned": True})
        self.ask("POST", "mixes", {"name": "Daily"})
        pages = ("me", "profile", "profile/timeline", "imports", "advice", "events", "export")
        for path in (*pages, "search?q=song 12", f"similar?track_id={id}"):
            self.ask("GET", path)

    def import_and_refit(self) -> None:
        playlist = drawn_tracks(30, 2).select("artist", "title", playlist=pl.lit("new")).write_csv()
        for path, content in ("imports?name=new.csv", playlist), ("refit", None):
            job = self._client.post(f"/api/v1/{path}", content=content).raise_for_status().json()
            while (state := self.ask("GET", f"jobs/{job['id']}").json()["state"]) != "done":
                assert state != "failed"
                time.sleep(0.5)
            self.listen()


@contextmanager
def served(folder: Path, *names: str) -> Iterator[tuple[psutil.Process, list[Person]]]:
    listeners = segue.Library(folder).listeners
    with serving(folder) as server:
        logins = ({"Authorization": f"Token {listeners.add_token(n, 'owner ')}"} for n in names)
        clients = [httpx.Client(base_url=server.origin, headers=h, timeout=300) for h in logins]
        yield server.process, list(map(Person, clients))


def cpu(process: psutil.Process, work: Callable[[], object], calls: int = 1) -> float:
    before = sum(process.cpu_times()[:2])
    for _ in range(calls):
        work()
    return (sum(process.cpu_times()[:2]) - before) / calls


def growth(process: psutil.Process, people: list[Person]) -> Iterator[Figure]:
    def compared(name: str, short: float, long: float, at_most: float | None = 2) -> Figure:
        detail = f"{long * 1e3:.1f} ms of CPU against {short * 1e3:.1f}"
        return Figure(f"{name}: 300,000 plays over 3,000", long / short, "x", None, at_most, detail)

    cold = [cpu(process, person.open_station) for person in people]
    yield compared("The first call after a start", *cold, at_most=None)
    works = {
        "A scrobble, the next pick and GET /bans": [Person.listen],
        "GET /profile": [Person.see_profile],
        "A scrobble and GET /profile": [Person.scrobble, Person.see_profile],
        "Opening a station five times": [Person.open_station] * 5,
        "A scrobble and opening a station": [Person.scrobble, Person.open_station],
    }
    for name, steps in works.items():
        rounds = [
            [cpu(process, lambda p=p, s=steps: [step(p) for step in s], CALLS) for p in people]
            for _ in range(ROUNDS)
        ]
        yield compared(name, *np.median(rounds, axis=0))


def _peak(name: str, process: psutil.Process) -> Figure:
    return Figure(name, 1000 * peak_gigabytes(process.pid), "MB", at_most=512)


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(kept_library(), Path(scratch, "library")))
        segue.Library(folder).model()
        with served(folder, "usual") as (process, (person,)):
            person.use_everything()
            yield _peak("Peak memory to serve 50,000 tracks and 100,000 plays", process)
            person.import_and_refit()
            yield _peak("The same, after an import and a refit as well", process)
        with served(folder, "longest", "short", "long") as (process, (longest, *people)):
            before = peak_gigabytes(process.pid)
            size = len(longest.ask("GET", "export").content)
            more = 1000 * (peak_gigabytes(process.pid) - before)
            detail = f"for {size / 1e6:.0f} MB of JSON"
            yield Figure("Further memory to export 500,000 plays", more, "MB", None, 50, detail)
            yield from growth(process, people)
