"""Tell a corrected catalog from another one that happens to use the same ids."""

import polars as pl
from rapidfuzz import fuzz

from segue.catalog.identity import artist_key, main_credit, title_key
from segue.importing.contents import Contents

_ALIKE = 75
"""How similar two names must be, out of 100, for one to be a correction of the other."""


def clashes(contents: Contents, sources: pl.Series) -> pl.DataFrame:
    """Those of the sources that give most of the ids that they share to plainly other tracks.

    Returns each `source`, with one `track_id`, its `title` and the `earlier` title.
    """
    named = (
        contents.entries.with_columns(entry=pl.int_range(pl.len(), dtype=pl.Int32))
        .drop_nulls(["track_id", "title"])
        .select("entry", "track_id", "artist", "title", "by_name")
    )
    disputed = named.filter(pl.col("by_name").n_unique().over("track_id") > 1)
    if disputed.is_empty():
        return pl.DataFrame(schema={"source": pl.String})
    # What was there already comes before what is being imported.
    uses = (
        contents.users(named["entry"])
        .join(named, on="entry", maintain_order="left")
        .sort(pl.col("source").is_in(sources.implode()), "entry", maintain_order=True)
        .unique(["source", "track_id"], keep="first", maintain_order=True)
        .with_columns(
            who=artist_key(main_credit(pl.col("artist"))), what=title_key(pl.col("title"))
        )
    )
    # Each is compared with the word before it, which may itself have been a correction.
    earlier = pl.col("title", "who", "what").shift().over("track_id").name.prefix("earlier_")
    shared = uses.with_columns(earlier).filter(
        pl.col("earlier_title").is_not_null(), pl.col("source").is_in(sources.implode())
    )
    keys = shared.select("who", "earlier_who", "what", "earlier_what")
    other = [_unlike(*row[:2]) and _unlike(*row[2:]) for row in keys.iter_rows()]
    return (
        shared.with_columns(other=pl.Series(other, dtype=pl.Boolean))
        .filter(pl.col("other") & (pl.col("other").mean().over("source") >= 0.5))
        .unique("source", keep="first", maintain_order=True)
        .select("source", "track_id", "title", earlier="earlier_title")
    )


def _unlike(one: str | None, other: str | None) -> bool:
    return one is not None and other is not None and fuzz.ratio(one, other) < _ALIKE
