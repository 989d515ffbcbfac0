"""Keep a track's id through later imports, and let an id that has to change lead to the new one."""

import polars as pl

from segue.catalog.identity import DERIVED_ID
from segue.catalog.linking import CODES, NAMES
from segue.catalog.tables import column
from segue.importing.tables import Tables

BY_NAME = "name:"
"""Begins an alias for a name's derived id where that id is, or was, another recording's."""


def places(entries: pl.DataFrame, holdings: pl.DataFrame) -> pl.DataFrame:
    """What tells each holding from its namesakes: `by_name`, and its file or place on an album."""
    marks = ("by_mbid", "album", "disc_number", "track_number", "duration")
    held = entries.select("by_name", *(column(entries, name) for name in marks))[holdings["entry"]]
    mark = pl.concat_str(marks, separator="/", ignore_nulls=True)
    return held.select("by_name", place=pl.coalesce(holdings["file"], mark))


def issued_to(held: pl.DataFrame, issued: pl.DataFrame, moved: pl.DataFrame) -> pl.Series:
    """The derived id that each of the `places` last had. Files may have `moved` since."""
    issued = issued.filter(pl.col("track_id").str.contains(DERIVED_ID))
    if moved.height:
        # An untagged file is named by its path, so its name moves with it.
        came = issued.join(moved, left_on="place", right_on="file").select(
            "track_id", place="moved_to"
        )
        issued = pl.concat([issued, came.join(held, on="place")], how="diagonal")
    issued = issued.unique(["by_name", "place"], keep="first")
    found = held.join(issued, on=["by_name", "place"], how="left", maintain_order="left")
    return found["track_id"]


def aliases(
    ids: pl.Series, linked: pl.DataFrame, before: Tables, successors: pl.DataFrame
) -> pl.DataFrame:
    """Every other name of a track, and every id that it has had.

    `linked` has links and their `track_id`, the surest rows first; `successors` has what else is
    known of the id that a track `was` known by, and has `now`.
    """
    codes, names = (_pairs(linked, links) for links in (CODES, NAMES))
    shared = pl.concat(_shared_codes(linked, code) for code in CODES)
    codes = codes.join(shared, on="alias", how="anti", maintain_order="left")
    # A recording whose id was made to tell it from a namesake has no claim on the namesake's id.
    plain = ~pl.col("track_id").str.contains(DERIVED_ID) | pl.col("track_id").is_in(
        names.filter(pl.col("alias") == pl.col("track_id"))["track_id"].implode()
    )
    namesakes = names.filter(~plain)
    names = names.filter(plain)
    namesakes = namesakes.join(names, on="alias", how="anti", maintain_order="left")
    current = pl.concat(
        [
            pl.DataFrame({"alias": ids, "track_id": ids}),
            codes,
            names,
            namesakes.with_columns(alias=BY_NAME + pl.col("alias")),
        ]
    ).unique("alias", keep="first", maintain_order=True)

    old_ids = before["tracks"].select(alias="track_id", track_id="track_id")
    old = before["aliases"].filter(~pl.col("alias").str.starts_with(BY_NAME))
    old = pl.concat([old_ids, old.join(shared, on="alias", how="anti", maintain_order="left")])
    moved = old.join(current, on="alias", how="anti")
    if moved.height:
        # A track that is gone lives on in whichever has one of its names, or else its file.
        known = current.select(was="alias", now="track_id")
        heirs = pl.concat([known, followed(old, current, "alias"), successors])
        heirs = heirs.filter(pl.col("was").is_in(moved["track_id"].implode()))
        moved = moved.join(
            heirs.unique("was", keep="first"), left_on="track_id", right_on="was", how="left"
        ).select("alias", track_id=pl.coalesce("now", "track_id"))
    everything = pl.concat([current, moved])
    return everything.filter(pl.col("alias") != pl.col("track_id")).sort("alias")


def followed(old: pl.DataFrame, new: pl.DataFrame, by: str) -> pl.DataFrame:
    """The `track_id` that each value of a column `was` beside, and is beside `now`."""
    joined = old.join(new, on=by, maintain_order="left")
    return joined.select(was="track_id", now="track_id_right")


def _shared_codes(linked: pl.DataFrame, code: str) -> pl.DataFrame:
    """Those that different songs have, and which so stand for none of them."""
    songs = linked.drop_nulls(code).unique([code, "track_id"], keep="first")
    songs = songs.unique([code, "by_name"])
    return songs.filter(pl.col(code).is_duplicated()).select(alias=code)


def _pairs(linked: pl.DataFrame, links: tuple[str, ...]) -> pl.DataFrame:
    return pl.concat(linked.select(alias=link, track_id="track_id").drop_nulls() for link in links)
