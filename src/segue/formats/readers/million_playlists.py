"""A folder of Million Playlist slices, read without parsing what has been seen before.

Its 66 million plays each spell out one of 2 million tracks. A scan of the bytes finds every
play and hashes its `track_uri`; only the playlists' own fields and the first play of each track
go through a JSON parser. A slice that the scan cannot follow is left to the general reader.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.core import progress
from segue.core.arrays import Array, Indices, offsets_of
from segue.core.threads import in_threads
from segue.corpus.corpus import Corpus
from segue.formats.entries import Entries, field_names, mapped, tidy
from segue.formats.json_formats import MILLION_PLAYLIST, MILLION_TRACK
from segue.formats.options import ReadOptions
from segue.formats.parsing.records import flatten
from segue.formats.readers.million_scan import (
    END,
    HASH,
    PADDING,
    PLAYLIST,
    POSITION,
    START,
    gather,
    number,
    scan,
)
from segue.formats.sources.archives import MAX_FILE_BYTES

FORMAT = "Million Playlist"
_SLICES_AT_ONCE = 8
_SHORTEST_PLAY_BYTES = 16


class _Slice(NamedTuple):
    data: Array
    plays: Array
    """A row for each, as `scan` fills them, in play order."""
    playlists: pl.DataFrame
    lengths: Array


class _Numbering:
    """Dense numbers for hashes, in the order they first come."""

    def __init__(self) -> None:
        self._table = np.zeros((1, 2), np.int64)
        self._hashes = [np.zeros(0, np.int64)]
        self.count = 0

    def __call__(self, hashes: Array) -> tuple[Indices, Array]:
        """The number of each, and the places of the new ones."""
        if len(self._table) < 2 * (self.count + len(hashes)):
            self._table = np.zeros((4 << (self.count + len(hashes)).bit_length(), 2), np.int64)
            known, self._hashes, self.count = np.concatenate(self._hashes), [], 0
            self._add(known)
        return self._add(np.ascontiguousarray(hashes))

    def _add(self, hashes: Array) -> tuple[Indices, Array]:
        numbers, is_new = np.empty(len(hashes), np.int32), np.zeros(len(hashes), np.bool_)
        self.count = number(hashes, self._table, self.count, numbers, is_new)
        self._hashes.append(hashes[is_new])
        return numbers, np.flatnonzero(is_new)


def read_slices(paths: Sequence[Path]) -> tuple[Corpus | None, list[Path]]:
    """The corpus of the slices that are as the data set has them, and the other slices."""
    numbering = _Numbering()
    plays, lengths, playlists, tracks, irregular = [], [], [], [], []
    with progress.task("Reading slices", len(paths)) as advance:
        for start in range(0, len(paths), _SLICES_AT_ONCE):
            batch = paths[start : start + _SLICES_AT_ONCE]
            first_plays = []
            for path, part in zip(batch, in_threads(_scan, batch), strict=True):
                if part is None:
                    irregular.append(path)
                    continue
                numbers, new = numbering(part.plays[:, HASH])
                first_plays.append((part.data, part.plays[new]))
                plays.append(numbers)
                lengths.append(part.lengths)
                playlists.append(part.playlists)
            try:
                tracks += in_threads(lambda pair: _tracks(*pair), first_plays)
            except pl.exceptions.PolarsError:
                return None, list(paths)
            advance(len(batch))
    if not plays:
        return None, irregular
    lists = pl.concat(playlists).with_columns(group=pl.int_range(pl.len()).cast(pl.String))
    offsets = offsets_of(np.concatenate(lengths))
    catalog = Catalog(_tidied(mapped(pl.concat(tracks).with_row_index("line"), MILLION_TRACK)))
    return Corpus(catalog, offsets, np.concatenate(plays), _tidied(lists)), irregular


def _tidied(rows: pl.DataFrame) -> pl.DataFrame:
    rows = tidy(Entries(FORMAT, rows), ReadOptions()).rows.drop("line")
    optional = ("album", "duration", "date", "playlist_name")
    return rows.drop(c.name for c in rows if c.name in optional and c.is_null().all())


def _scan(path: Path) -> _Slice | None:
    try:
        with path.open("rb") as file:
            data = np.empty(min(path.stat().st_size, MAX_FILE_BYTES) + len(PADDING), np.uint8)
            size = file.readinto(data[: -len(PADDING)].data)
    except OSError:
        return None
    data[size : size + len(PADDING)] = list(PADDING)
    plays = np.empty((size // _SHORTEST_PLAY_BYTES + 1, 5), np.int64)
    count = scan(data, size, plays)
    if count <= 0:
        return None
    plays = plays[:count].copy()

    # What is left without the plays is a small document: the playlists, with no tracks.
    firsts = np.flatnonzero(np.diff(plays[:, PLAYLIST], prepend=-1))
    lasts = np.append(firsts[1:], count) - 1
    starts, ends = np.append(0, plays[lasts, END]), np.append(plays[firsts, START], size)
    try:
        text = b"".join(data[a:b].tobytes() for a, b in zip(starts, ends, strict=True))
        lists = json.loads(text)["playlists"]
        if any(playlist["tracks"] != [] for playlist in lists):
            return None
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    lengths = np.bincount(plays[:, PLAYLIST], minlength=len(lists))
    if len(lengths) != len(lists):
        return None
    if ((np.diff(plays[:, POSITION]) < 0) & (np.diff(plays[:, PLAYLIST]) == 0)).any():
        plays = plays[np.lexsort((plays[:, POSITION], plays[:, PLAYLIST]))]
    about = mapped(flatten(lists, field_names(MILLION_PLAYLIST), lists), MILLION_PLAYLIST)
    return _Slice(data, plays, about, lengths)


def _tracks(data: Array, plays: Array) -> pl.DataFrame:
    lines = np.empty((plays[:, END] - plays[:, START] + 1).sum(), np.uint8)
    lines = lines[: gather(data, plays, lines)]
    schema = dict.fromkeys(field_names(MILLION_TRACK), pl.String)
    return (
        pl.read_ndjson(lines.tobytes(), schema=schema)
        if len(plays)
        else pl.DataFrame(schema=schema)
    )
