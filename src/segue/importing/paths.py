"""Find the audio file that a playlist means, wherever the playlist was written."""

import os
from urllib.parse import unquote

import polars as pl

from segue.catalog.identity import compact, is_stock, main_credit, song_key, words

ADDRESS = r"(?i)^[a-z][a-z0-9+.-]+://"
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


def find_files(wanted: pl.DataFrame, files: pl.DataFrame) -> pl.DataFrame:
    """The `entry` of each wanted location that is one of the files, with its `file` and `root`.

    `wanted` has `entry`, `location` and `depth`; `files` has `source` and `file`; both have
    `artist` and `title`. `root` is what the location calls the music folder, unless it is exact.

    Paths are compared from the end. The names in common must cover the file's whole path inside
    its music folder, or the whole of what was written, or artist, album and file; and no other
    file may fit as well. With fewer than those three, the tags must not name another song.
    """
    exact = wanted.join(files.select(location="file"), on="location", how="semi")
    found = [exact.select("entry", file="location", root=pl.lit(None, pl.String))]
    wanted = wanted.join(exact, on="entry", how="anti", maintain_order="left")
    if wanted.is_empty() or files.is_empty():
        return found[0]
    wanted = _with_names(wanted)
    length, last = pl.col("names").list.len(), pl.col("names").list.last()
    folders = files.select(pl.col("source").unique())
    folders = folders.with_columns(outer=_names(pl.col("source")).list.len())
    files = (
        files.select("source", "file", "artist", "title", names=_names(pl.col("file")))
        .filter(last.is_in(wanted.select(last.implode()).to_series()))
        .join(folders, on="source", maintain_order="left")
        .select("file", "artist", "title", "names", inner=length - pl.col("outer"))
    )
    # Copies of one folder are no rivals. A file that was imported by itself is in none.
    inner_path = pl.col("names").list.tail(pl.col("inner")).list.join("/")
    files = files.filter(inner_path.is_last_distinct() | (pl.col("inner") == 0))

    root = pl.col("names").list.head(length - pl.min_horizontal(length, "inner")).list.join("/")
    for depth in range(1, _DEEPEST + 1):
        # Paths that differ in their last names cannot agree in more of them.
        ending = pl.col("names").list.tail(depth).list.join("/")
        wanted, files = wanted.with_columns(ending=ending), files.with_columns(ending=ending)
        wanted = wanted.join(files, on="ending", how="semi", maintain_order="left")
        if wanted.is_empty():
            break
        files = files.join(wanted, on="ending", how="semi")
        lone = files.filter(pl.col("ending").is_unique())
        fitting = wanted.join(lone, on="ending", maintain_order="left")
        sure = fitting.filter(pl.min_horizontal("inner", "depth", length, _SURE_DEPTH) <= depth)
        if depth < _SURE_DEPTH and sure.height:
            sure = sure.filter(_borne_out(depth))
        whole = (pl.col("inner") <= depth) & (pl.col("inner") > 0)
        found.append(sure.select("entry", "file", root=pl.when(whole).then(root)))
    return pl.concat(found[::-1]).unique("entry", keep="first", maintain_order=True)


def lying_in(wanted: pl.DataFrame, folders: pl.Series) -> pl.Series:
    """The `entry` of each `location` that is inside one of the folders."""
    roots = folders.drop_nulls().unique().to_frame("names").select(_names(pl.col("names")))
    lengths = roots["names"].list.len().unique()
    known = roots["names"].list.join("/").implode()
    starts = (pl.col("names").list.head(n).list.join("/").is_in(known) for n in lengths if n)
    return _with_names(wanted).filter(pl.any_horizontal(pl.lit(False), *starts))["entry"]


def names_agree(other: str) -> pl.Expr:
    """Whether `artist` and `title` may be those with this suffix. Null if there is no telling.

    Players write file names, numbers and swapped fields, so one name need only hold the other.
    """

    def alike(name: str, key: pl.Expr, other_key: pl.Expr) -> pl.Expr:
        whole, other_whole = (
            compact(words(pl.concat_str("artist" + s, "title" + s, ignore_nulls=True)))
            for s in ("", other)
        )
        held = other_whole.str.contains(key, literal=True)
        known = pl.col(name).is_not_null() & pl.col(name + other).is_not_null()
        return pl.when(known).then(held | whole.str.contains(other_key, literal=True))

    songs = (song_key(pl.col("title" + s)) for s in ("", other))
    artists = (compact(words(main_credit(pl.col("artist" + s)))) for s in ("", other))
    tagged = pl.col("artist" + other).is_not_null()
    return pl.when(tagged).then(alike("title", *songs) & alike("artist", *artists).fill_null(True))


def inside(path: pl.Expr, folder: str) -> pl.Expr:
    """Whether a path or address is this one or lies under it."""
    stem = folder.rstrip("/\\")
    return (path == folder) | path.str.starts_with(f"{stem}/") | path.str.starts_with(f"{stem}\\")


def file_title(location: pl.Expr) -> pl.Expr:
    """Something to show for a track that has no title."""
    return location.str.extract(r"([^/\\]+?)(?:\.\w{2,4})?[/\\]*$").str.normalize("NFC")


def _borne_out(depth: int) -> pl.Expr:
    """A name like "02.mp3" is in every album, so by itself it needs tags that agree."""
    if depth > 1:
        return names_agree("_right").fill_null(True)
    stem = file_title(pl.col("file"))
    telling = ~(is_stock(stem) | stem.str.contains(r"^[\d\s._-]+$"))
    written_alone = pl.min_horizontal("depth", pl.col("names").list.len()) == 1
    return names_agree("_right").fill_null(telling | written_alone)


def _with_names(wanted: pl.DataFrame) -> pl.DataFrame:
    """With the `names` of each location. One that may be percent-encoded is there twice."""
    escaped = wanted.filter(pl.col("location").str.contains("%[0-9A-Fa-f]{2}"))
    decoded = pl.Series([unquote(location) for location in escaped["location"]], dtype=pl.String)
    both = pl.concat([wanted, escaped.with_columns(location=decoded)])
    return both.with_columns(names=_names(pl.col("location")))


def _names(path: pl.Expr) -> pl.Expr:
    """A path's names, as a file system that ignores case sees them. Old Macs used colons."""
    return path.str.normalize("NFC").str.to_lowercase().str.extract_all(r"[^/\\:]+")
