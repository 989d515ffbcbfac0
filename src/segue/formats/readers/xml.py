"""The XML formats: XSPF, and the libraries of iTunes and Rekordbox."""

import plistlib
import re
from collections.abc import Iterator, Sequence
from typing import Any
from xml.etree.ElementTree import Element
from xml.parsers.expat import ExpatError

import polars as pl
from defusedxml import ElementTree
from polars import col

from segue.core.errors import InputError
from segue.formats.entries import Entries, Fields, field_names, mapped, with_distinct_names
from segue.formats.json_formats import XSPF
from segue.formats.parsing.fields import cases, composed, each, is_true, milliseconds, trimmed
from segue.formats.parsing.locations import STREAM, from_file_uri
from segue.formats.parsing.records import descend, flatten, text_column
from segue.formats.parsing.text import ForeignError
from segue.formats.reading import Skip
from segue.formats.table_formats import NOT_MUSIC_KINDS

MAX_FOLDER_DEPTH = 100
_DECLARATION = re.compile(r"\A\s*(?:<\?xml[^>]*>)?")

_NOT_MUSIC = ("Has Video", "Movie", "TV Show", "Music Video", "Podcast", "Audiobook", "iTunesU")
_ITUNES: Fields = {
    "kind": pl.lit("catalogued"),
    "artist": "Artist",
    "title": "Name",
    "album": "Album",
    "album_artist": "Album Artist",
    "genre": "Genre",
    "year": "Year",
    "duration": milliseconds(col("Total Time")),
    "disc_number": "Disc Number",
    "track_number": "Track Number",
    "location": each(col("Location"), from_file_uri),
    "time": "Date Added",
    "skip": cases(
        (pl.any_horizontal(is_true(col(flag)) for flag in _NOT_MUSIC), "not music"),
        (col("Kind").str.contains(NOT_MUSIC_KINDS), "not music"),
    ),
    "omit": cases((col("Track Type") == "URL", STREAM)),
}

_FACTORY_FILE = "/(?:PioneerDJ|Pioneer|rekordbox)/Sampler/"
_REKORDBOX: Fields = {
    "kind": pl.lit("catalogued"),
    "artist": "Artist",
    "title": "Name",
    "album": "Album",
    "genre": "Genre",
    "year": "Year",
    "duration": "TotalTime",
    "disc_number": "DiscNumber",
    "track_number": "TrackNumber",
    "location": each(col("Location"), from_file_uri),
    "omit": cases((col("Location").str.contains(_FACTORY_FILE), "a factory sample")),
}


def read_xml(text: str) -> Entries:
    # The text is decoded already, whatever its declaration says.
    text = _DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), text, count=1)
    try:
        if "<plist" in text[:2_000]:
            return _itunes(_parse_plist(text))
        root = ElementTree.fromstring(text)
    except (ElementTree.ParseError, ExpatError) as error:
        raise InputError(f"the XML is damaged or cut short ({error})") from None
    except ElementTree.EntitiesForbidden:
        raise InputError("its XML declares entities, which no playlist needs") from None
    if _tag(root) == "playlist":
        return _xspf(root)
    if _tag(root) == "DJ_PLAYLISTS":
        return _rekordbox(root)
    raise ForeignError(f"XML in no format that Segue reads ({_tag(root)[:40]!r})")


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _children(element: Element, tag: str) -> list[Element]:
    return [child for child in element if _tag(child) == tag]


def _rows(records: Sequence[Any], fields: Fields, parents: Sequence[Any] = ()) -> pl.DataFrame:
    return mapped(flatten(records, field_names(fields), parents), fields)


def _xspf(root: Element) -> Entries:
    """JSPF is the same format in JSON, so one mapping serves both."""

    def as_jspf(element: Element) -> dict[str, Any]:
        record: dict[str, Any] = {_tag(child): child.text for child in reversed(element)}
        record["identifier"] = [child.text for child in _children(element, "identifier")]
        record["meta"] = {child.get("rel"): child.text for child in _children(element, "meta")}
        return record

    lists = _children(root, "trackList")
    tracks = [as_jspf(track) for found in lists for track in _children(found, "track")]
    entries = Entries("XSPF", _rows(tracks, XSPF, [as_jspf(root)] * len(tracks)), unit="track")
    if not lists:
        entries.notes.append("it has no trackList")
    return entries


def _parse_plist(text: str) -> Any:
    try:
        return plistlib.loads(text.encode(errors="replace"), fmt=plistlib.FMT_XML)
    except (ValueError, LookupError, AttributeError, TypeError) as error:
        raise InputError(f"the property list is damaged ({str(error)[:100]!r})") from None


def _itunes(library: Any) -> Entries:
    if type(library) is not dict or type(library.get("Tracks")) is not dict:
        raise ForeignError("a property list that is no iTunes library")
    entries = Entries("iTunes XML", _rows(list(library["Tracks"].values()), _ITUNES), unit="track")
    lines = {key: line for line, key in enumerate(library["Tracks"], 1)}
    playlists = [p for p in descend([library], "Playlists")[0] if type(p) is dict]
    automatic = {"Master", "Distinguished Kind", "Smart Info", "Folder"}
    made = [playlist for playlist in playlists if not automatic & playlist.keys()]
    if len(made) < len(playlists):
        reason = "a system, smart or folder playlist, which nobody put in order"
        entries.skipped.append(Skip(reason, rows=len(playlists) - len(made)))
    members = []
    for playlist in made:
        keys = flatten(descend([playlist], "Playlist Items")[0], ["Track ID"])["Track ID"]
        members.append((playlist.get("Name"), [lines.get(key) for key in keys]))
    entries.members = _members(members)
    return entries


def _rekordbox(root: Element) -> Entries:
    tracks = [track.attrib for track in root.iterfind("COLLECTION/TRACK")]
    entries = Entries("Rekordbox XML", _rows(tracks, _REKORDBOX), unit="track")
    by_id, by_location = (
        {track.get(key): line for line, track in enumerate(tracks, 1)}
        for key in ("TrackID", "Location")
    )
    playlists = []
    for title, node in (p for top in root.iterfind("PLAYLISTS/NODE") for p in _nodes(top, ())):
        lines = by_location if node.get("KeyType") == "1" else by_id
        playlists.append((title, [lines.get(t.get("Key", "")) for t in node.iterfind("TRACK")]))
    entries.members = _members(playlists)
    return entries


def _nodes(node: Element, folders: tuple[str, ...]) -> Iterator[tuple[str, Element]]:
    """Each playlist, named with its folders below the root."""
    path = (*folders, node.get("Name", "")[:200])
    if len(path) > MAX_FOLDER_DEPTH:
        raise InputError(f"its folders are nested more than {MAX_FOLDER_DEPTH} deep")
    if node.get("Type") == "1":
        yield "/".join(path[1:] or path), node
    for child in node.iterfind("NODE"):
        yield from _nodes(child, path)


def _members(playlists: list[tuple[Any, list[int | None]]]) -> pl.DataFrame:
    lines = pl.Series([lines for _, lines in playlists], dtype=pl.List(pl.Int64))
    lists = pl.DataFrame(
        {"playlist": text_column([title for title, _ in playlists]), "line": lines}
    )
    lists = lists.with_row_index("group").with_columns(playlist=composed(trimmed(col("playlist"))))
    return with_distinct_names(lists.filter(col("line").list.len() > 0)).explode("line")
