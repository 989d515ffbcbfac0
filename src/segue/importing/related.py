"""Related artists: kept source by source as they were given, and merged for a model."""

from collections.abc import Sequence

import polars as pl

from segue.catalog.values import keys_of
from segue.formats.reading import Reading
from segue.importing.tables import TABLES


def with_related(table: pl.DataFrame, readings: Sequence[Reading]) -> pl.DataFrame:
    """The table, with each source's pairs replaced by what was read of it."""
    read = {reading.source: reading.related for reading in readings}
    parts = [table.filter(~pl.col("source").is_in(list(read)))]
    parts += [pairs.with_columns(source=pl.lit(source)) for source, pairs in read.items()]
    joined = pl.concat(parts, how="diagonal").select(list(TABLES["related"]))
    return joined.sort("source", maintain_order=True)


def merged(table: pl.DataFrame) -> pl.DataFrame:
    """One `artist`, `related` and `weight` for each pair, however its sources spell the names.

    Sources count in different units, so in each an artist's closest gets the weight 1.
    """
    weight, within = pl.col("weight"), ("source", "one")
    return (
        table.with_columns(
            one=keys_of("artist", table["artist"]), other=keys_of("artist", table["related"])
        )
        .filter(pl.col("one") != pl.col("other"))
        .with_columns(pl.coalesce(weight, weight.median().over(within), 1.0))
        .with_columns(weight / weight.max().over(within), pl.col("artist").first().over("one"))
        .group_by("one", "other", maintain_order=True)
        .agg(pl.col("artist", "related").first(), weight.max())
        .drop("one", "other")
    )
