"""The experiment of Nunes, Leite and Figueiredo (arXiv 1911.04273): likelihood by split."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from segue.core import progress
from segue.core.arrays import row_numbers
from segue.core.forking import refuse_after_fork
from segue.corpus.augment import augment
from segue.corpus.corpus import Corpus
from segue.corpus.splits import Split, deal, split_by_playlist
from segue.evaluation.next_track import likelihood
from segue.evaluation.report import data_facts, report, split_facts
from segue.models.walks.model import SMOOTHINGS, Hierarchical, MultiHop, SingleHop

MODELS = (SingleHop, MultiHop, Hierarchical)
TRAIN_PERCENTS = (50, 70, 90)
CLEAN, LEAKING = "clean", "leaking"


def paper_experiment(corpus: Corpus, seed: int = 0, smoothing: str = SMOOTHINGS[0]) -> pl.DataFrame:
    """A row for each order, split and model. Every test transition is scored."""
    refuse_after_fork()
    facts = {"seed": seed, "smoothing": smoothing, **data_facts(corpus)}
    rows = []
    with progress.task("Fitting and testing", 2 * len(TRAIN_PERCENTS) * len(MODELS)) as advance:
        for order, percent, split in _splits(corpus, seed):
            named = {"order": order, "split": f"{percent}/{100 - percent}"}
            for row in _likelihoods(split, seed, smoothing):
                rows.append(named | row | facts)
                advance(1)
    return report(rows)


def _splits(corpus: Corpus, seed: int) -> Iterator[tuple[str, int, Split]]:
    for percent in TRAIN_PERCENTS:
        split = split_by_playlist(corpus, (100 - percent) / 100, seed)
        yield (
            CLEAN,
            percent,
            replace(split, train=augment(split.train, np.random.default_rng(seed))),
        )
    # The paper's order: genres are voted from all playlists, and copies land on both sides.
    voted = replace(corpus, listed=corpus.catalog)
    copies = augment(voted, np.random.default_rng(seed))
    for percent in TRAIN_PERCENTS:
        train, test = deal(np.arange(len(copies)), (100 - percent) / 100, seed)
        yield LEAKING, percent, Split.of(copies.select(train), copies.select(test))


def _likelihoods(split: Split, seed: int, smoothing: str) -> Iterator[dict[str, Any]]:
    offsets, positions, facts = split.test.offsets, split.positions(), split_facts(split)
    playlists = row_numbers(offsets)[positions]
    for kind in MODELS:
        model = kind.fit(split.train, smoothing=smoothing)
        logs = model.log_probabilities(offsets, split.plays_for(model.catalog), positions)
        yield {"model": kind.name, **likelihood(logs, playlists, seed), **facts}
