"""A log of plays as the stretches that were heard without a break."""

import polars as pl

from segue.corpus.columns import field_key
from segue.corpus.play_columns import SHOWS

_SHORT_SONG, _LONG_SONG = 100, 600
"""Seconds."""
_MANY_PLAYS = 20


def cut(plays: pl.DataFrame, gap_minutes: float, name: str) -> pl.DataFrame:
    """Put `plays` in order of `time`, and give each stretch a `playlist`: "name 1", "name 2"...

    A silence starts when a play ends, if its `seconds` or `duration` is known. The plays of each
    `curator` are a log of their own.
    """
    owner = ["curator"] if "curator" in plays else []
    plays = oldest_first(plays).sort(*owner, "time", maintain_order=True)
    lengths = (pl.col(c).shift() for c in ("seconds", "duration") if c in plays)
    silence = pl.col("time").diff().dt.total_seconds() - pl.coalesce(*lengths, pl.lit(0.0))
    starts = (silence > gap_minutes * 60).fill_null(True)
    shows = [c for c in plays.columns if field_key(c) in SHOWS]
    if shows and (plays["time"] != plays["time"].dt.truncate("1d")).any():
        shows = []  # They matter only where the log has days and no clocks.
    for column in owner + shows:
        starts |= pl.col(column).ne_missing(pl.col(column).shift())
    return plays.with_columns(playlist=pl.lit(f"{name} ") + starts.cum_sum().cast(pl.String))


def oldest_first(plays: pl.DataFrame) -> pl.DataFrame:
    """A log that is newest first is so within one minute, too, which sorting would not mend."""
    step = pl.col("time").diff().dt.total_seconds().sign()
    trend = plays.select((step.over("playlist") if "playlist" in plays else step).sum()).item()
    return plays.reverse() if trend < 0 else plays


def is_one_stream(plays: pl.DataFrame) -> bool:
    """Whether the plays of different `playlist`s take turns on air, as rotation categories do.

    Playlists that are heard side by side take turns too, but their plays overlap.
    """
    names = plays["playlist"]
    if plays.height < _MANY_PLAYS and not names.has_nulls():
        return False
    owner = ["curator"] if "curator" in plays else []
    aired = plays.select(*owner, "time", "playlist").drop_nulls("time").sort(*owner, "time")
    steps = aired["time"].diff().dt.total_seconds()
    returns = len(aired["playlist"].rle()) - aired["playlist"].n_unique()
    return (
        returns >= max(2, aired.height / 5)
        and (steps < _SHORT_SONG).sum() <= aired.height / 10
        and (steps > _LONG_SONG).sum() <= aired.height / 2
    )
