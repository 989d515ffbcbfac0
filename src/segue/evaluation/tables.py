"""Reports as a person reads them: a few narrow tables of text, each under a caption."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from segue.core.wording import counted
from segue.evaluation.paper import CLEAN, LEAKING
from segue.evaluation.report import COPIED_RUN

REAL = "(real playlists)"
DIGITS = {
    "log_likelihood": 2,
    "playlist_log_likelihood": 1,
    "perplexity": 1,
    "mrr_lead": 4,
    "r_precision_lead": 4,
    "clicks": 1,
    "popularity_bias": 2,
    "fit_seconds": 2,
    "fit_megabytes": 0,
}
SUMMARY = """\
Split      {split}{at}, {seeds}, data {data_hash}
Playlists  {train_playlists:,.0f} to train, {test_playlists:,.0f} to test; \
left out: {duplicate_playlists:,.0f} duplicate, {undated_playlists:,.0f} undated{late}
Tracks     {tracks:,.0f}; unknown to training and left out: {unknown_share:.1%} of test plays \
({unknown_plays:,.0f})
Positions  {sample} {transitions:,}; {copied_share:.1%} end a run of {run} plays that training has
{pooling}Brackets hold 95% intervals. A dash means that there is no such figure."""

POOLING = "Positions are summed over the seeds. The other counts above are means for one seed.\n"


class Table(NamedTuple):
    caption: str
    rows: pl.DataFrame


def summary(report: pl.DataFrame, seeds: Sequence[int]) -> str:
    """What was measured on what, from the `pooled` rows of an experiment."""
    facts = report.row(0, named=True)
    sample = "all" if facts["positions"] == facts["transitions"] else f"{facts['positions']:,} of"
    named = ", ".join(map(str, seeds))
    named = f"seeds {named} together" if len(seeds) > 1 else f"seed {named}"
    late = f", {facts['late_plays']:,.0f} late training plays" if facts["late_plays"] else ""
    pooling = POOLING if len(seeds) > 1 else ""
    at = f" at {facts['cut']}" if facts["cut"] else ""
    return SUMMARY.format(
        **facts, at=at, sample=sample, run=COPIED_RUN, seeds=named, late=late, pooling=pooling
    )


def comparison_tables(report: pl.DataFrame) -> Iterator[Table]:
    for (k,), at_k in report.group_by("k", maintain_order=True):
        rows, ranks = at_k.to_dicts(), ["hit_rate", "mrr", "ndcg"]
        yield Table(f"Next track, top {k}", _cells(rows, ranks))
        yield from _leads(rows, "mrr", f"MRR at {k}")
        caption = f"Next track, top {k}, fresh targets with earlier tracks hidden"
        yield Table(caption, _cells(rows, ranks, "fresh_"))
    # The rest does not depend on k.
    report = report.filter(k=report["k"][0])
    rows = report.to_dicts()
    facts = rows[0]
    yield Table("Likelihood", _cells(rows, ["log_likelihood", "perplexity"]))
    if facts["continued"]:
        yield Table(
            f"Continuation of {counted(facts['continued'], 'playlist')}",
            _cells(rows, ["r_precision", "continuation_ndcg", "clicks"]),
        )
        yield from _leads(rows, "r_precision", "R-precision")
    if facts["generated"]:
        measures = ["coverage", "popularity_bias", "artist_repeats", "drift"]
        real = {"model": REAL} | {name: facts[f"real_{name}"] for name in measures}
        values = report.select("model", *measures).to_dicts()
        yield Table(
            counted(facts["generated"], "generated playlist"), _cells([*values, real], measures)
        )
    yield Table("Fitting", _cells(rows, ["fit_seconds", "fit_megabytes"]))
    if len(tuned := report.filter(pl.col("tuned") != "").select("model", "tuned")):
        yield Table("Settings that tuning changed", tuned)
    if len(edges := report.filter(pl.col("at_edge") != "").select("model", "at_edge")):
        yield Table("Settings that tuning took to an end of their grid", edges)


def paper_tables(report: pl.DataFrame) -> Iterator[Table]:
    captions = {
        CLEAN: "Clean: split first, then augment the training playlists",
        LEAKING: "LEAKING: augment first, so that near-copies of test playlists are trained on",
    }
    for order, caption in captions.items():
        rows = report.filter(order=order)
        cells = _cells(rows.to_dicts(), ["log_likelihood", "playlist_log_likelihood"])
        yield Table(caption, cells.insert_column(0, rows["split"]))


def _leads(rows: Sequence[Mapping[str, Any]], measure: str, title: str) -> Iterator[Table]:
    if len(rows) > 1:
        chances = [row[f"{measure}_p"] for row in rows]
        cells = _cells(rows, ["lead"], f"{measure}_").with_columns(
            p=pl.Series(["-" if p is None else f"{p:.2g}" for p in chances]),
            # Without its settings, which the first column has.
            against=pl.Series([row[f"{measure}_against"].split()[0] for row in rows]),
        )
        yield Table(f"Lead in {title} over the best other rival, by a paired test", cells)


def _cells(
    rows: Sequence[Mapping[str, Any]], measures: Sequence[str], prefix: str = ""
) -> pl.DataFrame:
    columns = {name: list(_column(rows, prefix + name)) for name in measures}
    return pl.DataFrame({"model": [row["model"] for row in rows], **columns})


def _column(rows: Sequence[Mapping[str, Any]], measure: str) -> Iterator[str]:
    digits = DIGITS.get(measure, 3)
    for row in rows:
        value, low, high = (row.get(measure + end) for end in ("", "_low", "_high"))
        if low is None:
            yield "-" if value is None else f"{value:.{digits}f}"
        else:
            # Without the zeros before the point, three measures fit in 80 columns.
            low, high = (f"{end:.{digits}f}".removeprefix("0") for end in (low, high))
            yield f"{value:.{digits}f} [{low} {high}]"
