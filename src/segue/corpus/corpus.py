"""Ordered playlists over a catalog."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.core.arrays import Array, Indices, Mask, Offsets, Weights, offsets_of, take_rows
from segue.corpus.frames import arrange, as_polars, check_plays, number_tracks, timed
from segue.corpus.genres import vote_genres
from segue.corpus.recency import recent_plays


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Playlist `p` is `plays[offsets[p] : offsets[p + 1]]`, and row `p` of `playlists`."""

    listed: Catalog
    """The tracks as they were given, with their own genres only. Some may be in no playlist."""
    offsets: Offsets
    plays: Indices
    playlists: pl.DataFrame
    """`playlist`, and whichever other `PLAYLIST_COLUMNS` are known."""
    times: pl.Series | None = None
    """Of each play, where they say more than the playlists' dates."""

    @classmethod
    def from_frame(cls, frame: Any, tracks: Any = None) -> "Corpus":
        """From one row per play. `tracks` describes tracks, played or not, by id or by name."""
        frame = as_polars(frame)
        check_plays(frame)
        frame, times = timed(frame)
        playlists, offsets, order = arrange(frame)
        described, plays = number_tracks(frame, None if tracks is None else as_polars(tracks))
        if order is not None:
            plays, times = plays[order], None if times is None else times.gather(order)
        return cls(Catalog(described), offsets, plays, playlists, times)

    def __repr__(self) -> str:
        plays, tracks = len(self.plays), len(self.listed)
        return f"Corpus({len(self):,} playlists, {plays:,} plays, {tracks:,} tracks)"

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def catalog(self) -> Catalog:
        """The tracks, with missing genres voted from these playlists' labels and no others."""
        labels = self.playlists.get_column("playlist_genre", default=pl.Series())
        genres = vote_genres(self.listed, labels, [(self.offsets, self.plays)])
        catalog = self.listed.amended(self.play_counts, genres)
        catalog.lately = recent_plays(self.offsets, self.plays, self.playlists, len(catalog))
        if catalog.lately is not None:
            weak = take_rows(self.offsets, self.plays, np.flatnonzero(self.weights < 1))[1]
            aired = self.play_counts - np.bincount(weak, minlength=len(catalog))
            catalog.aired = np.where(catalog.lately > 0, self.play_counts, aired)
        return catalog

    @property
    def tracks(self) -> pl.DataFrame:
        return self.catalog.tracks

    @cached_property
    def play_counts(self) -> Array:
        counts = np.zeros(len(self.listed), np.int64)
        np.add.at(counts, self.plays, 1)  # `bincount` would first copy the plays at twice the size.
        return counts

    @cached_property
    def weights(self) -> Weights:
        """How much each playlist counts: 1, or less for weak evidence such as album order."""
        if "weight" not in self.playlists:
            return np.ones(len(self), np.float32)
        return self.playlists["weight"].fill_null(1).cast(pl.Float32).to_numpy()

    def playlist(self, number: int) -> Indices:
        return self.plays[self.offsets[number] : self.offsets[number + 1]]

    def select(self, playlists: Array) -> "Corpus":
        """The playlists with these numbers, over the same tracks."""
        offsets, plays = take_rows(self.offsets, self.plays, playlists)
        times = self.times
        if times is not None:
            times = times.gather(take_rows(self.offsets, np.arange(len(times)), playlists)[1])
        return Corpus(self.listed, offsets, plays, self.playlists[playlists], times)

    def only(self, kept: Mask) -> "Corpus":
        """Just these plays, with the gaps closed, in the playlists that have any."""
        lengths = np.diff(offsets_of(kept)[self.offsets])
        offsets, playlists = offsets_of(lengths[lengths > 0]), self.playlists.filter(lengths > 0)
        times = None if self.times is None else self.times.filter(kept)
        return Corpus(self.listed, offsets, self.plays[kept], playlists, times)

    def played(self) -> "Corpus":
        """The same playlists over only the tracks that they play."""
        heard = self.play_counts > 0
        if heard.all():
            return self
        numbers = (np.cumsum(heard) - 1).astype(np.int32)
        listed = self.listed.take(np.flatnonzero(heard))
        return Corpus(listed, self.offsets, numbers[self.plays], self.playlists, self.times)
