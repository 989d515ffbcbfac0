"""Confidence intervals from resampling whole playlists, whose positions are not independent."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from segue.core.arrays import Array, Floats

RESAMPLES = 1000
PERCENTILES = (2.5, 97.5)

Figures: TypeAlias = dict[str, float | None]


def resampled_totals(columns: Mapping[str, Array], seed: int) -> dict[str, Floats]:
    """Sum each column, which has a value per playlist: first as it is, then for each resample."""
    table = np.array(list(columns.values()), np.float64)
    playlists = table.shape[1]
    rng = np.random.default_rng(seed)
    totals = [table.sum(axis=1)]
    if playlists > 1:
        for _ in range(RESAMPLES):
            totals.append(table.take(rng.integers(playlists, size=playlists), axis=1).sum(axis=1))
    return dict(zip(columns, np.transpose(totals), strict=True))


def totals_by_playlist(
    values: Mapping[str, Array], playlists: Array, seed: int
) -> dict[str, Floats]:
    """The `resampled_totals` of values per case, with the counts of `cases` and `playlists`."""
    counts = np.bincount(playlists)
    present = counts > 0
    sums = {name: np.bincount(playlists, value)[present] for name, value in values.items()}
    return resampled_totals(sums | {"cases": counts[present], "playlists": present[present]}, seed)


def means(values: Mapping[str, Array], playlists: Array, seed: int) -> Figures:
    totals = totals_by_playlist(values, playlists, seed)
    return with_intervals({name: ratio(totals[name], totals["cases"]) for name in values})


def ratio(above: Floats, below: Floats) -> Floats:
    """NaN where there is nothing to average."""
    return above / np.where(below > 0, below, np.nan)


def with_intervals(measures: Mapping[str, Floats]) -> Figures:
    """Each measure with its `_low` and `_high`, from values in the order of `resampled_totals`."""
    figures: Figures = {}
    for name, values in measures.items():
        resampled = values[1:][~np.isnan(values[1:])]
        known = not np.isnan(values[0])
        figures[name] = float(values[0]) if known else None
        figures[f"{name}_low"] = figures[f"{name}_high"] = None
        if known and len(resampled):
            # No interpolation, which an infinite likelihood would turn into NaN.
            low, high = np.percentile(resampled, PERCENTILES, method="closest_observation")
            figures |= {f"{name}_low": float(low), f"{name}_high": float(high)}
    return figures
