"""The blend against the largest GRU that a processor trains in a quarter of an hour.

It needs the `neural` extra. The trained networks are kept, so only the first run is slow.
"""

import zlib
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from typing import Any

import numpy as np

import segue
from benchmarks.harness import Figure, UnavailableError, real_corpus
from benchmarks.synthetic import CACHE
from benchmarks.topics.blend_quality import BLEND, SEEDS, lead
from segue.core.arrays import Arrays
from segue.models.rivals.gru import Gru

SMALL = {"width": 256, "dropout": 0.25, "rate": 0.005, "negatives": 2048}
SETTINGS = {
    "yes_complete": SMALL | {"epochs": 4, "hide": 10},
    "wfmu": SMALL | {"epochs": 6},
}


class KeptGru(Gru):
    @classmethod
    def learn(cls, corpus: segue.Corpus, settings: Mapping[str, Any]) -> Arrays:
        recipe = repr([(name, settings[name]) for name in sorted(cls.fitted)]).encode()
        path = CACHE / f"gru-{zlib.crc32(corpus.plays.tobytes() + recipe):08x}.npz"
        if not path.exists():
            import torch

            # Coarser arithmetic is several times faster.
            torch.set_float32_matmul_precision("medium")
            torch.set_flush_denormal(True)
            CACHE.mkdir(exist_ok=True)
            np.savez(path, **super().learn(corpus, settings))
        return dict(np.load(path))


def run() -> Iterator[Figure]:
    if find_spec("torch") is None:
        raise UnavailableError("the extra `neural` is not installed")
    for name, settings in SETTINGS.items():
        models, options = [BLEND, (KeptGru, settings)], {"tuning": "none", "generated": 0}
        experiment = segue.Experiment(real_corpus(name), models, seed=SEEDS, **options)
        rows = {row["model"]: row for row in experiment.pooled.to_dicts()}
        for measure in ("mrr", "fresh_mrr", "r_precision"):
            yield lead(name, rows, BLEND, measure, 1)
