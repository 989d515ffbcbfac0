"""A log of plays as the stretches that were heard without a break."""

import polars as pl


def cut(plays: pl.DataFrame, gap_minutes: float, name: str) -> pl.DataFrame:
    """Put `plays` in order of `time`, and give each stretch a `playlist`: "name 1", "name 2"...

    A silence starts when a play ends, if its `seconds` or `duration` is known. The plays of each
    `curator` are a log of their own.
    """
    owner = ["curator"] if "curator" in plays else []
    steps = plays["time"].diff().dt.total_seconds()
    if (steps < 0).sum() > (steps > 0).sum():
        plays = plays.reverse()  # A log that is newest first is so within one minute, too.
    plays = plays.sort(*owner, "time", maintain_order=True)
    lengths = (pl.col(c).shift() for c in ("seconds", "duration") if c in plays)
    silence = pl.col("time").diff().dt.total_seconds() - pl.coalesce(*lengths, pl.lit(0.0))
    starts = (silence > gap_minutes * 60).fill_null(True)
    if owner:
        starts |= pl.col("curator").ne_missing(pl.col("curator").shift())
    return plays.with_columns(playlist=pl.lit(f"{name} ") + starts.cum_sum().cast(pl.String))
