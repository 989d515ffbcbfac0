"""Ten times the paper within a memory budget, and corpora of awkward shapes."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.harness import Figure, best_time
from benchmarks.synthetic import PAPER, Shape, synthetic_corpus
from segue.catalog.catalog import Catalog
from segue.core.errors import InputError
from segue.corpus.corpus import Corpus
from segue.graph.counting.partitions import Partitions, write_partition
from segue.models.in_parts import fit_in_parts
from segue.models.walks.model import Hierarchical

LONG_PLAYLIST = 100_000


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gigabytes: float
    """Of memory that no file backs."""
    model_gigabytes: float


def run() -> Iterator[Figure]:
    yield from _awkward_shapes()
    with tempfile.TemporaryDirectory() as name:
        small, large = Path(name) / "1", Path(name) / "10"
        _alone(_store, PAPER, small)
        _alone(_store, PAPER.times(10), large)
        tight = _alone(_fit, small, "1.1GB")
        once, tenfold = _alone(_fit, small, "8GB"), _alone(_fit, large, "8GB")
    for name, cost, budget in ("the paper's size", tight, 1.1), ("ten times the paper", tenfold, 8):
        name = f"peak memory at {name} with --memory {budget}GB, mapped files aside"
        detail = f"a model of {cost.model_gigabytes:.3g} GB"
        yield Figure(name, cost.peak_gigabytes, "GB", at_most=budget, detail=detail)
    name = "from Parquet to a saved model, ten times the paper over once"
    yield _ratio(name, tenfold.seconds, once.seconds, 20)
    yield _ratio(f"{name}, in processor time", tenfold.cpu_seconds, once.cpu_seconds, 20)


def _ratio(name: str, seconds: float, base: float, at_most: float) -> Figure:
    detail = f"{seconds:.3g} s against {base:.3g} s"
    return Figure(name, seconds / base, at_most=at_most, detail=detail)


def _awkward_shapes() -> Iterator[Figure]:
    def fitting(corpus: Corpus) -> float:
        return best_time(lambda: Hierarchical.fit(corpus))

    # Each is set against an ordinary corpus with as many pairs within the horizon.
    one = pl.DataFrame({"playlist": ["all"]})
    tracks = synthetic_corpus(Shape(100, LONG_PLAYLIST * 2, LONG_PLAYLIST, 20_000)).listed
    plays = np.arange(LONG_PLAYLIST, dtype=np.int32)
    long = Corpus(tracks, np.array([0, LONG_PLAYLIST]), plays, one)
    many = pl.select(playlist=pl.int_range(200).cast(pl.String))
    cut = replace(long, offsets=np.arange(0, LONG_PLAYLIST + 1, 500), playlists=many)
    name = "fit of one playlist of 100,000 tracks, over the same plays in 200 playlists"
    yield _ratio(name, fitting(long), fitting(cut), 1.5)

    start = time.perf_counter()
    try:
        Hierarchical.fit(long, horizon=None)
        outcome = "it fits on this machine"
    except InputError as error:
        outcome = str(error)
    name = "time to refuse that playlist with horizon=None"
    yield Figure(name, time.perf_counter() - start, "s", at_most=1, detail=outcome)

    plain = synthetic_corpus(PAPER.times(0.2))
    plays = plain.plays.copy()
    plays[plain.offsets[:-1]] = 0
    name = "fit with one track opening all 200,000 playlists, over the fit without it"
    yield _ratio(name, fitting(replace(plain, plays=plays)), fitting(plain), 1.5)


def _alone(work: Callable, *arguments):
    """In a process of its own, so that its memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def _store(shape: Shape, folder: Path) -> None:
    corpus = synthetic_corpus(shape)
    folder.mkdir()
    corpus.listed.tracks.write_parquet(folder / "tracks.parquet")
    write_partition(corpus, folder / "playlists.parquet")


def _fit(folder: Path, memory: str) -> Cost:
    Hierarchical.fit(synthetic_corpus(PAPER.times(0.001)))  # Loads the kernels.
    readings, over = [], threading.Event()

    def watch() -> None:
        while not over.wait(0.01):
            status = Path("/proc/self/status").read_text()
            readings.append(int(status.split("RssAnon:")[1].split()[0]) * 1024)

    threading.Thread(target=watch, daemon=True).start()
    start, cpu_start = time.perf_counter(), time.process_time()
    catalog = Catalog(pl.read_parquet(folder / "tracks.parquet"))
    partitions = Partitions(catalog, [folder / "playlists.parquet"])
    fit_in_parts(partitions, "hierarchical", folder / "model", memory=memory)
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    over.set()
    size = sum(path.stat().st_size for path in (folder / "model").iterdir())
    return Cost(seconds, cpu_seconds, max(readings) / 1e9, size / 1e9)
