"""The paths of a playlist as the player that opens it will need them."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import quote

import polars as pl

from segue.core.errors import InputError
from segue.formats.parsing.fields import each
from segue.formats.parsing.locations import is_uri


def with_prefixes(rows: pl.DataFrame, prefixes: Mapping[str, str]) -> pl.DataFrame:
    """Each path below a folder of `prefixes` starts with that folder's other name instead."""
    if "" in prefixes:
        raise InputError("a prefix needs the folder that it replaces, as in /srv/music=/music")
    paths = rows.get_column("location", default=pl.Series()).drop_nulls()
    if not prefixes or paths.is_empty():
        return rows
    deepest_first = sorted(prefixes, key=len, reverse=True)

    def moved(path: str) -> str | None:
        for folder in deepest_first:
            if (inner := _below(folder, path)) is not None:
                return _joined(prefixes[folder], inner)
        return None

    if all(moved(path) is None for path in paths):
        raise InputError(f"no track lies in {' or '.join(prefixes)}; the first is {paths[0]!r}")
    return rows.with_columns(each(pl.col("location"), lambda path: moved(path) or path))


def relative_to(rows: pl.DataFrame, playlist: Path, music_folders: Iterable[str]) -> pl.DataFrame:
    """A playlist inside a music folder names that folder's files from its own place."""
    # ".." leads to a folder's real parent, whatever links were followed to reach the folder.
    home = playlist.parent.resolve()
    roots = {folder: Path(folder).resolve() for folder in music_folders}
    around = {folder: root for folder, root in roots.items() if home.is_relative_to(root)}
    if not around or "location" not in rows:
        return rows

    def relative(path: str) -> str:
        for folder, root in around.items():
            if (inner := _below(folder, path)) is not None:
                return Path(os.path.relpath(root / inner, home)).as_posix()
        return path

    return rows.with_columns(each(pl.col("location").cast(pl.String), relative))


def _below(folder: str, path: str) -> str | None:
    """The rest of a path that lies in this folder, with slashes between its names."""
    if re.match(r"[a-zA-Z]:|\\\\", path):
        folder, path = folder.replace("\\", "/"), path.replace("\\", "/")
    start = folder.rstrip("/") + "/"
    return path.removeprefix(start) if path.startswith(start) else None


def _joined(folder: str, inner: str) -> str:
    if "\\" in folder:
        return folder.rstrip("\\") + "\\" + inner.replace("/", "\\")
    start = folder if folder.endswith("/") or not folder else folder + "/"
    return start + (quote(inner) if is_uri(folder) else inner)
