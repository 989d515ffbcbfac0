"""From what each model answered at each position to its row of a report."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from segue.core.arrays import Array
from segue.evaluation import continuation
from segue.evaluation.contenders import Contender
from segue.evaluation.intervals import Figures, means
from segue.evaluation.next_track import gains, likelihood, ranking
from segue.evaluation.paired import Lead, paired_test
from segue.models.rivals.rival import Rival

PAIRED = ("hit_rate", "mrr", "ndcg", "fresh_mrr", "r_precision")
COUNTED = ("positions", "transitions", "continued", "generated")


class Outcome(NamedTuple):
    """Of one model, on one split or on several together."""

    entrant: Contender
    ranks: pl.DataFrame
    """A row per position."""
    continued: pl.DataFrame
    """A row per playlist that it continued."""
    facts: dict[str, Any]
    """The rest of its row."""


def pool(outcomes: Sequence[Outcome]) -> Outcome:
    """One model's outcomes as one. Samples add up; of other numbers, it has the mean."""
    facts: dict[str, Any] = {}
    for name in outcomes[0].facts:
        values = [outcome.facts[name] for outcome in outcomes]
        if isinstance(values[0], str):
            facts[name] = "; ".join(filter(None, dict.fromkeys(values)))
        elif None in values or name == "seed" or name.endswith(("_low", "_high")):
            facts[name] = None
        else:
            facts[name] = sum(values) if name in COUNTED else float(np.mean(values))
    ranks = pl.concat(outcome.ranks for outcome in outcomes)
    return Outcome(outcomes[0].entrant, ranks, pl.concat(o.continued for o in outcomes), facts)


def rows(outcomes: Sequence[Outcome], k: int, seed: int) -> Iterator[dict[str, Any]]:
    """A row for each of these models, which all took the same test."""
    leads: list[dict[str, Any]] = [{} for _ in outcomes]
    for measure in PAIRED:
        values = [_values(outcome, measure, k) for outcome in outcomes]
        for place, lead in enumerate(leads):
            lead |= _lead(outcomes, values, place, measure)
    for outcome, lead in zip(outcomes, leads, strict=True):
        figures = _figures(outcome, k, seed)
        yield {"model": outcome.entrant.label, **figures, **lead, **outcome.facts, "k": k}


def _figures(outcome: Outcome, k: int, seed: int) -> Figures:
    _, ranks, continued, facts = outcome
    playlists, logs = _numbers(ranks), ranks["log_probability"].to_numpy()
    whole = facts["positions"] == facts["transitions"] and facts["seed"] is not None
    length = None if whole else facts["transitions_per_playlist"]
    by_cut = {name: continued[name].to_numpy() for name in continuation.MEASURES}
    return {
        **likelihood(logs, playlists, seed, length),
        **ranking(ranks["rank"].to_numpy(), _fresh(ranks), playlists, k, seed),
        **means(by_cut, _numbers(continued), seed),
    }


def _values(outcome: Outcome, measure: str, k: int) -> pl.DataFrame:
    """The `playlist` and `value` of each case that a measure is the mean of."""
    if measure in continuation.MEASURES:
        return outcome.continued.select("playlist", value=measure)
    column = "fresh_rank" if measure.startswith("fresh_") else "rank"
    cases = outcome.ranks.drop_nulls(column)
    gain = gains(cases[column].to_numpy(), k)[measure.removeprefix("fresh_")]
    return cases.select("playlist", value=pl.Series(gain))


def _lead(
    outcomes: Sequence[Outcome], values: Sequence[pl.DataFrame], place: int, measure: str
) -> dict[str, Any]:
    """Over the best of the other rivals or, if there is none, of the other models."""
    others = [other for other in range(len(outcomes)) if other != place]
    rivals = [other for other in others if issubclass(outcomes[other].entrant.kind, Rival)]
    against, lead, ours = "", Lead(), values[place]
    if others and ours.height:
        best = max(rivals or others, key=lambda other: values[other]["value"].sum())
        against = outcomes[best].entrant.label
        lead = paired_test((ours["value"] - values[best]["value"]).to_numpy(), _numbers(ours))
    names = ("lead", "lead_low", "lead_high", "p")
    figures = {f"{measure}_{name}": value for name, value in zip(names, lead, strict=True)}
    return {f"{measure}_against": against, **figures}


def _fresh(ranks: pl.DataFrame) -> Array:
    return ranks["fresh_rank"].fill_null(0).to_numpy()


def _numbers(cases: pl.DataFrame) -> Array:
    """A playlist that several splits test on has one number, since it is one piece of evidence."""
    return cases["playlist"].rank("dense").cast(pl.Int64).to_numpy()
