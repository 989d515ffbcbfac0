"""Reports as a person reads them: a few narrow tables of text, each under a caption."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from segue.evaluation.paper import CLEAN, LEAKING
from segue.evaluation.report import COPIED_RUN

REAL = "(real playlists)"
SUMMARY = """\
Split      {split}, seed {seed}, data {data_hash}
Playlists  {train_playlists:,} to train, {test_playlists:,} to test; \
left out: {duplicate_playlists:,} duplicate, {undated_playlists:,} undated
Tracks     {tracks:,}; unknown to training and left out: {unknown_share:.1%} of test plays \
({unknown_plays:,})
Positions  {sample} {transitions:,}; {copied_share:.1%} end a run of {run} plays that training has
Brackets hold 95% intervals. A dash means that there is no such figure."""


class Table(NamedTuple):
    caption: str
    rows: pl.DataFrame


def summary(report: pl.DataFrame) -> str:
    """What was measured on what, from a report of `evaluate`."""
    facts = report.row(0, named=True)
    sample = "all" if facts["positions"] == facts["transitions"] else f"{facts['positions']:,} of"
    return SUMMARY.format(**facts, sample=sample, run=COPIED_RUN)


def comparison_tables(report: pl.DataFrame) -> Iterator[Table]:
    rows = report.to_dicts()
    facts = rows[0]
    ranks = ["hit_rate", "mrr", "ndcg"]
    yield Table(f"Next track, top {facts['k']}", _cells(rows, ranks))
    yield Table(
        f"Next track, top {facts['k']}, fresh targets with earlier tracks hidden",
        _cells(rows, ranks, "fresh_"),
    )
    yield Table("Likelihood", _cells(rows, ["log_likelihood", "perplexity"]))
    if facts["continued"]:
        yield Table(
            f"Continuation of {facts['continued']:,} playlists",
            _cells(rows, ["r_precision", "continuation_ndcg", "clicks"]),
        )
    if facts["generated"]:
        measures = ["coverage", "popularity_bias", "artist_repeats", "drift"]
        real = {"model": REAL} | {name: facts[f"real_{name}"] for name in measures}
        values = report.select("model", *measures).to_dicts()
        yield Table(
            f"{facts['generated']:,} generated playlists", _cells([*values, real], measures)
        )
    costs = _cells(rows, ["fit_seconds", "fit_megabytes"])
    yield Table("Fitting", costs.with_columns(tuned=pl.Series(map(_tuned_settings, rows))))


def paper_tables(report: pl.DataFrame) -> Iterator[Table]:
    captions = {
        CLEAN: "Clean: split first, then augment the training playlists",
        LEAKING: "LEAKING: augment first, so that near-copies of test playlists are trained on",
    }
    for order, caption in captions.items():
        rows = report.filter(order=order)
        cells = _cells(rows.to_dicts(), ["log_likelihood", "playlist_log_likelihood"])
        yield Table(caption, cells.insert_column(0, rows["split"]))


def _cells(
    rows: Sequence[Mapping[str, Any]], measures: Sequence[str], prefix: str = ""
) -> pl.DataFrame:
    return pl.DataFrame(
        {"model": row["model"]} | {name: _cell(row, prefix + name) for name in measures}
        for row in rows
    )


def _cell(row: Mapping[str, Any], measure: str) -> str:
    value, low, high = row[measure], row.get(f"{measure}_low"), row.get(f"{measure}_high")
    if value is None:
        return "-"
    digits = 3 if abs(value) < 1 else 2 if abs(value) < 100 else 0
    text = f"{value:.{digits}f}"
    if low is None:
        return text
    # Without the zeros before the point, three measures fit in 80 columns.
    low, high = (f"{end:.{digits}f}".removeprefix("0" * bool(digits)) for end in (low, high))
    return f"{text} [{low} {high}]"


def _tuned_settings(row: Mapping[str, Any]) -> str:
    settings = json.loads(row["settings"]) if row["tuning"] != "none" else {}
    return " ".join(f"{name}={value}" for name, value in settings.items()) or "-"
