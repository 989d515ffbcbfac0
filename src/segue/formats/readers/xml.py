"""The XML formats: XSPF, the library of iTunes, and those of `xml_formats`."""

import plistlib
import re
from collections.abc import Iterable, Iterator, Sequence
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
from segue.formats.parsing.records import LONGEST_SHARED, PARENT, descend, flatten, text_column
from segue.formats.parsing.text import ForeignError
from segue.formats.reading import Skip
from segue.formats.strangers import lists_files, unknown_xml
from segue.formats.table_formats import NOT_MUSIC_KINDS
from segue.formats.xml_formats import EMPTY, UNORDERED, XML_FORMATS, XmlCollection, XmlPlaylists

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
    for element in root.iter():  # Writers use, prefix or leave out a namespace as they please.
        element.tag = element.tag.rpartition("}")[2]
    format = XML_FORMATS.get(root.tag)
    if isinstance(format, XmlCollection):
        return _collection(root, format)
    if format and root.find(format.signature) is not None:
        return _playlists(root, format)
    # Other programs call their root "playlist" too, and XSPF's tracks have no other place.
    if root.tag == "playlist" and (root.find("trackList") is not None or not lists_files(text)):
        return _xspf(root)
    raise unknown_xml(root.tag, text)


def _rows(records: Sequence[Any], fields: Fields, parents: Sequence[Any] = ()) -> pl.DataFrame:
    return mapped(flatten(records, field_names(fields), parents), fields)


def _xspf(root: Element) -> Entries:
    """JSPF is the same format in JSON, so one mapping serves both."""

    def as_jspf(element: Element) -> dict[str, Any]:
        record: dict[str, Any] = {child.tag: child.text for child in reversed(element)}
        record["identifier"] = [child.text for child in element.iterfind("identifier")]
        record["meta"] = {child.get("rel"): child.text for child in element.iterfind("meta")}
        return record

    lists = root.findall("trackList")
    tracks = [as_jspf(track) for found in lists for track in found.iterfind("track")]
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
    _count(entries, UNORDERED, len(playlists) - len(made))
    members = []
    for playlist in made:
        keys = flatten(descend([playlist], "Playlist Items")[0], ["Track ID"])["Track ID"]
        members.append((playlist.get("Name"), [lines.get(key) for key in keys]))
    entries.members = _members(entries, members)
    return entries


def _value(element: Element, field: str) -> str | None:
    path, _, attribute = field.partition("@")
    found = element.find(path) if path else element
    if found is None:
        return None
    return found.get(attribute) if attribute else found.text


def _values(elements: Sequence[Element], fields: Iterable[str]) -> pl.DataFrame:
    columns = {field: text_column([_value(e, field) for e in elements]) for field in fields}
    return pl.DataFrame({"line": pl.int_range(1, len(elements) + 1, eager=True), **columns})


def _count(entries: Entries, reason: str, rows: int) -> None:
    if rows:
        entries.skipped.append(Skip(reason, rows=rows))


def _playlists(root: Element, format: XmlPlaylists) -> Entries:
    playlists = root.findall(format.playlists)
    tracks = [playlist.findall(format.tracks) for playlist in playlists]
    groups = pl.Series([at for at, found in enumerate(tracks) for _ in found], dtype=pl.Int64)
    names = field_names(format.fields)
    own = [name for name in names if not name.startswith(PARENT)]
    shared = {
        name: text_column([_value(playlist, name.removeprefix(PARENT)) for playlist in playlists])
        .str.head(LONGEST_SHARED)
        .gather(groups)
        for name in names
        if name not in own
    }
    values = _values([track for found in tracks for track in found], own).with_columns(**shared)
    rows = mapped(values, format.fields)
    if len(playlists) > 1:
        rows = rows.with_columns(group=groups.cast(pl.String))
    entries = Entries(format.name, rows, unit="entry")
    unordered = len(root.findall(format.unordered)) if format.unordered else 0
    _count(entries, UNORDERED, unordered)
    _count(entries, EMPTY, tracks.count([]) - (unordered if playlists == [root] else 0))
    return entries


def _collection(root: Element, format: XmlCollection) -> Entries:
    keys = {f"key {number}": key for number, key in enumerate(format.keys)}
    fields = {**format.fields, **keys, "kind": pl.lit("catalogued")}
    rows = mapped(_values(root.findall(format.tracks), field_names(fields)), fields)
    lines = {
        key: line for name in keys for key, line in rows.select(name, "line").iter_rows() if key
    }
    entries = Entries(format.name, rows.drop(keys), unit="track")

    playlists, listed, unheard = [], set(), 0
    for title, node in (n for top in root.iterfind(format.roots) for n in _nodes(top, format, ())):
        members = []
        for entry in node.iterfind(format.entries):
            listed.add(line := lines.get(_value(entry, format.entry_key)))
            if format.unheard and entry.find(format.unheard) is not None:
                unheard += 1
            else:
                members.append(line)
        playlists.append((title, members))
    _count(entries, UNORDERED, len(root.findall(format.unordered)) if format.unordered else 0)
    _count(entries, "a track that was cued and not played", unheard)
    entries.members = played = _members(entries, playlists)
    if format.exports_one and len(playlists) == 1 and listed >= set(rows["line"]):
        # Its collection is in an order of its own, which means nothing.
        entries.rows = played.join(entries.rows.drop("kind"), "line", maintain_order="left")
        entries.members = None
        _count(entries, "an entry that is not in the collection", len(played) - len(entries.rows))
    return entries


def _nodes(
    node: Element, format: XmlCollection, folders: tuple[str, ...]
) -> Iterator[tuple[str, Element]]:
    """Each playlist, named with its folders below the root."""
    path = (*folders, node.get(format.node_name, "")[:200])
    if len(path) > MAX_FOLDER_DEPTH:
        raise InputError(f"its folders are nested more than {MAX_FOLDER_DEPTH} deep")
    if node.find(format.playlist) is not None:
        yield "/".join(path[1:] or path), node
    for child in node.iterfind(format.children):
        yield from _nodes(child, format, path)


def _members(entries: Entries, playlists: list[tuple[Any, list[int | None]]]) -> pl.DataFrame:
    _count(entries, EMPTY, sum(not lines for _, lines in playlists))
    lines = pl.Series([lines for _, lines in playlists], dtype=pl.List(pl.Int64))
    lists = pl.DataFrame(
        {"playlist": text_column([title for title, _ in playlists]), "line": lines}
    )
    lists = lists.with_row_index("group").with_columns(playlist=composed(trimmed(col("playlist"))))
    return with_distinct_names(lists.filter(col("line").list.len() > 0)).explode("line")
