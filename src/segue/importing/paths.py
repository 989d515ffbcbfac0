"""Find the audio file that a playlist means, wherever the playlist was written."""

import os
from urllib.parse import unquote

import numpy as np
import polars as pl

from segue.catalog.tables import column

_ABSOLUTE = r"^(?:[/\\~]|[^/\\]+:)"
_SURE_DEPTH = 3
"""Artist, album and file: this many names in common are no coincidence."""
_DEEPEST = 8


def anchored(entries: pl.DataFrame, sources: pl.Series) -> pl.DataFrame:
    """Join each relative `location` to its playlist's folder.

    `depth` keeps how many names were written, for lists that are relative to the music folder.
    """
    location = pl.col("location")
    relative = ~location.str.contains(_ABSOLUTE) & sources.str.contains(r"^(?:/|\w:\\)")
    rows = entries.select(relative).to_series().arg_true()
    if rows.is_empty():
        return entries
    written = entries["location"].gather(rows).str.replace_all("\\", "/", literal=True)
    joined = sources.gather(rows).str.replace(r"[^/\\]*$", "") + written
    paths = pl.Series([os.path.normpath(path) for path in joined])
    depths = written.str.replace(r"^(?:\.\.?/)+", "").str.count_matches("/") + 1
    nothing = pl.repeat(None, entries.height, dtype=pl.UInt32, eager=True)
    return entries.with_columns(
        entries["location"].clone().scatter(rows, paths), depth=nothing.scatter(rows, depths)
    )


def find_files(entries: pl.DataFrame, holdings: pl.DataFrame) -> pl.DataFrame:
    """(`entry`, `twin`): the entries whose location is an audio file, and that file's own entry.

    Paths are compared from the end. The names in common must cover the file's whole path inside
    its music folder, or the whole of what was written, or artist, album and file; and no other
    file may fit as well.
    """
    audio = holdings.drop_nulls("file")
    is_file = np.zeros(entries.height, bool)
    is_file[audio["entry"].to_numpy()] = True
    wanted = (
        entries.select("location", column(entries, "depth").cast(pl.UInt32))
        .with_row_index("entry")
        .filter(pl.col("location").is_not_null() & pl.Series(~is_file))
    )
    exact = audio.select(location="file", twin="entry")
    found = [wanted.join(exact, on="location").select("entry", "twin")]
    if audio.is_empty():
        return found[0]
    wanted = wanted.join(found[0], on="entry", how="anti")
    escaped = wanted.filter(pl.col("location").str.contains("%[0-9A-Fa-f]{2}"))
    decoded = pl.Series([unquote(location) for location in escaped["location"]], dtype=pl.String)
    wanted = pl.concat([wanted, escaped.with_columns(location=decoded)]).select(
        "entry", "depth", names=_names(pl.col("location"))
    )
    files = audio.select(twin="entry", names=_names(pl.col("file")), root=_names(pl.col("source")))
    files = files.select(
        "twin", "names", inner=pl.col("names").list.len() - pl.col("root").list.len()
    )
    # Copies of one folder are no rivals.
    inner_path = pl.col("names").list.tail(pl.col("inner")).list.join("/")
    files = files.filter(inner_path.is_last_distinct())

    for depth in range(_DEEPEST, 0, -1):
        if wanted.is_empty():
            break
        ending = pl.col("names").list.tail(depth).list.join("/")
        fitting = wanted.with_columns(ending=ending).join(
            files.select("twin", "inner", ending=ending).filter(pl.col("ending").is_unique()),
            on="ending",
            maintain_order="left",
        )
        needed = pl.min_horizontal("inner", "depth", pl.col("names").list.len(), _SURE_DEPTH)
        sure = fitting.filter(needed <= depth).unique("entry", keep="first")
        found.append(sure.select("entry", "twin"))
        wanted = wanted.join(sure, on="entry", how="anti", maintain_order="left")
    return pl.concat(found)


def file_title(location: pl.Expr) -> pl.Expr:
    """Something to show for a track that has no title."""
    return location.str.extract(r"([^/\\]+?)(?:\.\w{2,4})?[/\\]*$").str.normalize("NFC")


def _names(path: pl.Expr) -> pl.Expr:
    """A path's names, as a file system that ignores case sees them. Old Macs used colons."""
    return path.str.normalize("NFC").str.to_lowercase().str.extract_all(r"[^/\\:]+")
