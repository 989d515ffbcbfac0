"""What has become of the audio files that a scan did not find: moved, out of reach or deleted."""

import os
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import polars as pl

from segue.catalog.identity import compact, words
from segue.importing.contents import Contents
from segue.importing.paths import inside
from segue.importing.tables import TABLES

_TAGS = ("size", "artist", "title")
_SAME_FILE = (
    (*_TAGS, "ending3"),
    (*_TAGS, "ending2"),
    (*_TAGS, "album", "duration", "ending1"),
    ("size", "modified", "artist", "duration"),
)
"""What a file keeps when it or its folder is renamed, the surest first."""


class Rescan(NamedTuple):
    left: pl.DataFrame
    """Rows for the table `former`: the files that were deleted or have moved."""
    away: pl.DataFrame
    """Each `file` that stays, though its `folder` is empty or missing."""


def compare(before: Contents, found: pl.DataFrame, folders: list[str]) -> Rescan:
    """`found` has the `Contents.files` that a scan of these folders met."""
    unseen = before.files().join(found, on="file", how="anti", maintain_order="left")
    unseen = unseen.with_columns(moved_to=_moves(unseen, found))
    moved = pl.col("moved_to").is_not_null()
    scanned = pl.any_horizontal(pl.lit(False), *(inside(pl.col("file"), f) for f in folders))
    # Of a folder that has been renamed, what did not come along is gone.
    renamed = unseen.filter(moved.mean().over("source") > 0.5)["source"].unique()
    vanished = pl.col("source").is_in([source for source in renamed if not Path(source).exists()])
    away = _out_of_reach(unseen.filter(scanned), folders).join(
        unseen.filter(~moved), on="file", how="semi", maintain_order="left"
    )
    left = unseen.filter(moved | scanned | vanished)
    left = left.join(away, on="file", how="anti", maintain_order="left")
    return Rescan(left.select(*TABLES["former"]), away)


def followed(left: pl.DataFrame, sources: pl.Series) -> pl.DataFrame:
    """Each `source` that is gone from a renamed folder, and where it would have `moved_to`."""
    moves = left.drop_nulls("moved_to").select(
        pl.col("file", "moved_to").str.replace(r"[/\\][^/\\]*$", "")
    )
    renamed = {_renamed(Path(old), Path(new)) for old, new in moves.unique().iter_rows()}
    places = defaultdict(list)
    for old, new in renamed:
        places[old].append(new)
    pairs = [
        (str(path), str(new / path.relative_to(old)))
        for path in map(Path, sources if renamed else ())
        for old in path.parents
        for new in places.get(old, ())
        if not os.path.lexists(path)
    ]
    return pl.DataFrame(pairs, {"source": pl.String, "moved_to": pl.String}, orient="row")


def _renamed(old: Path, new: Path) -> tuple[Path, Path]:
    """Without the names that both end in."""
    while old.name and old.name == new.name:
        old, new = old.parent, new.parent
    return old, new


def _moves(unseen: pl.DataFrame, found: pl.DataFrame) -> pl.Series:
    """Where each file has gone; null unless it is no longer in its place and one other is it."""
    old = _with_endings(unseen.join(found, on="size", how="semi"))
    new = _with_endings(found.join(old, on="size", how="semi"))
    moves = [pl.DataFrame(schema={"file": pl.String, "file_right": pl.String})]
    for keys in _SAME_FILE:
        only = pl.len().over(keys) == 1
        pairs = old.filter(only).join(new.filter(only), on=keys, nulls_equal=True)
        old = old.join(pairs, on="file", how="anti")
        new = new.join(pairs, left_on="file", right_on="file_right", how="anti")
        moves.append(pairs.select("file", "file_right"))
    pairs = pl.concat(moves)
    gone = [not os.path.exists(file) for file in pairs["file"]]  # noqa: PTH110
    pairs = pairs.filter(pl.Series(gone, dtype=pl.Boolean))
    return unseen.join(pairs, on="file", how="left", maintain_order="left")["file_right"]


def _with_endings(files: pl.DataFrame) -> pl.DataFrame:
    names = pl.col("file").str.extract_all(r"[^/\\]+")
    return files.with_columns(
        names.list.tail(depth).list.join("/").alias(f"ending{depth}") for depth in (1, 2, 3)
    )


def _out_of_reach(unseen: pl.DataFrame, roots: list[str]) -> pl.DataFrame:
    """The `file` and `folder` of those under what may be a disk or share that is not mounted.

    It cannot be told for sure from a folder that was deleted. But a mount holds more than one
    file, and is not named after an album. An artist's folder that is missing, or has lost its only
    album, was deleted too.
    """
    parents = unseen["file"].str.replace(r"[/\\][^/\\]*$", "")
    below: dict[Path, list[str]] = defaultdict(list)
    for parent in parents.unique():
        if hole := _topmost_hole(Path(parent), roots):
            below[hole].append(parent)
    holes = pl.DataFrame(
        [
            (parent, str(hole), hole.name, os.path.lexists(hole), hole.is_symlink())
            for hole, inner in below.items()
            for parent in inner
        ],
        {"parent": str, "folder": str, "name": str, "there": bool, "link": bool},
        orient="row",
    )

    def named_after(tag: str) -> pl.Expr:
        name, value = (compact(words(pl.col(c))).str.strip_prefix("the") for c in ("name", tag))
        return name.str.contains(value, literal=True).fill_null(False)

    def mostly(test: str) -> pl.Expr:
        return pl.col(test).mean().over("folder") >= 0.5

    files = unseen.with_columns(parent=parents).join(holes, on="parent", maintain_order="left")
    files = files.with_columns(
        by_album=named_after("album"),
        by_artist=named_after("artist") | named_after("album_artist"),
        moved=pl.col("moved_to").is_not_null(),
    )
    last_album = (pl.col("parent").n_unique().over("folder") == 1) & (
        pl.col("parent") != pl.col("folder")
    )
    deleted = (
        (pl.len().over("folder") == 1)
        | mostly("moved")
        | mostly("by_album")
        | (mostly("by_artist") & (last_album | ~pl.col("there")))
    )
    return files.filter(pl.col("link") | ~deleted).select("file", "folder")


def _topmost_hole(folder: Path, roots: list[str]) -> Path | None:
    """The outermost folder on the way down from a scanned one that is missing or empty."""
    root = next((Path(root) for root in roots if folder.is_relative_to(root)), None)
    if root is None or not root.is_dir():
        return None
    for name in folder.relative_to(root).parts:
        root /= name
        try:
            with os.scandir(root) as listing:
                if all(entry.name.startswith(".") for entry in listing):
                    return root
        except OSError:
            return root
    return None
