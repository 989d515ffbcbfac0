"""What the paths and services' ids in playlists point to."""

from typing import NamedTuple

import numpy as np
import polars as pl

from segue.catalog.tables import column
from segue.core.arrays import Indices, Mask
from segue.importing.contents import Contents
from segue.importing.paths import ADDRESS, file_title, find_files, lying_in


class Pointers(NamedTuple):
    twins: Indices
    """Each entry itself, or the holding that it points to by path, or by id if it has no name."""
    unmatched: Mask
    """The entries whose path matches no audio file."""
    nowhere: Mask
    """Those of them whose path leads into a music folder, and so is known to be dead."""
    deleted: Mask
    """Those of them that stand for nothing but a file that is gone."""
    former: pl.DataFrame
    """The files that have left and that an entry still points to."""


def follow(contents: Contents, former: pl.DataFrame) -> Pointers:
    entries, files = contents.entries, contents.files()
    twins = np.arange(entries.height, dtype=np.int32)
    unmatched, nowhere, deleted = np.zeros((3, entries.height), bool)

    def point(pairs: pl.DataFrame) -> None:
        twins[pairs["entry"].to_numpy()] = pairs["twin"].to_numpy()

    if "external_id" in entries:
        point(_by_service(entries))
    wanted = (
        entries.select("location", "artist", "title", column(entries, "depth").cast(pl.UInt32))
        .with_columns(entry=pl.int_range(pl.len(), dtype=pl.Int32))
        .drop_nulls("location")
        .join(files, on="entry", how="anti", maintain_order="left")
    )
    if files.height and wanted.height:
        found = find_files(wanted, files)
        wanted = wanted.join(found, on="entry", how="anti", maintain_order="left")
        left = find_files(wanted, former)
        former = former.join(left, on="file", how="semi", maintain_order="left")
        left = left.join(former, on="file").select("entry", file="moved_to")
        places = files.select("file", twin="entry")
        pairs = pl.concat([found.drop("root"), left]).join(places, on="file")
        point(pairs)
        wanted = wanted.join(pairs, on="entry", how="anti")

        # A path with the name of some file may only be ambiguous.
        names = files.select(file_title(pl.col("file"))).to_series().implode()
        strange = wanted.filter(~file_title(pl.col("location")).is_in(names))
        nowhere[lying_in(strange, found["root"])] = True
        deleted[:] = nowhere & entries["title"].is_null().to_numpy()
        deleted[lying_in(wanted, files["source"])] = True
        deleted[left.join(pairs, on="entry", how="anti")["entry"]] = True
    else:
        former = former.clear()
    unmatched[wanted.filter(~pl.col("location").str.contains(ADDRESS))["entry"]] = True
    return Pointers(twins, unmatched, (nowhere | deleted) & unmatched, deleted & unmatched, former)


def _by_service(entries: pl.DataFrame) -> pl.DataFrame:
    known = entries.select("external_id", "title").with_row_index("entry").drop_nulls("external_id")
    named = known.drop_nulls().select("external_id", twin="entry")
    nameless = known.filter(pl.col("title").is_null())
    return nameless.join(named.unique("external_id", keep="last"), on="external_id")
