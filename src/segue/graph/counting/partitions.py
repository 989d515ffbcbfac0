"""A corpus in Parquet files, read a part at a time.

A file has a row for each playlist: its list of `tracks` as numbers of the catalog, and any of a
corpus's playlist columns.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.tables import first_known, nested, number_rows
from segue.core import progress
from segue.core.arrays import Offsets, offsets_of
from segue.core.errors import InputError, StorageError
from segue.corpus.corpus import Corpus
from segue.corpus.frames import PLAYLIST_COLUMNS, as_polars
from segue.graph.counting.playlists import Part
from segue.graph.rows import row_ranges

SLICE_PLAYS = 1 << 21
"""Polars decodes so many plays at a time, since it needs several times their size to do it."""


class _Slice(NamedTuple):
    path: Path
    first: int
    playlists: int
    plays: int


class Partitions:
    """Holds the catalog and each playlist's length, and no plays."""

    def __init__(self, listed: Catalog, paths: Sequence[Path]) -> None:
        self.listed, self.paths = listed, [path.absolute() for path in paths]
        length = pl.col("tracks").list.len()
        lengths = [_collect(pl.scan_parquet(p, glob=False).select(length), p) for p in self.paths]
        self.offsets = offsets_of(pl.concat(lengths).to_series().to_numpy())
        self._first_playlists = offsets_of(np.array([frame.height for frame in lengths]))

    def readers(self, plays: int) -> list[Callable[[], Part]]:
        """One for each run of about so many plays."""
        return [self.reader(first, stop) for first, stop in row_ranges(self.offsets, plays)]

    def reader(self, first: int, stop: int) -> Callable[[], Part]:
        """Reads these playlists, in any process that sees the files."""
        slices = []
        for path, start, end in zip(
            self.paths, self._first_playlists, self._first_playlists[1:], strict=False
        ):
            low, high = max(first, start), min(stop, end)
            if low < high:
                offsets = self.offsets[low : high + 1] - self.offsets[low]
                slices += [
                    _Slice(path, int(low - start + a), b - a, int(offsets[b] - offsets[a]))
                    for a, b in row_ranges(offsets, SLICE_PLAYS)
                ]
        return partial(_read_part, slices, first, len(self.listed))

    def column(self, name: str) -> pl.Series:
        """Of the playlists; all null if the files lack it."""
        scan = self._scan()
        if name not in scan.collect_schema():
            return pl.Series(name).extend_constant(None, len(self.offsets) - 1)
        return scan.select(name).collect().to_series()

    def describe(self, playlists: Offsets) -> pl.DataFrame:
        scan = self._scan()
        names = [name for name in PLAYLIST_COLUMNS if name in scan.collect_schema()]
        wanted = pl.col("number").is_in(pl.Series(playlists, dtype=pl.UInt32).implode())
        rows = scan.select(names).with_row_index("number").filter(wanted).drop("number")
        return rows.collect(engine="streaming")

    def _scan(self) -> pl.LazyFrame:
        scans = (pl.scan_parquet(path, glob=False) for path in self.paths)
        return pl.concat(scans, how="diagonal_relaxed")


def partition_plays(source: Path, scratch: Path) -> Partitions:
    """From a folder of Parquet files with a row for each play, holding one file at a time.

    A playlist may run on from the end of one file into the next, but not be scattered further.
    """
    tracks = pl.DataFrame(schema={"track_id": pl.String})
    paths: list[Path] = []
    for corpus in _corpora(source):
        described = pl.concat([tracks, corpus.listed.tracks], how="diagonal_relaxed")
        numbers, first_rows = number_rows(described.select("track_id"))
        paths.append(scratch / f"playlists-{len(paths)}.parquet")
        write_partition(replace(corpus, plays=numbers[tracks.height :][corpus.plays]), paths[-1])
        tracks = first_known(described, numbers, first_rows)
    partitions = Partitions(Catalog(tracks), paths)
    names = partitions.column("playlist")
    if (repeated := names.filter(names.is_duplicated())).len():
        raise InputError(
            f"playlist {repeated[0]!r} is scattered over several files of {source}; "
            "partition or sort the plays by playlist"
        )
    return partitions


def write_partition(corpus: Corpus, path: Path) -> None:
    """No playlist may be empty."""
    rows = max(1, len(corpus) * (SLICE_PLAYS // 4) // len(corpus.plays))
    table = corpus.playlists.with_columns(tracks=nested(corpus.offsets, corpus.plays))
    table.rechunk().write_parquet(path, row_group_size=rows)


def _corpora(source: Path) -> Iterator[Corpus]:
    files = [source] if source.is_file() else sorted(source.rglob("*.parquet"), key=_natural_order)
    if not files:
        raise InputError(f"there are no Parquet files in {source}")
    unfinished: list[pl.DataFrame] = []
    with progress.task("Numbering tracks", len(files)) as advance:
        for path in files:
            try:
                read = pl.read_parquet(path, glob=False, hive_partitioning=True)
                frames = [*unfinished, as_polars(read)]
                frame = pl.concat(frames, how="diagonal_relaxed")
                if path != files[-1] and "playlist" in frame:
                    is_last = pl.col("playlist").eq_missing(pl.col("playlist").last())
                    frame, unfinished = frame.filter(~is_last), [frame.filter(is_last)]
                if frame.height or path == files[-1]:
                    yield Corpus.from_frame(frame)
            except (pl.exceptions.PolarsError, InputError) as error:
                raise InputError(f"{path}: {str(error).splitlines()[0]}") from error
            advance(1)


def _natural_order(path: Path) -> str:
    """Puts part.10 after part.9."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path))


def _read_part(slices: Sequence[_Slice], first: int, tracks: int) -> Part:
    plays = np.empty(sum(piece.plays for piece in slices), np.int32)
    lengths, weights, filled = [], [], 0
    for piece in slices:
        scan = pl.scan_parquet(piece.path, glob=False).slice(piece.first, piece.playlists)
        frame = _collect(scan.select(pl.col("^(tracks|weight)$")), piece.path)
        lengths.append(frame["tracks"].list.len().to_numpy())
        numbers = frame["tracks"].filter(lengths[-1] > 0).explode().to_numpy()
        # Kernels trust their indices.
        if not (
            len(numbers) == lengths[-1].sum() == piece.plays
            and 0 <= numbers.min(initial=0) <= numbers.max(initial=0) < tracks
        ):
            raise StorageError(f"{piece.path} is damaged, or changed while it was being read")
        plays[filled : filled + piece.plays] = numbers
        filled += piece.plays
        weight = frame.get_column("weight", default=pl.ones(frame.height, eager=True))
        weights.append(weight.fill_null(1).cast(pl.Float32).to_numpy())
    return Part(offsets_of(np.concatenate(lengths)), plays, np.concatenate(weights), first)


def _collect(scan: pl.LazyFrame, path: Path) -> pl.DataFrame:
    try:
        return scan.collect(engine="streaming")
    except (OSError, pl.exceptions.PolarsError) as error:
        raise StorageError(f"cannot read {path}: {str(error).splitlines()[0]}") from error
