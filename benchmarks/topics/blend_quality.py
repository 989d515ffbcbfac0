"""The blend against the reference rivals and the paper's models, on playlists it has not seen."""

from collections.abc import Iterator

import numpy as np
import polars as pl

import segue
from benchmarks.harness import Figure, real_corpus
from segue.models.registry import RIVALS

SEEDS = (1, 2, 3)
"""The blend was developed on seeds 100 and up."""
PAPER_MODELS = ("hierarchical", "multi-hop", "single-hop")
TARGETS = {"yes_complete": (1.6, 1.5, 20), "wfmu": (1.35, 1.2, 10)}
MEASURES = {"mrr": "MRR at 20", "fresh_mrr": "MRR at 20 on fresh targets"}
FEW_PLAYLISTS, FEW_DRAWS = 20, 20


def run() -> Iterator[Figure]:
    small = real_corpus("buried_treasure")
    yield from _within_noise("buried_treasure", [_compare(small, seed) for seed in SEEDS])
    draws = [np.random.default_rng(s).permutation(len(small)) for s in range(1, FEW_DRAWS + 1)]
    few = [
        _compare(small.select(draw[:FEW_PLAYLISTS]), 1, test=small.select(draw[FEW_PLAYLISTS:]))
        for draw in draws
    ]
    yield from _within_noise(f"{FEW_PLAYLISTS} playlists of buried_treasure", few)

    for name, (*leads, perplexity_lead) in TARGETS.items():
        reports = [_compare(real_corpus(name), seed, *PAPER_MODELS) for seed in SEEDS]
        for (measure, label), lead in zip(MEASURES.items(), leads, strict=True):
            yield _lead(f"{name}: {label} over the best rival's", reports, measure, lead)
        means = _means(reports, "perplexity")
        best = min(PAPER_MODELS, key=means.__getitem__)
        yield Figure(
            f"{name}: the lowest perplexity of the paper's models over the blend's",
            means[best] / means["blend"],
            at_least=perplexity_lead,
            detail=f"{means['blend']:,.0f} against {means[best]:,.0f} of {best}",
        )


def _compare(
    corpus: segue.Corpus, seed: int, *others: str, test: segue.Corpus | None = None
) -> pl.DataFrame:
    models = ["blend", *RIVALS, *others]
    return segue.evaluate(
        corpus, models, test=test, seed=seed, tuning="hiding", continued=0, generated=0
    )


def _means(reports: list[pl.DataFrame], measure: str) -> dict[str, float]:
    return dict(
        pl.concat(r.select("model", measure) for r in reports).group_by("model").mean().rows()
    )


def _lead(name: str, reports: list[pl.DataFrame], measure: str, at_least: float) -> Figure:
    means = _means(reports, measure)
    best = max(RIVALS, key=means.__getitem__)
    detail = f"{means['blend']:.4f} against {means[best]:.4f} of {best}"
    return Figure(name, means["blend"] / means[best], at_least=at_least, detail=detail)


def _within_noise(name: str, reports: list[pl.DataFrame]) -> Iterator[Figure]:
    """A ratio may fall short of 1 by the width of the blend's interval, narrowed for a mean."""

    def floor(measure: str) -> float:
        value, high = (_means(reports, column)["blend"] for column in (measure, f"{measure}_high"))
        return round(1 - (high / value - 1) / len(reports) ** 0.5, 2)

    yield _lead(f"{name}: MRR at 20 over the best rival's", reports, "mrr", floor("mrr"))
    means = _means(reports, "perplexity")
    yield Figure(
        f"{name}: popularity's perplexity over the blend's",
        means["popularity"] / means["blend"],
        at_least=floor("perplexity"),
        detail=f"{means['blend']:,.0f} against {means['popularity']:,.0f}",
    )
