"""How well a model predicts the next track: likelihood, and rank in the whole catalog."""

import numpy as np

from segue.core.arrays import Array, Floats, Indices, Offsets
from segue.evaluation.intervals import Figures, ratio, resampled_totals, with_intervals
from segue.models.base import Judgement


def gains(rank: Indices, k: int) -> dict[str, Floats]:
    """What each position adds to each ranking measure. A rank of 0 adds nothing."""
    hit = (rank >= 1) & (rank <= k)
    rank = np.maximum(rank, 1)
    return {"hit_rate": hit * 1.0, "mrr": hit / rank, "ndcg": hit / np.log2(rank + 1.0)}


def likelihood(log_probability: Floats, offsets: Offsets, positions: Offsets, seed: int) -> Figures:
    """Per transition and per playlist. From a sample of positions, the latter is an estimate."""
    transitions = np.diff(offsets) - 1
    totals = _totals({"log_probability": log_probability}, offsets, positions, seed)
    per_transition = ratio(totals["log_probability"], totals["positions"])
    if len(positions) == transitions[transitions > 0].sum():
        per_playlist = ratio(totals["log_probability"], totals["playlists"])
    else:
        per_playlist = per_transition * transitions[transitions > 0].mean()
    with np.errstate(over="ignore"):
        perplexity = np.exp(-per_transition)
    return with_intervals(
        {
            "log_likelihood": per_transition,
            "playlist_log_likelihood": per_playlist,
            "perplexity": perplexity,
        }
    )


def ranking(judged: Judgement, offsets: Offsets, positions: Offsets, k: int, seed: int) -> Figures:
    """Hit rate, MRR and NDCG at `k`, for all targets and for fresh ones."""
    every = gains(judged.rank, k)
    fresh = {f"fresh_{name}": gain for name, gain in gains(judged.fresh_rank, k).items()}
    totals = _totals({**every, **fresh, "fresh": judged.fresh_rank > 0}, offsets, positions, seed)
    return with_intervals(
        {name: ratio(totals[name], totals["positions"]) for name in every}
        | {name: ratio(totals[name], totals["fresh"]) for name in fresh}
    )


def _totals(
    values: dict[str, Array], offsets: Offsets, positions: Offsets, seed: int
) -> dict[str, Floats]:
    playlist = np.searchsorted(offsets, positions, "right") - 1
    counts = np.bincount(playlist)
    judged = counts > 0
    sums = {name: np.bincount(playlist, value)[judged] for name, value in values.items()}
    return resampled_totals(sums | {"positions": counts[judged], "playlists": judged[judged]}, seed)
