"""The post's two measures of a radio: the tracks that are heard in full, and those liked."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from segue.core.arrays import Mask
from segue.radio.personal.signals import Signals

_COLUMNS = pl.Schema(
    {"model": pl.String, "tracks": pl.UInt32, "heard_in_full": pl.Float64, "liked": pl.Float64}
)


def outcomes(signals: Signals, models: Sequence[str]) -> pl.DataFrame:
    """For each model, the `tracks` that it aired, and the shares `heard_in_full` and `liked`."""
    heard, named = signals.heard, signals.track != -1
    aired = heard & named & (signals.model >= 0)
    liked, rows = _liked(signals, aired, named & ~heard), []
    for number, model in enumerate(models):
        own = aired & (signals.model == number)
        if tracks := int(np.count_nonzero(own)):
            in_full = np.count_nonzero(own & signals.played)
            rows.append((model, tracks, in_full / tracks, min(liked.get(number, 0) / tracks, 1)))
    return pl.DataFrame(sorted(rows), _COLUMNS, orient="row")


def _liked(signals: Signals, aired: Mask, likes: Mask) -> dict[int, int]:
    """How many tracks were liked of each model's.

    A like that names no station is put down to the model that last aired the track.
    """
    rows = np.flatnonzero(aired | likes)
    events = pl.DataFrame(
        {"track": signals.track[rows], "model": signals.model[rows], "like": likes[rows]}
    )
    track, model = pl.col("track"), pl.col("model").replace(-1, None)
    last_aired_by = pl.when(~pl.col("like")).then(model).forward_fill().over("track")
    return dict(
        events.filter(track.is_in(track.filter("like").implode()))
        .with_columns(model.fill_null(last_aired_by))
        .filter("like")
        .group_by("model")
        .agg(track.n_unique())
        .rows()
    )
