"""Ordered playlists over a catalog."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.identity import derived_id
from segue.core.arrays import Array, Indices, Offsets, Weights, offsets_of, take_rows

PLAYLIST_COLUMNS = ("playlist", "playlist_genre", "date", "curator", "weight")


@dataclass(frozen=True, eq=False)
class Corpus:
    """Playlist `p` is `plays[offsets[p] : offsets[p + 1]]`, and row `p` of `playlists`."""

    listed: Catalog
    """The tracks as they were given, with their own genres only. Some may be in no playlist."""
    offsets: Offsets
    plays: Indices
    playlists: pl.DataFrame
    """`playlist`, and whichever other `PLAYLIST_COLUMNS` are known."""

    @classmethod
    def from_frame(cls, frame: Any, tracks: pl.DataFrame | None = None) -> "Corpus":
        """From one row per play. `tracks` describes tracks, played or not, by id or by name."""
        if "track_id" not in frame:
            frame = frame.with_columns(track_id=derived_id(pl.col("artist"), pl.col("title")))
        frame = frame.with_row_index("_row").with_columns(_p=pl.col("_row").min().over("playlist"))
        frame = frame.sort("_p", "position" if "position" in frame else "_row", maintain_order=True)
        own = [c for c in PLAYLIST_COLUMNS if c in frame]
        lists = frame.group_by("_p", maintain_order=True).agg(pl.col(own).first(), pl.len())
        if tracks is None:
            tracks = frame.drop(*own, "_row", "_p", "position", strict=False)
        tracks = tracks.unique("track_id", keep="first", maintain_order=True)
        absent = {c: pl.lit(None, pl.String) for c in ("artist", "title") if c not in tracks}
        catalog = Catalog(tracks.with_columns(**absent))
        offsets = offsets_of(lists["len"].to_numpy())
        return cls(catalog, offsets, catalog.indices(frame["track_id"]), lists.select(own))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def catalog(self) -> Catalog:
        """The tracks, with missing genres voted from these playlists' labels and no others."""
        return self.listed

    @property
    def tracks(self) -> pl.DataFrame:
        return self.catalog.tracks

    @cached_property
    def play_counts(self) -> Array:
        return np.bincount(self.plays, minlength=len(self.listed))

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
        return Corpus(self.listed, offsets, plays, self.playlists[playlists])

    def played(self) -> "Corpus":
        """The same playlists over only the tracks that they play."""
        heard = self.play_counts > 0
        if heard.all():
            return self
        numbers = (np.cumsum(heard) - 1).astype(np.int32)
        listed = self.listed.take(np.flatnonzero(heard))
        return Corpus(listed, self.offsets, numbers[self.plays], self.playlists)
