"""The tracks that a corpus or a model covers, numbered densely."""

from collections.abc import Callable, Iterable
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from segue.catalog.credits import credit_keys
from segue.catalog.identity import words
from segue.catalog.tables import Table, as_indices, column, find_sorted, renumber
from segue.catalog.values import Attribute, Values, keys_of
from segue.catalog.versions import album_codes, song_codes
from segue.core.arrays import Array, Arrays, Floats, Indices, Offsets, prefixed, section
from segue.core.errors import InputError, NotFoundError

UNKNOWN_DURATION = 210.0
_IDS_FOR_A_SEARCH = 5_000


class Credits(NamedTuple):
    """Every credited artist of each track, lead first; none if the artist is unknown.

    Lead artists keep their codes of `attribute("artist")`. Those who are only guests follow.
    """

    offsets: Offsets
    artists: Indices
    size: int


class Catalog:
    """Row `i` of `tracks` is track `i`. It has `track_id`, `artist`, `title` and any others.

    A catalog never changes. What is derived from it is worked out on first use and then kept.
    """

    def __init__(self, tracks: pl.DataFrame | Table, popularity: Array | None = None) -> None:
        self._table = tracks if isinstance(tracks, Table) else Table(tracks)
        self.popularity: Array = (
            np.zeros(self.tracks.height, np.int64) if popularity is None else popularity
        )
        """Each track's plays, which decide between equal matches of a name."""
        self.aired: Array | None = None
        """Beside `lately`, each track's plays without weak evidence, such as album order."""
        self.lately: Floats | None = None
        """Its recent plays, where the playlists are a dated log."""
        self._values: dict[str, Values] = {}
        self._derived: dict[str, Array] = {}
        self._spellings: Table | None = None
        self._numbers: dict[str, int] = {}
        self._searches = 0

    def __len__(self) -> int:
        return len(self.popularity)

    @property
    def tracks(self) -> pl.DataFrame:
        return self._table.frame

    def has(self, attribute: str) -> bool:
        """Whether any track has a value for it."""
        return attribute in self.tracks and self.tracks[attribute].null_count() < len(self)

    def lookup(self, track_ids: Iterable[str] | pl.Series) -> Indices:
        """The number of each track, or -1 where it is not here."""
        if isinstance(track_ids, pl.Series):
            return find_sorted(self._sorted_ids, self._id_order, track_ids.cast(pl.String))
        ids = list(track_ids)
        if (found := self._recall(ids)) is not None:
            return found
        ids = [str(track_id) for track_id in ids]
        self._learn([track_id for track_id in ids if track_id not in self._numbers])
        return np.array([self._numbers.get(track_id, -1) for track_id in ids], np.int32)

    def indices(self, track_ids: Iterable[str] | pl.Series) -> Indices:
        """As `lookup`, but every track must be here."""
        ids = track_ids if isinstance(track_ids, list | pl.Series) else list(track_ids)
        if isinstance(ids, list) and (found := self._recall(ids)) is not None:
            return found
        found = self.lookup(ids)
        if found.min(initial=0) < 0:
            raise NotFoundError(f"unknown track id {ids[int(found.argmin())]!r}")
        return found

    def label(self, track: int) -> str:
        """The artist and title as written, with a dash between; or else the id."""
        track_id, artist, title = (texts[int(track)] for texts in self._labels)
        return " - ".join(filter(None, (artist, title or track_id)))

    def attribute(self, name: str) -> Attribute:
        """The lead artist, or the main genre. Names that differ only in case or accents are one."""
        return self.values(name).own

    def names(self, attribute: str) -> pl.Series:
        """How each code is written; null for the unknown. Guests and second genres are included."""
        return self.values(attribute).names.frame["name"].alias(attribute)

    def codes(self, attribute: str, names: Iterable[str] | pl.Series) -> Indices:
        """The code of each name, by its normalised form, or -1. A whole credit gives its lead."""
        if not isinstance(names, pl.Series):
            names = pl.Series(list(names), dtype=pl.String, strict=False)
        return self.values(attribute).find(keys_of(attribute, names.cast(pl.String)))

    def credited(self, artist: str | None, title: str | None = None) -> Indices:
        """The known artists that a credit and title name, for a track that is not here."""
        artists = self.values("artist")
        codes: list[int] = []
        for key, parts in credit_keys(artist, title):
            code, *members = artists.find(pl.Series([key, *parts], dtype=pl.String)).tolist()
            # A credit that the catalog knows as one band stays whole; any other may be a list.
            codes += [code] if artists.is_whole(key) else [code, *members]
        return np.array([code for code in dict.fromkeys(codes) if code >= 0], np.int32)

    def values(self, attribute: str) -> Values:
        """All of each track's values, where `attribute` gives only the first."""
        if attribute not in self._values:
            if attribute not in self.tracks:
                known = ", ".join(self.tracks.columns)
                raise InputError(f"the tracks have no attribute {attribute!r}; they have {known}")
            if self.tracks[attribute].dtype.is_nested():
                raise InputError(f"the attribute {attribute!r} has several values for a track")
            self._values[attribute] = Values.of(self.tracks, attribute)
        return self._values[attribute]

    @cached_property
    def credits(self) -> Credits:
        artists = self.values("artist")
        size = max(artists.own.size, int(artists.members.max(initial=-1)) + 1)
        return Credits(artists.offsets, artists.members, size)

    @property
    def songs(self) -> Indices:
        """One code for all versions of a song: live takes, remixes and edits."""
        return self._once("songs", lambda: song_codes(self.tracks, self.attribute("artist").codes))

    @property
    def albums(self) -> Indices:
        """One code per release, or -1. Two artists' "Greatest Hits" differ."""

        def derive() -> Indices:
            if not self.has("album"):
                return np.full(len(self), -1, np.int32)
            return album_codes(self.tracks, self.attribute("artist").codes)

        return self._once("albums", derive)

    @property
    def durations(self) -> Floats:
        """Seconds; `UNKNOWN_DURATION` where the length is not known."""

        def derive() -> Floats:
            if not self.has("duration"):
                return np.full(len(self), UNKNOWN_DURATION)
            seconds = self.tracks["duration"].cast(pl.Float64, strict=False).to_numpy()
            return np.where(np.isfinite(seconds) & (seconds > 0), seconds, UNKNOWN_DURATION)

        return self._once("durations", derive)

    @property
    def spellings(self) -> pl.DataFrame:
        """What typed names are matched with: `text` is " artist's words | title's words "."""
        return self._spelled().frame

    def take(self, tracks: Array) -> "Catalog":
        """A catalog of these tracks, renumbered in this order."""
        taken = Catalog(self.tracks[tracks], self.popularity[tracks])
        taken.aired = None if self.aired is None else self.aired[tracks]
        taken.lately = None if self.lately is None else self.lately[tracks]
        # Credits rest on evidence from all tracks, so a part of the catalog must inherit them.
        self.values("artist")
        taken._values = {name: values.take(tracks) for name, values in dict(self._values).items()}
        for name in ("songs", "albums"):
            if name in self._derived:
                codes = self._derived[name][tracks]
                codes[codes >= 0] = renumber(codes[codes >= 0])[0]
                taken._derived[name] = codes
        if self._spellings:
            taken._spellings = Table(self.spellings[tracks])
        return taken

    def amended(self, popularity: Array, genre: pl.Series | None = None) -> "Catalog":
        """The same tracks, with what playlists say of them."""
        if genre is None:
            other = Catalog(self._table, popularity)
            other._values = self._values
        else:
            other = Catalog(self.tracks.with_columns(genre=genre), popularity)
            other._values = {"artist": self.values("artist")}
        other._derived, other._spellings = self._derived, self._spellings
        return other

    def to_arrays(self) -> dict[str, Array]:
        """Everything, derived codes included, as flat arrays that can be memory-mapped."""
        arrays = {
            "tracks": self._table.packed,
            "spellings": self._spelled().packed,
            "popularity": self.popularity,
            "songs": self.songs,
            "albums": self.albums,
            "durations": self.durations,
            "id_order": self._id_order,
        }
        if self.aired is not None:
            arrays["aired"] = self.aired
        if self.lately is not None:
            arrays["lately"] = self.lately
        for name in ("artist", "genre"):
            if name in self.tracks:
                arrays |= prefixed(name, self.values(name).to_arrays())
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        """The inverse of `to_arrays`, in constant time."""
        catalog = cls(Table(arrays["tracks"]), arrays["popularity"])
        catalog._spellings, catalog.lately = Table(arrays["spellings"]), arrays.get("lately")
        catalog.aired = arrays.get("aired")
        catalog._derived = {n: arrays[n] for n in ("songs", "albums", "durations", "id_order")}
        for name in ("artist", "genre"):
            if stored := section(name, arrays):
                catalog._values[name] = Values.from_arrays(stored)
        return catalog

    def _recall(self, ids: list[str]) -> Indices | None:
        """The numbers of ids that have all been looked up before, with no Python step for each."""
        try:
            return np.array(itemgetter(*ids)(self._numbers) if ids else (), np.int32, ndmin=1)
        except KeyError:
            return None

    def _learn(self, ids: list[str]) -> None:
        """A dictionary of all ids is slow to build, so search until that has cost as much."""
        if not ids or len(self._numbers) >= len(self):
            return
        self._searches += 1
        if self._searches * _IDS_FOR_A_SEARCH > len(self):
            self._numbers = dict(zip(self._labels[0].to_list(), range(len(self)), strict=True))
        else:
            # One pass over the ids costs a hundredth of sorting them.
            rows = self._labels[0].is_in(pl.Series(ids, dtype=pl.String).implode()).arg_true()
            self._numbers.update(zip(self._labels[0].gather(rows), rows, strict=True))

    def _once(self, name: str, derive: Callable[[], Array]) -> Array:
        if name not in self._derived:
            self._derived[name] = derive()
        return self._derived[name]

    def _spelled(self) -> Table:
        if self._spellings is None:
            artist, title = (
                words(column(self.tracks, n)).fill_null("") for n in ("artist", "title")
            )
            self._spellings = Table(self.tracks.select(text=pl.format(" {} | {} ", artist, title)))
        return self._spellings

    @property
    def _id_order(self) -> Indices:
        return self._once("id_order", lambda: as_indices(self._labels[0].arg_sort()))

    @cached_property
    def _sorted_ids(self) -> pl.Series:
        return self._labels[0].gather(self._id_order).set_sorted()

    @cached_property
    def _labels(self) -> list[pl.Series]:
        names = ("track_id", "artist", "title")
        return self.tracks.select(column(self.tracks, name) for name in names).get_columns()
