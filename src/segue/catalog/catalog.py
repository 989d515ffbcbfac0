"""The tracks that a corpus or a model covers, numbered densely."""

import io
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from segue.catalog.identity import name_key
from segue.core.arrays import Array, Arrays, Floats, Indices, Offsets
from segue.core.errors import InputError, NotFoundError

UNKNOWN_DURATION = 210.0


class Attribute(NamedTuple):
    """One column of the catalog as dense codes. Missing values share one code."""

    codes: Indices
    """Each track's value."""
    size: int
    """The number of values; some track has each of them."""
    unknown: int
    """The code of the missing value, or -1 if no track lacks one."""


class Credits(NamedTuple):
    """Every credited artist of each track, lead first; none if the artist is unknown.

    Lead artists keep their codes of `attribute("artist")`. Those who are only guests follow.
    """

    offsets: Offsets
    artists: Indices
    size: int


class Catalog:
    """Row `i` of `tracks` is track `i`. It has `track_id`, `artist`, `title` and any others."""

    def __init__(self, tracks: pl.DataFrame) -> None:
        self.tracks = tracks

    def __len__(self) -> int:
        return self.tracks.height

    def has(self, attribute: str) -> bool:
        """Whether any track has a value for it."""
        return attribute in self.tracks and self.tracks[attribute].null_count() < len(self)

    def lookup(self, track_ids: Iterable[str] | pl.Series) -> Indices:
        """The number of each track, or -1 where it is not here."""
        return np.array([self._numbers.get(i, -1) for i in track_ids], np.int32)

    def indices(self, track_ids: Iterable[str] | pl.Series) -> Indices:
        track_ids = list(track_ids)
        found = self.lookup(track_ids)
        if (found < 0).any():
            raise NotFoundError(f"unknown track id {track_ids[found.argmin()]!r}")
        return found

    def label(self, track: int) -> str:
        """ "Artist - Title", as written."""
        return " - ".join(filter(None, self.tracks.select("artist", "title").row(track)))

    def attribute(self, name: str) -> Attribute:
        """For "artist", the lead artist. Names that differ only in case or accents are one."""
        if name not in self.tracks:
            raise InputError(f"the tracks have no attribute {name!r}")
        ranks = self.tracks.select(name_key(pl.col(name).cast(pl.String)).rank("dense"))[name]
        size = ranks.n_unique()
        codes = (ranks.fill_null(size).to_numpy() - 1).astype(np.int32)
        return Attribute(codes, size, size - 1 if ranks.has_nulls() else -1)

    def names(self, attribute: str) -> pl.Series:
        """How each code is written; null for the unknown. For "artist", guests are included."""
        first = np.unique(self.attribute(attribute).codes, return_index=True)[1]
        return self.tracks[attribute].cast(pl.String).gather(first)

    def codes(self, attribute: str, names: Iterable[str] | pl.Series) -> Indices:
        """The code of each name, by its normalised form, or -1."""
        known = {str(n).lower(): code for code, n in enumerate(self.names(attribute))}
        return np.array([known.get(str(n).lower(), -1) for n in names], np.int32)

    def credited(self, artist: str | None, title: str | None = None) -> Indices:
        """The known artists that a credit and title name, for a track that is not here."""
        codes = self.codes("artist", [artist or ""])
        return codes[codes >= 0]

    @cached_property
    def credits(self) -> Credits:
        lead = self.attribute("artist")
        known = lead.codes != lead.unknown
        return Credits(np.r_[0, np.cumsum(known)], lead.codes[known], lead.size)

    @cached_property
    def songs(self) -> Indices:
        """One code for all versions of a song: live takes, remixes and edits."""
        return np.arange(len(self), dtype=np.int32)

    @cached_property
    def albums(self) -> Indices:
        """One code per release, or -1. Two artists' "Greatest Hits" differ."""
        if not self.has("album"):
            return np.full(len(self), -1, np.int32)
        album = self.attribute("album")
        return np.where(album.codes == album.unknown, -1, album.codes).astype(np.int32)

    @cached_property
    def durations(self) -> Floats:
        """Seconds; `UNKNOWN_DURATION` where the length is not known."""
        if not self.has("duration"):
            return np.full(len(self), UNKNOWN_DURATION)
        return self.tracks["duration"].cast(pl.Float64).fill_null(UNKNOWN_DURATION).to_numpy()

    def take(self, tracks: Array) -> "Catalog":
        """A catalog of these tracks, renumbered in this order."""
        return Catalog(self.tracks[tracks])

    def to_arrays(self) -> dict[str, Array]:
        """Everything, derived codes included, as flat arrays that can be memory-mapped."""
        buffer = io.BytesIO()
        self.tracks.write_parquet(buffer)
        return {"tracks": np.frombuffer(buffer.getvalue(), np.uint8)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        """The inverse of `to_arrays`, in constant time."""
        return cls(pl.read_parquet(arrays["tracks"].tobytes()))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {track_id: i for i, track_id in enumerate(self.tracks["track_id"])}
