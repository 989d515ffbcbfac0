"""Playlists that are lines of text: M3U and PLS."""

import html
import json
import re
from collections.abc import Sequence
from typing import Any

import polars as pl

from segue.formats.entries import Entries
from segue.formats.generated import GENERATED, M3U_MARK
from segue.formats.parsing.labels import (
    EXACT_NAMES,
    NO_FILE,
    nearly_all,
    split_labels,
)
from segue.formats.parsing.locations import ADDRESS, AUDIO_SUFFIXES, STREAM, from_file_uri
from segue.formats.parsing.records import LONGEST_SHARED, text_column

_ADDRESS = re.compile(ADDRESS)
# Attributes such as tvg-name="a, b" may stand between the length and the comma.
_EXTINF = re.compile(r'\s*+([-\d.]*+)(?:[^",]++|"[^"]*+")*+,(.*)')
_PLS_KEY = re.compile(r"(file|title|length)(\d{1,9})\s*=(.*)", re.IGNORECASE)
_DIRECTIVES = {"#EXTALB": "album", "#EXTGENRE": "genre", "#EXTART": "album_artist"}
_VIRTUAL_DJ = re.compile(r"<(artist|title|remix|songlength)>([^<]*)")
_VOTERS = 20


def read_m3u(lines: Sequence[str]) -> Entries:
    entries: list[dict[str, Any]] = []
    entry: dict[str, Any] = {}
    name = None
    generated = False
    for number, line in enumerate(lines, 1):
        line = line.strip(" \t\ufeff\0")
        if line.startswith("#"):
            directive, _, value = line.partition(":")
            directive = directive.upper()
            if directive == "#EXTINF":
                if "line" in entry:
                    entries.append(entry)
                    entry = {}
                info = _EXTINF.match(value)
                entry["duration"], entry["label"] = info.groups() if info else (value, "")
                entry["line"] = number
            elif directive == "#PLAYLIST":
                name = value.strip()[:LONGEST_SHARED] or None
            elif directive == "#EXTVDJ":
                entry |= _virtual_dj(value)
            elif directive == M3U_MARK:
                generated = True
            elif directive in _DIRECTIVES:
                entry[_DIRECTIVES[directive]] = value
            elif line.startswith(EXACT_NAMES):
                entry["names"] = _exact_names(value)
        elif line:
            entry.setdefault("line", number)
            entry["location"] = None if line == NO_FILE else from_file_uri(line)
            entries.append(entry)
            entry = {}
    found = _entries("M3U", entries + [entry] * ("line" in entry), name)
    if generated:
        found.rows = found.rows.with_columns(omit=pl.lit(GENERATED))
    return found


def read_pls(lines: Sequence[str]) -> Entries:
    entries: dict[int, dict[str, Any]] = {}
    for number, line in enumerate(lines, 1):
        if found := _PLS_KEY.match(line.strip()):
            column = {"f": "location", "t": "label", "l": "duration"}[found[1][0].lower()]
            value = found[3].strip()
            entry = entries.setdefault(int(found[2]), {"line": number})
            entry[column] = from_file_uri(value) if column == "location" else value
    return _entries("PLS", [entries[key] for key in sorted(entries)], None)


def lists_audio(lines: Sequence[str]) -> bool:
    """Whether these are the paths of an M3U file that has no header."""
    paths = [line.strip().lower() for line in lines[:200] if line.strip()[:1] not in ("", "#")]
    return nearly_all(
        [
            (path.endswith(AUDIO_SUFFIXES) or bool(_ADDRESS.match(path))) and "\t" not in path
            for path in paths
        ]
    )


def _virtual_dj(tags: str) -> dict[str, Any]:
    found = {name: html.unescape(text) for name, text in _VIRTUAL_DJ.findall(tags)}
    if not (title := found.get("title")):
        return {}
    title += f" ({found['remix']})" if found.get("remix") else ""
    return {"names": (found.get("artist"), title), "duration": found.get("songlength", "")}


def _exact_names(text: str) -> tuple[Any, Any] | None:
    try:
        names = json.loads(text)
        return names["artist"], names["title"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def _entries(format: str, entries: list[dict[str, Any]], name: str | None) -> Entries:
    names = split_labels([entry.get("label", "") for entry in entries])
    if _has_titles_first(entries):
        names = [_title_first(entry.get("label", "")) for entry in entries]
    for entry, split in zip(entries, names, strict=True):
        entry["artist"], entry["title"] = entry.get("names") or split
        endless = entry.get("duration", "") in ("", "0", "-1")
        location = entry.get("location") or ""
        if endless and _ADDRESS.match(location) and not _is_song(entry, location):
            entry["omit"] = STREAM
    columns = ("artist", "title", "album", "album_artist", "genre", "duration", "location", "omit")
    found = {column: [entry.get(column) for entry in entries] for column in columns}
    found["playlist"] = [name] * len(entries)
    rows = {column: text_column(values) for column, values in found.items() if any(values)}
    lines = pl.Series([entry["line"] for entry in entries], dtype=pl.Int64)
    return Entries(format, pl.DataFrame({"line": lines, **rows}))


def _has_titles_first(entries: list[dict[str, Any]]) -> bool:
    """Apple's players write "Title - Artist". Their paths, Artist/Album/Title, show it."""
    votes = 0
    for entry in entries[:_VOTERS]:
        path = (entry.get("location") or "").replace("\\", "/").rsplit("/", 3)
        label = entry.get("label", "")
        if len(path) > 2:
            title = label.removesuffix(f" - {path[-3]}")
            votes += (title != label and title in path[-1]) - label.startswith(f"{path[-3]} - ")
    return votes > 0


def _title_first(label: str) -> tuple[str | None, str | None]:
    title, dash, artist = label.rpartition(" - ")
    return (artist, title) if dash else (None, label)


def _is_song(entry: dict[str, Any], address: str) -> bool:
    """Streams end in ".mp3" too, but mostly on a port of their own."""
    is_file = address.lower().endswith(AUDIO_SUFFIXES) and ":" not in address.split("/")[2]
    return bool(entry.get("names") or (entry["artist"] and is_file))
