"""Several people's signals as one listener's, in which each of them weighs the same."""

from collections.abc import Sequence

import polars as pl

from segue.catalog.catalog import Catalog
from segue.radio.personal.profile import History
from segue.radio.personal.signals import Signals


def together(catalog: Catalog, everyones: Sequence[Signals], today: int) -> Signals:
    """Longer histories are scaled down to the shortest, or they would drown it."""
    # Each person numbers the artists that the catalog lacks in their own way.
    is_known = pl.col("artist") < catalog.credits.size
    nobody = everyones[0].strangers.clear()
    frames = [signals.frame.filter(is_known) for signals in everyones]
    sizes = [History.of(catalog, Signals(f, nobody), today).strength(today) for f in frames]
    least = min(filter(None, sizes), default=1)
    scaled = (
        frame.with_columns(pl.col("weight") * (least / size if size else 1))
        for frame, size in zip(frames, sizes, strict=True)
    )
    oldest_first = pl.concat(scaled).sort(pl.col("second").fill_nan(None), maintain_order=True)
    return Signals(oldest_first, nobody)
