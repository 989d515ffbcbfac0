"""The tracks that a name covers in a ban or a filter. Unlike `matching`, it forgives no typo."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.catalog.credits import credit_keys
from segue.catalog.identity import album_key, artist_key, name_key, song_key, words
from segue.catalog.tables import as_indices, column
from segue.catalog.values import SEVERAL, key_of, keys_of
from segue.core.arrays import Indices, Mask

_BACKED = r"(?i)^(.+?)\s+(?:&|and|with|\+)\s+(?:the|his|her|their)\s"
_ENSEMBLE = (
    r"(?i)^(.+?)\s+(?:trio|quartet|quintet|sextet|septet|octet|nonet|(?:big )?band|orchestra|"
    r"group|ensemble|combo|experience|project)$"
)


def with_value(catalog: Catalog, attribute: str, names: Sequence[str]) -> Mask:
    """The tracks that have any of these values. "Jazz; Christmas" means those that have both."""
    found = np.zeros(len(catalog), np.bool_)
    if not (names and catalog.has(attribute)):
        return found
    values = catalog.values(attribute)
    found |= values.holders(catalog.codes(attribute, names))
    if attribute == "artist":
        found |= values.holders(_groups_of(catalog, names))
    for name in names if attribute in SEVERAL else ():
        if ";" in name and (parts := [part for part in name.split(";") if part.strip()]):
            codes = catalog.codes(attribute, parts)
            found |= np.logical_and.reduce([values.holders([code]) for code in codes])
    return found


def on_album(catalog: Catalog, title: str, artist: str | None = None) -> Mask:
    """Every edition of an artist's album, or with no artist, of all albums that have the title."""
    titled = _titled(catalog, title)
    if artist is None:
        return titled
    tracks = np.flatnonzero(titled)
    names = catalog.tracks[tracks].select(by=column(catalog.tracks, "album_artist"))
    # "Various Artists" has no key as an artist.
    key = pl.coalesce(artist_key(pl.col("by")), name_key(pl.col("by")))
    *keys, wanted = pl.concat([names, pl.DataFrame({"by": [artist]})]).select(key).to_series()
    leads = catalog.attribute("artist").codes[tracks]
    theirs = np.isin(leads, catalog.codes("artist", [artist])) | (np.array(keys, object) == wanted)
    # A release may have tracks that others lead. Its whole title may also have held the dash.
    same_release = titled & np.isin(catalog.albums, catalog.albums[tracks[theirs]])
    return same_release | _titled(catalog, f"{artist} - {title}")


def versions_of(catalog: Catalog, tracks: Indices) -> Mask:
    return np.isin(catalog.songs, catalog.songs[tracks])


def songs_named(catalog: Catalog, named: pl.DataFrame) -> Indices:
    """The tracks that are a version of some row's `title`, and are led by one of its `artist`."""
    credited = [catalog.credited(artist) for artist in named["artist"]]
    rows = np.repeat(np.arange(named.height), list(map(len, credited)))
    wanted = pl.DataFrame({"lead": np.concatenate(credited), "title": named["title"].gather(rows)})
    leads = catalog.attribute("artist").codes
    theirs = np.flatnonzero(np.isin(leads, wanted["lead"].to_numpy()))
    candidates = catalog.tracks.select("title")[theirs].with_columns(
        track=pl.Series(theirs), lead=pl.Series(leads[theirs])
    )
    song = song_key(pl.col("title").cast(pl.String))
    found = candidates.with_columns(song=song).join(
        wanted.with_columns(song=song), on=["lead", "song"], how="semi"
    )
    return as_indices(found["track"])


def _titled(catalog: Catalog, title: str) -> Mask:
    if not catalog.has("album"):
        return np.zeros(len(catalog), np.bool_)
    name, albums = pl.col("name"), catalog.values("album")
    keys = pl.DataFrame({"name": [title]}).select(key_of("album", name), bare=album_key(name))
    whole, bare = keys.row(0)
    near = albums.keys.frame.filter(
        pl.col("key").str.starts_with(bare or "\0") | pl.col("key").eq_missing(whole)
    )
    near = near.with_columns(name=catalog.names("album").gather(near["code"]))
    same = near.filter(album_key(name).eq_missing(bare) | pl.col("key").eq_missing(whole))
    return albums.holders(as_indices(same["code"]))


def _groups_of(catalog: Catalog, artists: Sequence[str]) -> Indices:
    """Credits that the catalog keeps whole, but that name one of these artists.

    One word, like "Blue", is part of many names by chance, so it counts only before a backing band.
    """
    name, key = pl.col("name"), pl.col("key")
    typed = pl.DataFrame({"name": artists}, {"name": pl.String})
    typed = typed.with_columns(key=keys_of("artist", typed["name"])).drop_nulls()
    wanted = typed["key"].to_list()
    keys = catalog.values("artist").keys.frame
    longer = keys.filter("whole", _holds(key, wanted), ~key.is_in(wanted))
    if longer.is_empty():
        return np.empty(0, np.int32)
    full = typed.filter(words(name).str.strip_prefix("the ").str.contains(" "))["key"].to_list()
    credits = longer.with_columns(name=catalog.names("artist").gather(longer["code"])).with_columns(
        backed=artist_key(name.str.extract(_BACKED)).is_in(wanted),
        ensemble=artist_key(name.str.extract(_ENSEMBLE)).is_in(full),
    )
    likely = credits.filter(pl.col("backed") | _holds(key, full))
    codes = []
    for credit in likely.iter_rows(named=True):
        members = {member for _, parts in credit_keys(credit["name"], None) for member in parts}
        if credit["ensemble"] or members.intersection(wanted if credit["backed"] else full):
            codes.append(credit["code"])
    return np.array(codes, np.int32)


def _holds(text: pl.Expr, parts: list[str]) -> pl.Expr:
    return text.str.contains_any(parts) if parts else pl.lit(False)
