"""What a small change costs, as whole commands, in a real library and at the paper's size."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

import segue
from benchmarks.harness import Figure, corpus_path
from benchmarks.synthetic import CACHE, PAPER, RECIPE, synthetic_corpus
from segue.core.arrays import row_numbers

SEGUE = Path(sys.executable).with_name("segue")
NEW = {"track_id": "new:1", "artist": "Nobody Yet", "title": "A New Song"}
REPEATS = 3


def run() -> Iterator[Figure]:
    small, large = _costs("yes_complete"), _costs("paper")
    for work in small:
        detail = f"{large[work]:.2f} s against {small[work]:.2f} s"
        name = f"CPU to {work}, paper's size over yes_complete"
        yield Figure(name, large[work] / small[work], at_most=3, detail=detail)
    for name in ("yes_complete", "paper"):
        with library_copy(name) as library:
            before = _opening(library)
            seconds(library, "import", write_playlist(library, "m3u"))
            after = _opening(library)
        detail = f"{after:.3f} s against {before:.3f} s"
        name = f"CPU to open the corpus after that import, over before it, {name}"
        yield Figure(name, after / before, detail=detail)


@contextmanager
def library_copy(name: str) -> Iterator[Path]:
    """A library of "yes_complete" or of the "paper"'s size, to change. The original is kept."""
    original = CACHE / f"library-{name}-{RECIPE}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        library = Path(scratch) / "library"
        if not original.exists():
            source = _paper_plays(Path(scratch)) if name == "paper" else corpus_path(name)
            seconds(library, "import", source)
            library.rename(original)
        shutil.copytree(original, library)
        yield library


def write_playlist(library: Path, format: str) -> Path:
    """Beside the library: the first two tracks of its first playlist, and then the `NEW` one."""
    snapshot = segue.Library(library).snapshot()
    known = snapshot["tracks"][
        snapshot.rows("playlists", np.zeros(1, int))["tracks"][0][:2]
    ].select(*NEW)
    tracks, path = pl.concat([known, pl.DataFrame(NEW)]), library.with_name(f"three.{format}")
    if format == "csv":
        tracks.with_columns(playlist=pl.lit("three")).write_csv(path)
    else:
        lines = (f"#EXTINF:200,{a} - {t}\nMusic/{a}/{t}.mp3\n" for _, a, t in tracks.iter_rows())
        path.write_text("#EXTM3U\n" + "".join(lines), "utf-8")
    return path


def seconds(library: Path, *arguments: str | Path) -> float:
    """The processor time of one command."""

    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, environment = spent(), os.environ | {"SEGUE_LIBRARY": str(library)}
    subprocess.run([SEGUE, *arguments], check=True, capture_output=True, env=environment)
    return spent() - start


def _costs(name: str) -> dict[str, float]:
    rounds = []
    for _ in range(REPEATS):
        with library_copy(name) as library:
            m3u, csv = write_playlist(library, "m3u"), write_playlist(library, "csv")
            names = segue.Library(library).snapshot().columns("imported", "playlist")["playlist"]
            remove = "playlists", "remove", "--yes"
            rounds.append(
                {
                    "import three tracks as M3U": seconds(library, "import", m3u),
                    "remove that playlist": seconds(library, *remove, m3u),
                    "import three tracks as CSV with ids": seconds(library, "import", csv),
                    "remove an old playlist": seconds(library, *remove, names[len(names) // 2]),
                }
            )
    return pl.DataFrame(rounds).min().row(0, named=True)


def _opening(library: Path) -> float:
    def once() -> float:
        start = time.process_time()
        segue.Library(library).corpus()
        return time.process_time() - start

    return min(once() for _ in range(REPEATS))


def _paper_plays(folder: Path) -> Path:
    corpus = synthetic_corpus(PAPER)
    plays = corpus.listed.tracks[corpus.plays].with_columns(playlist=row_numbers(corpus.offsets))
    plays.write_parquet(folder / "plays.parquet")
    return folder / "plays.parquet"
