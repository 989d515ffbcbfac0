"""Rows of tracks as the files that players and spreadsheets open."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any
from urllib.parse import quote

import polars as pl

from segue.core.errors import InputError

FORMULA_START = r"'*[=+\-@\t\r]"
"""Cells that a spreadsheet would run. They are written behind an apostrophe, which reading drops."""

_SUFFIXES = {".m3u8": "m3u"}
_RECORDING = "https://musicbrainz.org/recording/"


def render(frame: pl.DataFrame, format: str, name: str | None = None) -> str:
    """The text of a file in `format`, for rows with `artist`, `title` and any other columns."""
    if format not in _WRITERS:
        raise InputError(f"cannot write {format!r}; the formats are {', '.join(_WRITERS)}")
    return _WRITERS[format](frame, name)


def format_of(path: Path | str) -> str:
    """The format that a file's suffix names."""
    suffix = Path(path).suffix.lower()
    format = _SUFFIXES.get(suffix, suffix[1:])
    if format not in _WRITERS:
        raise InputError(f"{path}: the name must end in .m3u8, .m3u, .xspf, .jspf, .csv or .json")
    return format


def _csv(frame, name):
    return frame.with_columns(pl.col(pl.String).str.replace(f"^({FORMULA_START})", "'$1")).write_csv()


def _json(frame, name):
    return frame.write_json() + "\n"


def _m3u(frame, name):
    lines = ["#EXTM3U"]
    for row in frame.iter_rows(named=True):
        label = " ".join(" - ".join(filter(None, (row.get("artist"), row.get("title")))).split())
        lines += [f"#EXTINF:{round(row.get('duration') or -1)},{label}", row.get("location") or label]
    return "\n".join(lines) + "\n"


def _jspf(frame, name):
    tracks = [{"creator": r.get("artist"), "title": r.get("title")} for r in frame.iter_rows(named=True)]
    return json.dumps({"playlist": {"title": name, "track": tracks}})


def _xspf(frame, name):
    from html import escape
    tracks = "".join(f"<track><creator>{escape(r.get('artist') or '')}</creator><title>{escape(r.get('title') or '')}</title></track>" for r in frame.iter_rows(named=True))
    return f'<playlist version="1" xmlns="http://xspf.org/ns/0/"><trackList>{tracks}</trackList></playlist>\n'


_WRITERS = {"m3u": _m3u, "xspf": _xspf, "jspf": _jspf, "csv": _csv, "json": _json}
