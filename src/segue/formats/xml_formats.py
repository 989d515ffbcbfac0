"""The XML that players and DJ programs keep their playlists in: a root and a mapping for each.

A field is the path of an element, "head/title", or of an attribute, "INFO@GENRE". "." is the
element itself, and a path that starts with "../" is looked up in the track's playlist.
"""

from typing import NamedTuple

import polars as pl
from polars import col

from segue.formats.entries import Fields
from segue.formats.parsing.fields import blank, cases, each, first, milliseconds
from segue.formats.parsing.locations import ADDRESS, STREAM, from_file_uri

UNORDERED = "a system, smart or folder playlist, which nobody put in order"
EMPTY = "an empty playlist"


class XmlPlaylists(NamedTuple):
    """A file whose playlists hold their tracks."""

    name: str
    playlists: str
    tracks: str
    """Where they are inside a playlist."""
    fields: Fields
    signature: str = "."
    """An element that tells the format from others with the same root."""
    unordered: str | None = None
    """The playlists that a rule fills."""


class XmlCollection(NamedTuple):
    """A file with a collection, and a tree of playlists that refer to it."""

    name: str
    tracks: str
    fields: Fields
    keys: tuple[pl.Expr, ...]
    """The ways in which a playlist may refer to a track."""
    roots: str
    children: str
    node_name: str
    playlist: str
    """What a node has, unless it is a folder."""
    entries: str
    """Where they are inside a node."""
    entry_key: str
    unordered: str | None = None
    unheard: str | None = None
    """What an entry of a history has, if the track was only tried on headphones."""
    exports_one: bool = False
    """Whether the program exports one playlist as a collection of just its tracks."""


def _at(field: str) -> Fields:
    return {
        "location": each(first(field), from_file_uri),
        "omit": cases((first(field).str.contains(ADDRESS), STREAM)),
    }


_WINDOWS_MEDIA: Fields = {
    "playlist": "../head/title",
    "artist": "@trackArtist",
    "title": "@trackTitle",
    "album": "@albumTitle",
    "album_artist": "@albumArtist",
    "duration": milliseconds(col("@duration")),
    **_at("@src"),
}
_JELLYFIN: Fields = {
    "playlist": "../LocalTitle",
    **_at("Path"),
    "skip": cases(
        (first("../PlaylistMediaType").is_in(["Video", "Photo", "Book"]), "not music"),
        (blank("Path"), "an entry with only the server's id; `segue sync jellyfin` knows those"),
    ),
}

_FACTORY_FILE = "/(?:PioneerDJ|Pioneer|rekordbox)/Sampler/"
_REKORDBOX: Fields = {
    "artist": "@Artist",
    "title": "@Name",
    "album": "@Album",
    "genre": "@Genre",
    "year": "@Year",
    "duration": "@TotalTime",
    "disc_number": "@DiscNumber",
    "track_number": "@TrackNumber",
    "location": each(col("@Location"), from_file_uri),
    "omit": cases((col("@Location").str.contains(_FACTORY_FILE), "a factory sample")),
}

_VOLUME, _FOLDER, _FILE = (col(f"LOCATION@{p}").fill_null("") for p in ("VOLUME", "DIR", "FILE"))
_TRAKTOR: Fields = {
    "artist": "@ARTIST",
    "title": "@TITLE",
    "album": "ALBUM@TITLE",
    "genre": "INFO@GENRE",
    "label": "INFO@LABEL",
    "year": "INFO@RELEASE_DATE",
    "duration": "INFO@PLAYTIME",
    "track_number": "ALBUM@TRACK",
    # Folders are parted by "/:". A volume is a drive on Windows, and only a disk's name on a Mac.
    "location": _VOLUME.str.extract("^([A-Za-z]:)$").fill_null("")
    + _FOLDER.str.replace_all("/:", "/", literal=True)
    + _FILE,
    "omit": cases((_FOLDER.str.contains("/:Factory Sounds/:"), "a factory sample")),
}

XML_FORMATS: dict[str, XmlPlaylists | XmlCollection] = {
    "smil": XmlPlaylists(
        "WPL or ZPL",
        ".",
        "body//media",
        _WINDOWS_MEDIA,
        signature="body/seq",
        unordered="body//smartPlaylist",
    ),
    "Item": XmlPlaylists(
        "Jellyfin playlist", ".", "PlaylistItems/PlaylistItem", _JELLYFIN, "PlaylistItems"
    ),
    "rhythmdb-playlists": XmlPlaylists(
        "Rhythmbox playlists",
        "playlist[@type='static']",
        "location",
        {"playlist": "../@name", **_at(".")},
        unordered="playlist[@type!='static']",
    ),
    "DJ_PLAYLISTS": XmlCollection(
        "Rekordbox XML",
        "COLLECTION/TRACK",
        _REKORDBOX,
        keys=(col("@TrackID"), col("@Location")),
        roots="PLAYLISTS/NODE",
        children="NODE",
        node_name="Name",
        playlist=".[@Type='1']",
        entries="TRACK",
        entry_key="@Key",
    ),
    "NML": XmlCollection(
        "Traktor NML",
        "COLLECTION/ENTRY",
        _TRAKTOR,
        keys=(_VOLUME + _FOLDER + _FILE,),
        roots="PLAYLISTS/NODE",
        children="SUBNODES/NODE",
        node_name="NAME",
        playlist="PLAYLIST",
        entries="PLAYLIST/ENTRY",
        entry_key="PRIMARYKEY@KEY",
        unordered="PLAYLISTS//NODE[@TYPE='SMARTLIST']",
        unheard="EXTENDEDDATA[@PLAYEDPUBLIC='0']",
        exports_one=True,
    ),
}
"""By the name of the root element."""
