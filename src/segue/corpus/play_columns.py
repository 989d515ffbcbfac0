"""Columns that describe a play, such as its programme. A track has the values of all its plays."""

import polars as pl

from segue.catalog.tables import first_known
from segue.catalog.values import SEPARATOR
from segue.core.arrays import Indices
from segue.corpus.columns import field_key

SHOWS = ("show", "showname", "showtitle", "program", "programme", "programname", "programmename")
_OF_PLAYS = (*SHOWS, "daypart", "shift", "host", "presenter", "streamer")


def described(frame: pl.DataFrame, groups: Indices, first_rows: Indices) -> pl.DataFrame:
    """A row per group: the first that is known of it, and every value of its plays' columns."""
    of_plays = (c for c in frame if c.dtype == pl.String and field_key(c.name) in _OF_PLAYS)
    gathered = [every_value(values, groups) for values in of_plays]
    return first_known(frame.with_columns(gathered), groups, first_rows)


def every_value(values: pl.Series, groups: Indices) -> pl.Series:
    """In each row, all the values of its group, the most frequent first."""
    rows = pl.DataFrame({"group": groups, "value": values})
    joined = (
        rows.drop_nulls()
        .group_by("group", "value", maintain_order=True)
        .len()
        .sort("len", descending=True, maintain_order=True)
        .with_columns(pl.col("value").str.split(SEPARATOR))
        .explode("value")
        .group_by("group")
        .agg(pl.col("value").unique(maintain_order=True).str.join(SEPARATOR))
    )
    found = rows.select("group").join(joined, "group", "left", maintain_order="left")
    return found["value"].alias(values.name)
