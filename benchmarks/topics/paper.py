"""The paper's models: fitting against SciPy, walking against markovify, and opening."""

import gc
import random
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice, pairwise
from multiprocessing import get_context
from pathlib import Path

import markovify
import numpy as np
from scipy import sparse

import segue
from benchmarks.harness import Figure, best_time, peak_gigabytes, real_corpus, speedup
from benchmarks.synthetic import PAPER, synthetic_corpus
from segue.catalog.catalog import Catalog
from segue.corpus.corpus import Corpus
from segue.models.storage import load_predictor, save_predictor
from segue.models.walks.model import Hierarchical, MultiHop

LAYERS = ("genre", "artist")
HORIZON = 20
WALKS, LENGTH = 100_000, 100
MARKOVIFY_STEPS = 500_000


def run() -> Iterator[Figure]:
    synthetic = synthetic_corpus(PAPER)
    with ProcessPoolExecutor(1, get_context("spawn")) as alone:
        peak = alone.submit(_peak_of_fit).result()
    name = "peak memory to load and fit hierarchical, paper's size"
    yield Figure(name, peak, "GB", at_most=2)
    yield from _fit_and_walk("paper's size", synthetic, repeats=1)
    yield from _opening(synthetic)
    yield from _fit_and_walk("yes_complete", real_corpus("yes_complete"), repeats=2)


def _peak_of_fit() -> float:
    Hierarchical.fit(synthetic_corpus(PAPER))
    return peak_gigabytes()


def _fit_and_walk(name: str, corpus: Corpus, repeats: int) -> Iterator[Figure]:
    # Both sides start from names that are not yet codes.
    fitting = best_time(lambda: Hierarchical.fit(_unused(corpus)))
    start = corpus.listed.tracks["track_id"][int(corpus.plays[0])]
    ours = best_time(lambda: segue.fit(_unused(corpus), "hierarchical").generate(2, start, seed=0))
    totals: list[float] = []
    theirs = best_time(lambda: totals.extend(_scipy_totals(_unused(corpus))), repeats)
    hierarchical = Hierarchical.fit(corpus)
    built = [hierarchical.graph(layer).weights.sum(dtype=float) for layer in hierarchical.layers]
    np.testing.assert_allclose(built, totals[:3], rtol=0.01)
    yield speedup(f"fit hierarchical against SciPy's COO-to-CSR sums, {name}", fitting, theirs, 8)
    yield speedup(f"the same with its first playlist, {name}", ours, theirs, 12)

    theirs = _markovify_rate(corpus)
    for model, at_least in ((MultiHop.fit(corpus, horizon=1), 60), (hierarchical, 8)):

        def walk(model=model):
            model.walk(WALKS, LENGTH, np.random.default_rng(0))

        first, ours = best_time(walk, 1), WALKS * LENGTH / best_time(walk)
        yield Figure(
            f"walk {model.name} against markovify compiled, {name}",
            ours / theirs,
            at_least=at_least,
            detail=f"{ours / 1e6:.3g} against {theirs / 1e6:.3g} million steps a second; "
            f"the first call, which builds the tables, took {first:.2g} s",
        )


def _unused(corpus: Corpus) -> Corpus:
    """With nothing derived and kept from an earlier fit."""
    return Corpus(Catalog(corpus.listed.tracks), corpus.offsets, corpus.plays, corpus.playlists)


def _scipy_totals(corpus: Corpus) -> Iterator[float]:
    """Builds the three graphs. One matrix for each gap is faster than one for all the pairs."""
    tracks = len(corpus.catalog)
    codings = [corpus.catalog.attribute(layer)[:2] for layer in LAYERS]
    ends = np.repeat(corpus.offsets[1:], np.diff(corpus.offsets))
    remaining = (ends - np.arange(len(corpus.plays))).astype(np.int32)
    for codes, size in [*codings, (np.arange(tracks, dtype=np.int32), tracks)]:
        values, graph = codes[corpus.plays], sparse.csr_array((size, size), dtype=np.float32)
        for gap in range(1, HORIZON + 1):
            inside = remaining[:-gap] > gap
            pairs = values[:-gap][inside], values[gap:][inside]
            weights = np.full(len(pairs[0]), np.exp(1 - gap), np.float32)
            graph += sparse.coo_array((weights, pairs), (size, size)).tocsr()
        yield graph.data.sum(dtype=float)


def _markovify_rate(corpus: Corpus) -> float:
    """Steps a second on the chain of neighbouring tracks."""
    plays = corpus.plays.tolist()
    playlists = [plays[start:stop] for start, stop in pairwise(corpus.offsets.tolist())]
    gc.disable()
    chain = markovify.Chain(playlists, state_size=1).compile(inplace=True)
    random.seed(0)

    def steps() -> Iterator[int]:
        while True:
            yield from chain.gen()

    seconds = best_time(lambda: list(islice(steps(), MARKOVIFY_STEPS)))
    gc.enable()
    return MARKOVIFY_STEPS / seconds


def _opening(large: Corpus) -> Iterator[Figure]:
    seconds = []
    for corpus in synthetic_corpus(PAPER.times(0.001)), large:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name) / "model"
            save_predictor(Hierarchical.fit(corpus), folder)
            seconds.append(best_time(lambda folder=folder: load_predictor(folder), 30))
    yield Figure(
        "opening a model of the paper's size, over one of a thousandth of it",
        seconds[1] / seconds[0],
        at_most=1.2,
        detail=f"{seconds[1] * 1e3:.2g} ms against {seconds[0] * 1e3:.2g} ms",
    )
