"""Rows of tracks as the files that players and spreadsheets open."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import polars as pl

from segue.core.errors import InputError
from segue.core.files import replacing
from segue.core.wording import CONTROLS
from segue.formats.generated import M3U_MARK, XSPF_MARK, is_generated
from segue.formats.parsing.labels import EXACT_NAMES, FORMULA_START, NO_FILE, split_labels
from segue.formats.parsing.locations import ADDRESS, from_uri, to_uri
from segue.formats.relocate import relative_to, with_prefixes

FOR_PLAYERS = ("m3u", "xspf", "jspf")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_XML_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})


def render(
    frame: pl.DataFrame,
    format: str,
    name: str | None = None,
    prefixes: Mapping[str, str] | None = None,
) -> str:
    """The text of a file in `format`, for rows with `artist`, `title` and any other columns."""
    if format not in _WRITERS:
        raise InputError(f"cannot write {format!r}; the formats are {', '.join(_WRITERS)}")
    return _WRITERS[format](with_prefixes(frame, prefixes or {}), name)


def write(
    rows: pl.DataFrame,
    path: Path,
    format: str | None = None,
    name: str | None = None,
    prefixes: Mapping[str, str] | None = None,
    music_folders: Iterable[str] = (),
) -> None:
    """Replace a file. Without `prefixes`, a playlist in a music folder gets relative paths."""
    if not isinstance(rows, pl.DataFrame):
        raise InputError("write takes a Polars frame, such as the `rows` of `convert`")
    format = format or format_of(path)
    if not prefixes and format in FOR_PLAYERS:
        rows = relative_to(rows, path, music_folders)
    text = render(rows, format, name, prefixes)
    with replacing(path) as file:
        file.write(text.encode())


def format_of(path: Path | str) -> str:
    """The format that a file's suffix names."""
    format = Path(path).suffix.lower()[1:].replace("m3u8", "m3u")
    if format not in _WRITERS:
        raise InputError(f"{path}: the name must end in .m3u8, .m3u, .xspf, .jspf, .csv or .json")
    return format


def _with_plain_times(frame: pl.DataFrame) -> pl.DataFrame:
    times = [name for name, dtype in frame.schema.items() if dtype == pl.Datetime]
    utc = (frame[name].dt.convert_time_zone("UTC") for name in times)
    return frame.with_columns(time.dt.strftime("%Y-%m-%dT%H:%M:%SZ") for time in utc)


def _csv(frame: pl.DataFrame, name: str | None) -> str:
    formula = f"^({FORMULA_START})"
    columns = []
    for column in _with_plain_times(frame):
        if isinstance(column.dtype, pl.List):
            column = column.cast(pl.List(pl.String)).list.join(", ")
        if column.dtype in (pl.String, pl.Categorical, pl.Enum):
            column = column.cast(pl.String).str.replace(formula, "'$1")
        columns.append(column.alias(re.sub(formula, r"'\1", column.name)))
    return pl.DataFrame(columns).write_csv()


def _json(frame: pl.DataFrame, name: str | None) -> str:
    return _with_plain_times(frame).write_json() + "\n"


def _one_line(text: str) -> str:
    return CONTROLS.sub(" ", text).strip()


def _m3u(frame: pl.DataFrame, name: str | None) -> str:
    rows = frame.to_dicts()
    names = [(row.get("artist") or None, row.get("title") or None) for row in rows]
    labels = [_one_line(" - ".join(filter(None, pair))) for pair in names]
    lines = ["#EXTM3U", *([f"#PLAYLIST:{_one_line(name)}"] if name else [])]
    if is_generated(frame.columns):
        lines.append(M3U_MARK)
    for row, pair, label, split in zip(rows, names, labels, split_labels(labels), strict=True):
        location = _m3u_location(row.get("location"))
        seconds = max(1, round(row["duration"])) if row.get("duration") else -1
        if label or seconds > 0:
            lines.append(f"#EXTINF:{seconds},{label}")
        if row.get("album"):
            lines.append(f"#EXTALB:{_one_line(row['album'])}")
        if split != pair or (pair[0] and seconds < 0 and re.match(ADDRESS, location)):
            lines.append(EXACT_NAMES + json.dumps({"artist": pair[0], "title": pair[1]}))
        lines.append(location)
    return "\n".join(lines) + "\n"


def _m3u_location(location: str | None) -> str:
    if not location:
        return NO_FILE
    if CONTROLS.search(location):
        return CONTROLS.sub(lambda found: quote(found[0]), to_uri(location))
    return "./" + location if location.lstrip().startswith("#") else location


def _tracks(frame: pl.DataFrame) -> Iterator[dict[str, Any]]:
    """As JSPF has them, and in the order that XSPF's schema asks for."""
    for row in frame.iter_rows(named=True):
        spotify = (row.get("external_id") or "").startswith("spotify:") and row["external_id"]
        identifiers = [
            row.get("mbid") and f"https://musicbrainz.org/recording/{row['mbid']}",
            row.get("isrc") and f"isrc:{row['isrc']}",
            spotify,
            row.get("track_id") and f"segue:track:{quote(row['track_id'], safe='')}",
        ]
        track = {
            "location": row.get("location") and [to_uri(row["location"])],
            "identifier": list(filter(None, identifiers)),
            "title": row.get("title"),
            "creator": row.get("artist"),
            "annotation": row.get("reason"),
            "album": row.get("album"),
            "trackNum": row.get("track_number"),
            "duration": round((row.get("duration") or 0) * 1000),
        }
        yield {key: value for key, value in track.items() if value}


def _jspf(frame: pl.DataFrame, name: str | None) -> str:
    playlist: dict[str, Any] = {"title": name} if name else {}
    if is_generated(frame.columns):
        playlist["meta"] = [{XSPF_MARK: "true"}]
    playlist["track"] = list(_tracks(frame))
    return json.dumps({"playlist": playlist}, ensure_ascii=False, indent=2) + "\n"


def _element(tag: str, value: object) -> str:
    return f"<{tag}>{_NOT_IN_XML.sub(' ', str(value)).translate(_XML_ESCAPES)}</{tag}>"


def _is_escaped(uri: str) -> bool:
    return "%" in uri and from_uri(uri) != uri


def _for_mpd(uri: str) -> str:
    """MPD does not decode "%20", and takes a track's last `location` however deep it lies.

    Players that follow the standard pass over an extension, and so keep to the URI.
    """
    path = _element("location", from_uri(uri))
    return f'<extension application="segue:plain-path">{path}</extension>'


def _xspf(frame: pl.DataFrame, name: str | None) -> str:
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<playlist version="1" xmlns="http://xspf.org/ns/0/">',
        *([f"  {_element('title', name)}"] if name else []),
        *([f'  <meta rel="{XSPF_MARK}">true</meta>'] if is_generated(frame.columns) else []),
        "  <trackList>",
    ]
    for track in _tracks(frame):
        lines.append("    <track>")
        for tag, value in track.items():
            lines += [
                f"      {_element(tag, v)}" for v in (value if type(value) is list else [value])
            ]
        lines += [f"      {_for_mpd(uri)}" for uri in track.get("location", ()) if _is_escaped(uri)]
        lines.append("    </track>")
    return "\n".join([*lines, "  </trackList>", "</playlist>", ""])


_WRITERS: dict[str, Callable[[pl.DataFrame, str | None], str]] = {
    "m3u": _m3u,
    "xspf": _xspf,
    "jspf": _jspf,
    "csv": _csv,
    "json": _json,
}
