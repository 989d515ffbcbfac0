"""How well a model predicts the next track: likelihood, and rank in the whole catalog.

`playlists` numbers the playlist of each position.
"""

import numpy as np

from segue.core.arrays import Array, Floats, Indices
from segue.evaluation.intervals import Figures, ratio, totals_by_playlist, with_intervals


def gains(rank: Indices, k: int) -> dict[str, Floats]:
    """What each position adds to each ranking measure. A rank of 0 adds nothing."""
    hit = (rank >= 1) & (rank <= k)
    rank = np.maximum(rank, 1)
    return {"hit_rate": hit * 1.0, "mrr": hit / rank, "ndcg": hit / np.log2(rank + 1.0)}


def likelihood(
    log_probability: Floats, playlists: Array, seed: int, mean_length: float | None = None
) -> Figures:
    """Per transition and per playlist. For a sample, give the transitions of a mean playlist."""
    totals = totals_by_playlist({"log_probability": log_probability}, playlists, seed)
    per_transition = ratio(totals["log_probability"], totals["cases"])
    if mean_length is None:
        per_playlist = ratio(totals["log_probability"], totals["playlists"])
    else:
        per_playlist = per_transition * mean_length
    with np.errstate(over="ignore"):
        perplexity = np.exp(-per_transition)
    return with_intervals(
        {
            "log_likelihood": per_transition,
            "playlist_log_likelihood": per_playlist,
            "perplexity": perplexity,
        }
    )


def ranking(rank: Indices, fresh_rank: Indices, playlists: Array, k: int, seed: int) -> Figures:
    """Hit rate, MRR and NDCG at `k`, for all targets and for fresh ones."""
    every = gains(rank, k)
    fresh = {f"fresh_{name}": gain for name, gain in gains(fresh_rank, k).items()}
    totals = totals_by_playlist({**every, **fresh, "fresh": fresh_rank > 0}, playlists, seed)
    return with_intervals(
        {name: ratio(totals[name], totals["cases"]) for name in every}
        | {name: ratio(totals[name], totals["fresh"]) for name in fresh}
    )
