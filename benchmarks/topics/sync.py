"""A first sync of a large Subsonic library beside yes_complete, and one with no change."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Figure, corpus_path, real_corpus
from segue.formats.read import read_sources
from segue.library.library import Library
from tests.connectors.standins.navidrome import PASSWORD, Navidrome, song

SIZES = (10_000, 100_000, 300_000)
# The child reports its own peak: the figure from `wait4` would include this process's at the fork.
COMMAND = """
import atexit, time
from benchmarks.harness import peak_gigabytes
from segue.cli.main import main
atexit.register(lambda: print(time.process_time(), peak_gigabytes()))
main()
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU, {self.gigabytes:.2f} GB"


def run() -> Iterator[Figure]:
    names = real_corpus("yes_complete").tracks.select("artist", "title").drop_nulls().rows()
    with tempfile.TemporaryDirectory() as folder:
        before = Library(Path(folder, "before"))
        before.add(read_sources(corpus_path("yes_complete")))
        listed = before.catalog().tracks["track_id"]
        costs = {}
        for size in SIZES:
            library = Library(shutil.copytree(before.path, Path(folder, str(size))))
            with _server(size, names) as server:
                costs[size] = _sync(server, library)
                if size == 100_000:
                    again = _sync(server, library)
                    owned = library.snapshot().external_ids("subsonic")["track_id"]
                    matched = owned.is_in(library.resolve(listed)).sum()
    small, usual, large = (costs[size] for size in SIZES)
    yield Figure(
        "first sync of 100,000 tracks", usual.gigabytes, "GB", at_most=1, detail=f"{usual}"
    )
    for name, ratio, limit, other in (
        ("10,000 to 100,000", usual.cpu_seconds / small.cpu_seconds, 10, small),
        ("100,000 to 300,000", large.cpu_seconds / usual.cpu_seconds, 3.3, large),
    ):
        yield Figure(f"growth of CPU time, {name} tracks", ratio, at_most=limit, detail=f"{other}")
    unchanged = again.cpu_seconds / usual.cpu_seconds
    yield Figure(
        "CPU time of a sync with no change, over the first",
        unchanged,
        at_most=0.1,
        detail=f"{again}",
    )
    planted = min(len(names), len(range(0, 100_000, 3)))
    detail = f"{matched:,} of {planted:,}, in capitals and as remasters"
    yield Figure(
        "tracks of yes_complete that were matched", 100 * matched / planted, "%", detail=detail
    )


def _server(size: int, names: list[tuple[str, str]]) -> Navidrome:
    """A third of its songs are the corpus's, written otherwise. A fifth have been played."""
    songs = []
    for i in range(size):
        artist, title = f"Artist {i // 36}", f"Song {i}"
        if i % 3 == 0 and i // 3 < len(names):
            artist, title = names[i // 3][0].upper(), f"{names[i // 3][1]} (2011 Remaster)"
        tags = {"album": f"Album {i // 12}", "track": i % 12 + 1, "genre": f"Genre {i // 360 % 40}"}
        tags["albumId"] = f"{i // 12:022x}"
        plays = {"playCount": i % 7 + 1, "played": "2026-05-01T10:00:00Z"} if i % 5 == 0 else {}
        songs.append(song(f"{i:022x}", artist, title, year=1960 + i % 60, **tags, **plays))
    server = Navidrome(songs)
    server.scan = 1
    for start in range(50):
        server.add_playlist(f"List {start}", [s["id"] for s in songs[start :: size // 100]])
    return server


def _sync(server: Navidrome, library: Library) -> Cost:
    arguments = ["sync", "subsonic", "--url", server.address, "--listener", "ada"]
    settings = {"SEGUE_SUBSONIC_PASSWORD_ADA": PASSWORD, "SEGUE_LIBRARY": str(library.path)}
    ours = {name: value for name, value in os.environ.items() if not name.startswith("SEGUE_")}
    start = time.perf_counter()
    output = subprocess.run(
        [sys.executable, "-c", COMMAND, *arguments],
        env=ours | settings,
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    return Cost(time.perf_counter() - start, *map(float, output.split()[-2:]))
