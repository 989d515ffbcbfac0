"""Counting within a memory budget: read a part at a time, and write rows straight to files."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import polars as pl

from segue.core import progress
from segue.core.arrays import Floats, Indices, Offsets, offsets_of, take_rows
from segue.core.errors import InputError
from segue.core.memory import show_bytes
from segue.corpus.corpus import Corpus
from segue.corpus.genres import vote_genres
from segue.graph.counting.partitions import Partitions
from segue.graph.counting.playlists import Part, Playlists, RowsOf, Tally, pruned
from segue.graph.graph import EDGE_BYTES, Graph
from segue.graph.mapped import write_array, write_graph
from segue.graph.rows import BLOCK_WORK, Rows, Sum

RUNTIME_BYTES = 400_000_000
"""The interpreter and its libraries."""
TRACK_BYTES, PLAYLIST_BYTES, PLAY_BYTES = 420, 40, 16
"""Measured while counting: for each track and playlist, and each play of the part in hand."""
SAVING_BYTES = 300
"""For each track, what saving the catalog adds once the counting is over."""
MOST_PARTS = 200
"""A part's graph keeps three files open."""
LARGEST_PART = 1 << 30
"""Places in a part are 32-bit numbers."""


class OnDisk(Playlists):
    """Playlists in Parquet, whose graphs are files under `scratch`.

    The model keeps `reserved` bytes of `memory` for its own work.
    """

    def __init__(self, partitions: Partitions, scratch: Path, memory: int, reserved: int) -> None:
        self.partitions, self.scratch, self.memory = partitions, scratch, memory
        self.offsets = partitions.offsets
        self.part_plays = self._plan_parts(reserved)
        """About how many plays to count at a time."""

        listed, labels = partitions.listed, partitions.column("playlist_genre")
        counts, self.play_counts = np.zeros(len(listed), np.int64), np.zeros(len(listed))
        for part in self._stream("Counting plays"):
            np.add.at(counts, part.plays, 1)
            part.add_play_counts(self.play_counts)
        voters = ((part.offsets, part.plays) for part in self._stream("Voting genres"))
        self.catalog = listed.amended(counts, vote_genres(listed, labels, voters))

    def total(self, tally: Tally, width: int) -> Graph:
        return self._sum(partial(_as_rows, tally, width), width, keep=None)

    def column(self, name: str) -> pl.Series:
        return self.partitions.column(name)

    def sequences(self) -> tuple[Offsets, Indices]:
        return self.offsets, self._all_plays

    def select(self, playlists: Offsets) -> Corpus:
        pieces = []
        for part in self._stream("Sampling playlists"):
            low, high = playlists.searchsorted([part.first, part.first + len(part.weights)])
            pieces.append(take_rows(part.offsets, part.plays, playlists[low:high] - part.first)[1])
        offsets = offsets_of(np.diff(self.offsets)[playlists])
        described = self.partitions.describe(playlists)
        return Corpus(self.partitions.listed, offsets, np.concatenate(pieces), described)

    def _sum(self, rows_of: RowsOf, width: int, keep: int | None) -> Graph:
        readers = self.partitions.readers(self.part_plays)
        if len(readers) == 1:
            return self._write(pruned(rows_of(readers[0]()), keep), self.scratch)
        with tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as folder:
            terms = [self._write(rows_of(read()), Path(folder)) for read in readers]
            return self._write(pruned(Sum(terms, width), keep), self.scratch)

    def _write(self, rows: Rows, parent: Path) -> Graph:
        # A thread has an accumulator and a few blocks in hand. Threads get a tenth of the budget.
        threads = self.memory // 10 // (EDGE_BYTES * (rows.width + 4 * BLOCK_WORK))
        return write_graph(rows.blocks(max(2, threads)), Path(tempfile.mkdtemp(dir=parent)))

    def _plan_parts(self, reserved: int) -> int:
        tracks = len(self.partitions.listed)
        held = reserved + tracks * TRACK_BYTES + len(self) * PLAYLIST_BYTES
        least = held + max(tracks * SAVING_BYTES, self.plays * PLAY_BYTES // MOST_PARTS)
        # A budget too small for the interpreter itself is taken to mean the data alone.
        for_data = max(self.memory * 9 // 10 - RUNTIME_BYTES, self.memory // 2)
        if for_data <= least:
            enough = min((least + RUNTIME_BYTES) / 0.9, 2 * least)
            raise InputError(
                f"{show_bytes(self.memory)} is too little for {tracks:,} tracks and "
                f"{len(self):,} playlists; set memory to {show_bytes(1.1 * enough)} or more"
            )
        return min(max(1, (for_data - held) // PLAY_BYTES), LARGEST_PART)

    def _lack_of_room(
        self, pairings: Sequence[RowsOf], pairs: Floats, most_edges: float, keep: int | None
    ) -> str | None:
        def likely_bytes(part: Part) -> int:
            return EDGE_BYTES * sum(pruned(of(part), keep).likely_edges() for of in pairings)

        longest, limit = int(pairs.argmax()), max(self.memory, 10**9)
        if pairs[longest] * len(pairings) * EDGE_BYTES > limit:
            need = likely_bytes(self.partitions.reader(longest, longest + 1)())
            if need > limit:
                plays = self.offsets[longest + 1] - self.offsets[longest]
                return (
                    f"one playlist of {plays:,} tracks makes about {show_bytes(need)} of graphs, "
                    "more than the memory budget; set a lower horizon"
                )
        readers = self.partitions.readers(self.part_plays)
        free = shutil.disk_usage(self.scratch).free
        copies = min(len(readers), 2)
        if most_edges * EDGE_BYTES * copies > free:
            part = readers[0]()
            need = likely_bytes(part) * copies * self.plays // max(len(part.plays), 1)
            if need > free:
                return (
                    f"the graphs need about {show_bytes(need)} of disk and {show_bytes(free)} "
                    "is free; set a lower horizon"
                )
        return None

    @cached_property
    def _all_plays(self) -> Indices:
        path = Path(tempfile.mkdtemp(dir=self.scratch)) / "plays.npy"
        pieces = (part.plays for part in self._stream("Copying playlists"))
        return write_array(pieces, np.int32, path)

    def _stream(self, description: str) -> Iterator[Part]:
        """The corpus in small pieces."""
        readers = self.partitions.readers(min(self.part_plays, 4 * BLOCK_WORK))
        with progress.task(description, len(readers)) as advance:
            for read in readers:
                yield read()
                advance(1)


def _as_rows(tally: Tally, width: int, part: Part) -> Rows:
    return Sum([tally(part)], width)
