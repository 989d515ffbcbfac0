"""Playlists that are lines of text: M3U and PLS."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from segue.formats.entries import Listed
from segue.formats.generated import GENERATED, M3U_MARK
from segue.formats.parsing.labels import (
    EXACT_NAMES,
    NO_FILE,
    nearly_all,
    split_labels,
)
from segue.formats.parsing.locations import ADDRESS, AUDIO_SUFFIXES, STREAM, from_file_uri
from segue.formats.parsing.records import LONGEST_SHARED

_ADDRESS = re.compile(ADDRESS)
# Attributes such as tvg-name="a, b" may stand between the length and the comma.
_EXTINF = re.compile(r'(?i:#EXTINF)(?::|$)(?:\s*+([-\d.]*+)(?:[^",]++|"[^"]*+")*+,(.*)|(.*))')
_PLS_KEY = re.compile(r"(file|title|length)(\d{1,9})\s*=(.*)", re.IGNORECASE)
_DIRECTIVES = {"#EXTALB": "album", "#EXTGENRE": "genre", "#EXTART": "album_artist"}
_VIRTUAL_DJ = re.compile(r"<(artist|title|remix|songlength)>([^<]*)")
_VOTERS = 20
_COLUMNS = ("artist", "title", "album", "album_artist", "genre", "duration", "location", "omit")


def read_m3u(lines: Sequence[str]) -> Listed:
    numbers: list[int] = []
    durations: list[str] = []
    labels: list[str] = []
    locations: list[str | None] = []
    rare: dict[str, dict[int, Any]] = defaultdict(dict)
    """What few files have: for each column, its values by the place of their entry."""
    name, generated = None, False
    for number, line in enumerate(lines, 1):
        if not (line := line.strip(" \t\ufeff\0")):
            continue
        if line[0] != "#":
            if len(numbers) == len(locations):
                numbers.append(number)
                durations.append("")
                labels.append("")
            locations.append(None if line == NO_FILE else from_file_uri(line))
        elif info := _EXTINF.match(line):
            if len(numbers) > len(locations):
                locations.append(None)
            rare["duration"].pop(len(numbers), None)
            duration, label, without_label = info.groups("")
            numbers.append(number)
            durations.append(duration or without_label)
            labels.append(label)
        else:
            directive, _, value = line.partition(":")
            if directive.upper() == "#PLAYLIST":
                name = value.strip()[:LONGEST_SHARED] or None
            generated |= directive.upper() == M3U_MARK
            for column, found in _described(directive, value).items():
                rare[column][len(locations)] = found
    locations += [None] * (len(numbers) - len(locations))
    if more := rare.pop("duration", None):
        durations = [more.get(place, duration) for place, duration in enumerate(durations)]
    exact = rare.pop("names", {})
    columns = _columns(labels, durations, locations, exact)
    for column, values in rare.items():
        columns[column] = [values.get(place) for place in range(len(numbers))]
    if generated:
        columns["omit"] = [GENERATED] * len(numbers)
    return _listed("M3U", numbers, columns | {"playlist": [name] * len(numbers)})


def read_pls(lines: Sequence[str]) -> Listed:
    found: dict[int, dict[str, Any]] = {}
    for number, line in enumerate(lines, 1):
        if pair := _PLS_KEY.match(line.strip()):
            found.setdefault(int(pair[2]), {"line": number})[pair[1].lower()] = pair[3].strip()
    entries = [found[key] for key in sorted(found)]
    labels, durations = ([entry.get(key, "") for entry in entries] for key in ("title", "length"))
    locations = [entry.get("file") and from_file_uri(entry["file"]) for entry in entries]
    columns = _columns(labels, durations, locations, {})
    return _listed("PLS", [entry["line"] for entry in entries], columns)


def lists_audio(lines: Sequence[str]) -> bool:
    """Whether these are the paths of an M3U file that has no header."""
    paths = [line.strip().lower() for line in lines[:200] if line.strip()[:1] not in ("", "#")]
    return nearly_all(
        [
            (path.endswith(AUDIO_SUFFIXES) or bool(_ADDRESS.match(path))) and "\t" not in path
            for path in paths
        ]
    )


def _described(directive: str, value: str) -> dict[str, Any]:
    """What a comment says of the entry that follows it."""
    if directive + ":" == EXACT_NAMES:
        return {"names": _exact_names(value)}
    if directive.upper() == "#EXTVDJ":
        return _virtual_dj(value)
    return {column: value} if (column := _DIRECTIVES.get(directive.upper())) else {}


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


def _columns(
    labels: list[str], durations: list[str], locations: list[str | None], exact: dict[int, Any]
) -> dict[str, list[Any]]:
    """`exact` has the artist and title of those entries, by place, that a label need not give."""
    names: list[tuple[Any, Any]] = [(None, None)] * len(labels)
    if any(labels):
        is_swapped = _has_titles_first(labels, locations)
        names = list(map(_title_first, labels)) if is_swapped else split_labels(labels)
    for place, pair in exact.items():
        if pair and place < len(names):
            names[place] = pair
    omit: list[str | None] = [None] * len(labels)
    for place, location in enumerate(locations):
        if location and "://" in location and durations[place] in ("", "0", "-1"):
            is_song = exact.get(place) or (names[place][0] and _is_file(location))
            omit[place] = STREAM if _ADDRESS.match(location) and not is_song else None
    return {
        "artist": [artist for artist, _ in names],
        "title": [title for _, title in names],
        "duration": durations,
        "location": locations,
        "omit": omit,
    }


def _listed(format: str, numbers: list[int], columns: dict[str, list[Any]]) -> Listed:
    filled = (name for name in (*_COLUMNS, "playlist") if any(columns.get(name, ())))
    return Listed(format, numbers, {name: columns[name] for name in filled}, [])


def _has_titles_first(labels: list[str], locations: list[str | None]) -> bool:
    """Apple's players write "Title - Artist". Their paths, Artist/Album/Title, show it."""
    votes = 0
    for label, location in zip(labels[:_VOTERS], locations, strict=False):
        path = (location or "").replace("\\", "/").rsplit("/", 3)
        if len(path) > 2:
            title = label.removesuffix(f" - {path[-3]}")
            votes += (title != label and title in path[-1]) - label.startswith(f"{path[-3]} - ")
    return votes > 0


def _title_first(label: str) -> tuple[str | None, str | None]:
    title, dash, artist = label.rpartition(" - ")
    return (artist, title) if dash else (None, label)


def _is_file(address: str) -> bool:
    """Streams end in ".mp3" too, but mostly on a port of their own."""
    return address.lower().endswith(AUDIO_SUFFIXES) and ":" not in address.split("/")[2]
