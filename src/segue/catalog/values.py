"""The values of one attribute, such as artist or genre, as dense codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import polars as pl

from segue.catalog.credits import credited_names
from segue.catalog.identity import (
    artist_key,
    compact,
    main_credit,
    name_key,
    title_guests,
    words,
)
from segue.catalog.spellings import FLAG_SPELLINGS, FLAGS, KEY_SPELLINGS
from segue.catalog.tables import Table, as_indices, column, find_sorted, number_rows
from segue.core.arrays import Array, Arrays, Indices, Mask, Offsets, offsets_of, take_rows

if TYPE_CHECKING:
    from scipy import sparse

SEVERAL = ("genre", "mood", "composer", "label")
"""The attributes of which a track may have several values, main one first."""
TAGS = (
    *("artist", "album", "album_artist", "year", "duration", "bpm", "key", "rating", "work"),
    *("media", *SEVERAL, *FLAGS),
)
"""The attributes that any library may come to have."""
SEPARATOR = "; "
"""It parts the values of a user's own attributes, too."""
_NAMES = ("track_id", "artist", "album_artist", "title", "album", "work", "location")
_COMPOUND_GENRE = r"^[^/,]{3,}(?:[/,][^/,]{3,})+$"
_ONE_GENRE = r"(?i)^singer\W+songwriter$"


class Attribute(NamedTuple):
    """One column of the catalog as dense codes. Missing values share one code."""

    codes: Indices
    """Each track's value."""
    size: int
    """The number of values; some track has each of them."""
    unknown: int
    """The code of the missing value, or -1 if no track lacks one."""


def key_of(attribute: str, name: pl.Expr) -> pl.Expr:
    """Punctuation is noise in names of music, but elsewhere "C+" is not "C-"."""
    if attribute == "artist":
        return artist_key(main_credit(name))
    if attribute in FLAGS:
        return name_key(name).replace(FLAG_SPELLINGS)
    if attribute == "key":
        key = name_key(name)
        return key.str.replace_all("[ -]", "").replace_strict(KEY_SPELLINGS, default=key)
    return compact(words(name)) if attribute in ("genre", "album") else name_key(name)


def keys_of(attribute: str, names: pl.Series) -> pl.Series:
    if len(names) == 1:
        return pl.Series([_key(attribute, names[0])], dtype=pl.String)
    rows, first = number_rows(names.to_frame("name"))
    keys = names.gather(first).to_frame("name").select(key_of(attribute, pl.col("name")))
    return keys.to_series().gather(rows)


@lru_cache(maxsize=65_536)
def _key(attribute: str, name: str | None) -> str | None:
    """One name takes Polars as long as thousands, and a server meets the same ones all day."""
    names = pl.DataFrame({"name": [name]}, {"name": pl.String})
    key: str | None = names.select(key_of(attribute, pl.col("name"))).item()
    return key


def _listed(attribute: str, texts: pl.DataFrame) -> pl.DataFrame:
    """A row for each `name` in a `row`'s text, in order, with its `key`."""
    name = pl.col("name")
    if attribute in _NAMES:
        return texts.with_columns(key=key_of(attribute, name))
    names = texts.select("row", name.str.split(";" if attribute in SEVERAL else SEPARATOR)).explode(
        "name"
    )
    names = names.with_columns(name.str.strip_chars())
    if attribute == "genre":
        # "R&B/Soul" may be one genre or a list, so a track has the whole and its parts.
        compound = names.filter(name.str.contains(_COMPOUND_GENRE), ~name.str.contains(_ONE_GENRE))
        parts = compound.with_columns(name.str.extract_all("[^/,]+")).explode("name")
        parts = parts.with_columns(name.str.strip_chars(" &"))
        names = pl.concat([names, parts]).sort("row", maintain_order=True)
    keyed = names.with_columns(key=key_of(attribute, name))
    return keyed.unique(["row", "key"], keep="first", maintain_order=True)


