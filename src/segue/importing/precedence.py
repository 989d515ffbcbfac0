"""Whom to believe, where sources describe one track differently."""

import numpy as np
import polars as pl

from segue.catalog.linking import IDENTIFYING
from segue.core.arrays import Array
from segue.importing.contents import Contents


def ranked_holdings(contents: Contents) -> pl.DataFrame:
    """The holdings, the most believed first, with whether each is `audible`.

    Tags come first, then a server, then a catalog. Among music folders and among catalogs, the
    newest comes first.
    """
    holdings = contents.holdings.with_columns(audible=contents.audible())
    is_server = pl.col("audible") & pl.col("file").is_null()
    age = pl.when(is_server).then(0).otherwise(-pl.col("source").rle_id().cast(pl.Int64))
    return holdings.sort(
        ~pl.col("audible"), pl.col("file").is_null(), age, "entry", maintain_order=True
    )


def believed_order(size: int, ranked: pl.DataFrame) -> Array:
    """The entries in the order of their holdings, and then those of playlists, the oldest first."""
    held = ranked["entry"].unique(maintain_order=True).to_numpy()
    others = np.ones(size, bool)
    others[held] = False
    return np.concatenate([held, np.flatnonzero(others)])


def without_outdated(entries: pl.DataFrame, ids: pl.Series, ranked: pl.DataFrame) -> pl.DataFrame:
    """A cell that the newest catalog leaves blank must not be filled from an older one."""
    rows = ranked.filter(~pl.col("audible")).select("source", "entry")
    if rows["source"].n_unique() < 2:
        return entries
    names = [name for name in entries.columns if name not in (*IDENTIFYING, "duration", "owned")]
    rows = rows.with_columns(track=ids.gather(rows["entry"]))
    cleared = []
    for name in names:
        # Only the catalogs that have the column speak about it.
        filled = entries[name].is_not_null().gather(rows["entry"])
        telling = rows.filter(pl.col("source").is_in(rows["source"].filter(filled).implode()))
        newest = telling.filter(pl.col("source") == pl.col("source").first().over("track"))
        outdated = telling.join(newest, on="entry", how="anti")["entry"]
        kept = np.ones(entries.height, bool)
        kept[outdated] = False
        cleared.append(pl.when(pl.Series(kept)).then(pl.col(name)).alias(name))
    return entries.with_columns(cleared)
