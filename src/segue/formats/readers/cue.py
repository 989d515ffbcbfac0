"""CUE sheets: the tracks of a recorded set, or of a disc."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import polars as pl

from segue.formats.entries import Entries
from segue.formats.parsing.labels import nearly_all, split_labels
from segue.formats.parsing.records import LONGEST_SHARED, text_column

SET = "CUE sheet"
ALBUM = "CUE sheet of an album"
MARK = re.compile(r"(?im)(?:^|\r)[ \t]*TRACK[ \t]+\d+[ \t]+AUDIO[ \t]*(?:\r|$)")

_COMMAND = re.compile(r"(?i)(?:REM\s+)?([A-Z]+)\s+(.*)")
_COLUMNS = {
    "TITLE": "title",
    "PERFORMER": "artist",
    "ISRC": "isrc",
    "GENRE": "genre",
    "DATE": "year",
    "LABEL": "label",
}
_VARIOUS = re.compile(r"(?i)various(?: artists)?|v\.?/?a\.?")


def read_cue(lines: Sequence[str]) -> Entries:
    sheet, tracks = _parse(lines)
    owner = sheet.get("artist", "")
    is_album = bool(owner and not _VARIOUS.fullmatch(owner)) and nearly_all(
        [track.get("artist", owner).startswith(owner) for track in tracks]
    )
    if is_album:
        # A set's performer is its DJ and its date the night's, so only an album's are handed down.
        shared = sheet | {"title": None, "album": sheet.get("title"), "album_artist": owner}
        tracks = [shared | track for track in tracks]
    elif not any("artist" in track for track in tracks):
        names = split_labels([track.get("title", "") for track in tracks])
        for track, (artist, title) in zip(tracks, names, strict=True):
            track.update(artist=artist, title=title)

    users = Counter(track.get("file") for track in tracks)
    for track in tracks:
        # A file that holds several tracks is no track's location.
        track["location"] = track.get("file") if users[track.get("file")] == 1 else None
        track["playlist"] = sheet.get("title")
    columns = (*_COLUMNS.values(), "album", "album_artist", "location", "playlist", "skip")
    rows = {column: text_column([track.get(column) for track in tracks]) for column in columns}
    numbers = pl.Series([track["line"] for track in tracks], dtype=pl.Int64)
    return Entries(ALBUM if is_album else SET, pl.DataFrame({"line": numbers, **rows}))


def _parse(lines: Sequence[str]) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """What stands above the first track, and each track."""
    sheet: dict[str, Any] = {}
    tracks: list[dict[str, Any]] = []
    file = None
    for number, line in enumerate(lines, 1):
        if not (found := _COMMAND.match(line.strip())):
            continue
        command, value = found[1].upper(), found[2]
        current = tracks[-1] if tracks else sheet
        if command == "TRACK":
            is_audio = value.upper().endswith("AUDIO")
            tracks.append({"line": number, "skip": None if is_audio else "a data track"})
        elif command == "FILE":
            file = _unquoted(value if value.endswith('"') else value.rsplit(None, 1)[0])
        elif command == "INDEX" and value.split()[0].lstrip("0") == "1":
            # The gap before a track, its index 0, may lie in the file of the track before.
            current["file"] = file
        elif command in _COLUMNS and (text := _unquoted(value)[:LONGEST_SHARED].strip()):
            current[_COLUMNS[command]] = text
    return sheet, tracks


def _unquoted(value: str) -> str:
    """Quotes inside a name are not escaped."""
    return value[1:].removesuffix('"') if value.startswith('"') else value