@dataclass(frozen=True, eq=False)
class Values:
    """Track `t` has the values `members[offsets[t] : offsets[t + 1]]`, its own one first.

    Values that are some track's own come first, then the unknown, then the others, such as
    guests and second genres.
    """

    own: Attribute
    offsets: Offsets
    members: Indices
    names: Table
    """`name`, by code."""
    keys: Table
    """`key` and `code`, sorted by key. One that is not `whole` is a joint credit's lead."""

    @classmethod
    def of(cls, tracks: pl.DataFrame, attribute: str) -> Self:
        if attribute == "artist":
            guests = title_guests(column(tracks, "title")), column(tracks, "guests")
            texts = tracks.select(
                column(tracks, "artist"),
                column(tracks, "artists"),
                guests=pl.concat_str(guests, separator=";", ignore_nulls=True).replace("", None),
            )
        else:
            texts = tracks.select(name=column(tracks, attribute))
        rows, first = number_rows(texts)
        distinct = texts[first].with_columns(tracks=np.bincount(rows, minlength=len(first)))
        if attribute == "artist":
            named, joint = credited_names(distinct)
        else:
            keyed = _listed(attribute, distinct.with_row_index("row"))
            named, joint = keyed.drop_nulls("key"), None

        named = named.with_columns(code=pl.col("key").rank("dense").cast(pl.Int32) - 1)
        spellings = named.unique("code", keep="first").sort("code")
        keys = spellings.select("key", "code", whole=pl.repeat(True, pl.len()))
        if joint is not None and joint.height:
            leads = joint.join(keys, left_on="lead", right_on="key").select(
                "key", "code", whole=~pl.col("whole")
            )
            keys = pl.concat([keys, leads]).unique("key", keep="first").sort("key")
        offsets = offsets_of(np.bincount(named["row"].to_numpy(), minlength=len(first)))
        offsets, members = take_rows(offsets, as_indices(named["code"]), rows)
        return cls._numbered(offsets, members, spellings["name"], keys)

    def take(self, tracks: Array) -> Self:
        offsets, members = take_rows(self.offsets, self.members, tracks)
        return self._numbered(offsets, members, self.names.frame["name"], self.keys.frame)

    def find(self, keys: pl.Series) -> Indices:
        return find_sorted(*self._sorted, keys)

    def holders(self, codes: Array | Sequence[int]) -> Mask:
        """The tracks that have any of these values, in any place."""
        found = np.zeros(len(self.own.codes), np.bool_)
        places = np.flatnonzero(np.isin(self.members, codes))
        found[np.searchsorted(self.offsets, places, "right") - 1] = True
        return found

    def shares(self) -> "sparse.csr_matrix":
        """Tracks by codes. Each track is shared out evenly among its values."""
        from scipy import sparse

        counts = np.diff(self.offsets)
        shape = len(counts), self.names.frame.height
        parts = 1 / np.repeat(counts, counts), self.members, self.offsets
        return sparse.csr_matrix(parts, shape, copy=True)

    def is_whole(self, key: str) -> bool:
        """Whether the key is a value's own, and not that of a credit which was parted."""
        keys = self.keys.frame
        place = keys["key"].search_sorted(key, "left")
        return place < keys.height and keys["key"][place] == key and keys["whole"][place]

    @cached_property
    def spellings(self) -> pl.Series:
        """What typed names are matched with, by code, in the form of `Catalog.spellings`."""
        spelled = pl.format(" {} | ", words(pl.col("name"))).fill_null("")
        return self.names.frame.select(spelled).to_series()

    def to_arrays(self) -> dict[str, Array]:
        return {
            "codes": self.own.codes,
            "counts": np.array([self.own.size, self.own.unknown]),
            "offsets": self.offsets,
            "members": self.members,
            "names": self.names.packed,
            "keys": self.keys.packed,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        own = Attribute(arrays["codes"], *arrays["counts"].tolist())
        names, keys = Table(arrays["names"]), Table(arrays["keys"])
        return cls(own, arrays["offsets"], arrays["members"], names, keys)

    @cached_property
    def _sorted(self) -> tuple[pl.Series, Indices]:
        return self.keys.frame["key"], as_indices(self.keys.frame["code"])

    @classmethod
    def _numbered(
        cls, offsets: Offsets, members: Indices, names: pl.Series, keys: pl.DataFrame
    ) -> Self:
        """Drop the values that no track has, and order the rest as the class states."""
        unknown = len(names)
        known = offsets[1:] > offsets[:-1]
        own = np.full(len(known), unknown, np.int32)
        own[known] = members[offsets[:-1][known]]
        is_own, is_member = np.zeros((2, unknown + 1), bool)
        is_own[own] = is_member[members] = True
        order = np.concatenate([np.flatnonzero(is_own), np.flatnonzero(is_member & ~is_own)])
        codes = np.full(unknown + 1, -1, np.int32)
        codes[order] = np.arange(len(order))
        keys = keys.with_columns(code=codes[keys["code"].to_numpy()]).filter(pl.col("code") >= 0)
        return cls(
            Attribute(codes[own], int(is_own.sum()), int(codes[unknown])),
            offsets,
            codes[members],
            Table(names.extend_constant(None, 1).gather(order).to_frame("name")),
            Table(keys),
        )
