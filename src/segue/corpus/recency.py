"""What a dated log has played lately."""

import numpy as np
import polars as pl

from segue.core.arrays import Floats, Indices, Offsets, take_rows

HALF_LIFE = 3_000
"""In plays: about a week on air. Days would not do, as a log may have long gaps or odd dates."""
FEWEST_PLAYS = 2_000
REACH = 16 * HALF_LIFE


def recent_plays(
    offsets: Offsets, plays: Indices, playlists: pl.DataFrame, tracks: int
) -> Floats | None:
    """Each track's plays, the later weighing more. None if too few have dates to be a log."""
    if "date" not in playlists:
        return None
    dated = playlists.select("date").with_row_index().drop_nulls()
    order = dated.sort("date", maintain_order=True)["index"].to_numpy()
    lengths = np.diff(offsets)[order]
    if lengths.sum() < FEWEST_PLAYS:
        return None
    later = lengths.sum() - np.cumsum(lengths)
    latest = take_rows(offsets, plays, order[later < REACH])[1][-REACH:]
    weights = 0.5 ** (np.arange(len(latest))[::-1] / HALF_LIFE)
    return np.asarray(np.bincount(latest, weights, tracks), np.float64)
