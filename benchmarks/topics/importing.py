"""How `segue import` grows with its input, what a rescan costs, and how fast names are found."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import polars as pl
from rapidfuzz import fuzz, process

from benchmarks import personal_files
from benchmarks.harness import Figure, best_time, speedup
from benchmarks.synthetic import PAPER, synthetic_corpus
from segue.catalog.matching import search_tracks
from segue.corpus.corpus import Corpus
from segue.formats.read import data_set_plays

KINDS = {
    "plays of history": (personal_files.write_history, 1_000_000),
    "M3U files": (personal_files.write_playlists, 10_000),
    "tagged files": (personal_files.write_music, 100_000),
}
# Start-up is left out, as it would flatter the growth.
MEASURED_IMPORT = """
import atexit, time
import segue.formats.read, segue.storage.adding, segue.storage.store
from benchmarks.harness import peak_gigabytes
from segue.cli.main import main
memory, start = peak_gigabytes(), time.process_time()
atexit.register(
    lambda: print(time.process_time() - start, peak_gigabytes() - memory, peak_gigabytes())
)
main()
"""


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    whole_gigabytes: float
    """With what the program takes to start."""


def run() -> Iterator[Figure]:
    for kind, (write, size) in KINDS.items():
        with tempfile.TemporaryDirectory() as name:
            small, large = Path(name, "small"), Path(name, "large")
            write(small, size // 10)
            write(large, size)
            yield from _growth(f"import {size:,} {kind}", _import(small), first := _import(large))
            if write is personal_files.write_music:
                yield speedup("rescan against first scan", _import(large).seconds, first.seconds)
    yield _small_machine()
    corpus = synthetic_corpus(PAPER)
    yield _numbering(corpus)
    yield from _searching(corpus)


def _import(folder: Path) -> Cost:
    arguments = ["import", folder, "--listener", "me", "--library", folder.with_suffix(".library")]
    command = [sys.executable, "-c", MEASURED_IMPORT, *map(str, arguments)]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return Cost(*map(float, output.splitlines()[-1].split()))


def _small_machine() -> Figure:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "all")
        personal_files.write_music(folder / "music", 50_000)
        personal_files.write_history(folder / "history", 100_000)
        megabytes = 1000 * _import(folder).whole_gigabytes
    return Figure(
        "peak memory to import 50,000 tracks and 100,000 plays", megabytes, "MB", at_most=512
    )


def _growth(name: str, small: Cost, large: Cost) -> Iterator[Figure]:
    """Linear growth is 10; a fifth more allows for caches and sorting."""
    for what, unit, less, more in zip(
        ("CPU time", "memory"), ("s", "GB"), small[:2], large[:2], strict=True
    ):
        detail = f"{more:.3g} {unit} against {less:.3g} {unit}"
        yield Figure(f"{name}: {what} over a tenth as many", more / less, at_most=12, detail=detail)


def _numbering(corpus: Corpus) -> Figure:
    frame = data_set_plays(corpus).select("playlist", pl.col("track_id").cast(pl.String))
    table = pd.DataFrame({column.name: column.to_numpy() for column in frame})
    ours = best_time(lambda: Corpus.from_frame(frame), 2)
    theirs = best_time(lambda: [pd.factorize(table[name]) for name in table], 2)
    return speedup(f"from_frame of {frame.height:,} plays against pandas.factorize", ours, theirs)


def _searching(corpus: Corpus) -> Iterator[Figure]:
    catalog = corpus.catalog
    names = catalog.tracks.select(pl.format("{} - {}", "artist", "title")).to_series().to_list()
    name = names[len(names) // 2]
    typed = {
        "as typed": [name[:length] for length in range(1, len(name) + 1, 3)],
        "with a typo": [name[1] + name[0] + name[2:]],
    }
    for kind, texts in typed.items():
        ours = best_time(lambda texts=texts: [search_tracks(catalog, text) for text in texts])
        theirs = best_time(
            lambda texts=texts: [process.extract(t, names, scorer=fuzz.WRatio) for t in texts], 1
        )
        title = f"search {len(names):,} tracks {kind}, against RapidFuzz over all"
        yield speedup(title, ours / len(texts), theirs / len(texts), 2)
