"""The post's two measures of a radio: the tracks that are heard in full, and those liked."""

import polars as pl

from segue.radio.personal.signals import complete


def outcomes(events: pl.DataFrame) -> pl.DataFrame:
    """For each model, the `tracks` that it aired, and the shares `heard_in_full` and `liked`."""
    kind, model = pl.col("kind"), pl.col("model")
    aired, liked = kind.is_in(["played", "skipped"]), kind == "liked"
    # A like that names no station is put down to the model that last aired the track.
    last_aired_by = pl.when(aired).then(model).forward_fill().over("track_id")
    return (
        complete(events)
        .filter(pl.col("subject") == "track", pl.col("track_id").is_not_null())
        .with_columns(model=pl.when(liked).then(model.fill_null(last_aired_by)).otherwise(model))
        .drop_nulls("model")
        .group_by("model")
        .agg(
            tracks=aired.sum(),
            heard_in_full=(kind == "played").sum() / aired.sum(),
            liked=(pl.col("track_id").filter(liked).n_unique() / aired.sum()).clip(0, 1),
        )
        .filter(pl.col("tracks") > 0)
        .sort("model")
    )
