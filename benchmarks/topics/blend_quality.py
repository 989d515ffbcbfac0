"""The blend against tuned rivals and the paper's models, on playlists that it has not seen."""

import json
from collections.abc import Iterator

import numpy as np
import polars as pl

import segue
from benchmarks.harness import Figure, real_corpus
from benchmarks.tune_rivals import TUNED
from segue.models.registry import RIVALS

SEEDS = (1, 2, 3)
"""The blend was developed on seeds 100 and up."""
BLEND, IDS_ALONE = "blend", "blend ids_only=true"
POST_AND_PAPER = ("hierarchical", "multi-hop", "single-hop", "hmm", "best-playlists")
MEASURES = {"mrr": "MRR at 20", "fresh_mrr": "fresh MRR at 20", "r_precision": "R-precision"}
TARGETS = {
    "buried_treasure": {},
    "yes_complete": {"mrr": 1, "fresh_mrr": 1, "r_precision": 1.05},
    "wfmu": {"mrr": 1.5, "fresh_mrr": 1, "r_precision": 1.05},
}
CONTINUERS = 2
"""So many rivals also run as they were tuned for continuation: the best on validation."""
FEW_PLAYLISTS, FEW_DRAWS = 20, 20


def run() -> Iterator[Figure]:
    yield from _with_few_playlists()
    for name, targets in TARGETS.items():
        models = [BLEND, IDS_ALONE, *POST_AND_PAPER, *_rivals(name)]
        experiment = segue.Experiment(
            real_corpus(name), models, seed=SEEDS, tuning="none", generated=0
        )
        rows = {row["model"]: row for row in experiment.pooled.to_dicts()}
        for measure in MEASURES:
            yield lead(name, rows, BLEND, measure, targets.get(measure))
            yield lead(name, rows, IDS_ALONE, measure, None)
        yield from _perplexities(name, rows)
        yield from _table(name, experiment.pooled)


def _with_few_playlists() -> Iterator[Figure]:
    """So few leave nothing to tune on, so here the rivals keep their defaults."""
    corpus, reports = real_corpus("buried_treasure"), []
    for draw in range(1, FEW_DRAWS + 1):
        order = np.random.default_rng(draw).permutation(len(corpus))
        train, test = map(corpus.select, np.split(order, [FEW_PLAYLISTS]))
        options = {"test": test, "tuning": "hiding", "continued": 0, "generated": 0}
        reports.append(segue.evaluate(train, [BLEND, *RIVALS], **options))
    means = pl.concat(reports).group_by("model").agg(pl.mean("mrr", "perplexity"))
    mrr, perplexity = (dict(means.select("model", name).rows()) for name in ("mrr", "perplexity"))
    best, name = max(RIVALS, key=mrr.__getitem__), f"{FEW_PLAYLISTS} playlists of buried_treasure"
    detail = f"{mrr[BLEND]:.4f} against {mrr[best]:.4f} of {best}"
    yield Figure(f"{name}: MRR at 20 over the best rival's", mrr[BLEND] / mrr[best], detail=detail)
    ratio = perplexity["popularity"] / perplexity[BLEND]
    yield Figure(f"{name}: the perplexity of popularity over the blend's", ratio, at_least=1)


def _rivals(corpus: str) -> list[str]:
    tuned = json.loads(TUNED.read_text())[corpus].values()
    continuers = sorted((t["continuation"] for t in tuned), key=lambda t: -t["on validation"])
    chosen = [*(t["next track"] for t in tuned), *continuers[:CONTINUERS]]
    return list(dict.fromkeys(t["model"] for t in chosen))


def lead(corpus: str, rows: dict, model: str, measure: str, at_least: float | None) -> Figure:
    ours = rows[model]
    rival = rows[ours[f"{measure}_against"]]
    low, high, p = (ours[f"{measure}_{end}"] for end in ("lead_low", "lead_high", "p"))
    return Figure(
        f"{corpus}: {MEASURES[measure]} of {model} over the best tuned rival's",
        ours[measure] / rival[measure],
        at_least=at_least,
        detail=f"{ours[measure]:.4f} against {rival[measure]:.4f} of {rival['model']}; "
        f"lead {low:.4f} to {high:.4f}, p = {p:.2g}",
    )


def _perplexities(corpus: str, rows: dict) -> Iterator[Figure]:
    known = {name: row["perplexity"] for name, row in rows.items() if row["perplexity"]}
    popularity = next(name for name in known if name.startswith("popularity"))
    for other in (popularity, min(POST_AND_PAPER[:3], key=known.__getitem__)):
        yield Figure(
            f"{corpus}: the perplexity of {other.split()[0]} over the blend's",
            known[other] / known[BLEND],
            at_least=1,
            detail=f"{known[BLEND]:,.0f} against {known[other]:,.0f}",
        )


def _table(corpus: str, pooled: pl.DataFrame) -> Iterator[Figure]:
    for row in pooled.to_dicts():
        others = [f"{name} {row[name]:.3f}" for name in ("hit_rate", "fresh_mrr", "r_precision")]
        perplexity = [f"perplexity {row['perplexity']:,.0f}"] if row["perplexity"] else []
        detail = ", ".join(others + perplexity)
        yield Figure(f"{corpus}: {row['model']}", row["mrr"], "MRR", detail=detail)
