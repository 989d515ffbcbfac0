"""A folder of music, from the tags of its files."""

import os
import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import polars as pl
from tinytag import TinyTag, TinyTagException

from segue.core import progress
from segue.formats.entries import typed
from segue.formats.parsing.records import text_column
from segue.formats.reading import MUSIC_FOLDER, Reading, Skip

_BATCH = 5_000
_MBID_TAGS = ("musicbrainz_trackid", "musicbrainz track id", "musicbrainz/track id", "ufid")
_ARTIST_AND_TITLE = re.compile(r"(?:\d+ ?[-.] |0\d )?+(?!(?i:track|cd|dis[ck]) ?\d)(.+?) - (.+)")
_COLUMNS = (
    *("artist", "artists", "title", "album", "album_artist", "genre", "year", "duration"),
    *("disc_number", "track_number", "isrc", "mbid"),
)


def read_music(
    source: str, files: Mapping[str, os.stat_result], known: Mapping[str, tuple[int, int]]
) -> Reading:
    """The tracks of these audio files, but for those that `known` has as they are."""
    reading = Reading(source, MUSIC_FOLDER)
    changed: list[str] = []
    for path, status in files.items():
        same = tuple(known.get(path, ())) == (status.st_size, status.st_mtime_ns)
        (reading.unchanged if same else changed).append(path)

    frames = []
    unreadable: list[str] = []
    with progress.task("Reading tags", len(changed)) as advance:
        for start in range(0, len(changed), _BATCH):
            rows = {}
            for path in changed[start : start + _BATCH]:
                if row := _tags(path):
                    rows[path] = row
                else:
                    unreadable.append(path)
                advance(1)
            frames += [_frame(rows, files)] if rows else []
    if frames:
        reading.tracks = pl.concat(frames)
    if unreadable:
        reason = f"an audio file that cannot be read, such as {unreadable[0]!r}"
        reading.skipped.append(Skip(reason, rows=len(unreadable)))
    return reading


def _tags(path: str) -> tuple[Any, ...] | None:
    """The values of `_COLUMNS`. A file with no title is called by its own name."""
    try:
        path.encode()  # A name that is not text cannot be stored.
        tag = TinyTag.get(path) if TinyTag.is_supported(path) else TinyTag()
    except (TinyTagException, OSError, UnicodeError):
        return None
    if TinyTag.is_supported(path) and not tag.title and not tag.duration:
        return None
    others = {key: str(values[0]) for key, values in tag.other.items() if values}
    names = list(dict.fromkeys(filter(None, [tag.artist, *tag.other.get("artist", [])])))
    # Picard's ARTISTS tag, which is read as further artists, takes apart the first one's credit.
    is_credit = len(names) > 1 and all(name in names[0] for name in names)
    artist = names[0] if is_credit else ", ".join(names)
    artists = names[is_credit:] if len(names) > 1 else tag.other.get("artists")
    artist = artist or tag.albumartist or ""
    title = (tag.title or "").strip()
    if not title:
        title = PurePath(path).stem
        if not artist and (named := _ARTIST_AND_TITLE.fullmatch(title)):
            artist, title = named.groups()
    mbid = next((others[key] for key in _MBID_TAGS if key in others), None)
    # An ID3 file identifier is its owner, a zero byte, then the id.
    mbid = mbid and mbid.removeprefix("http://musicbrainz.org\0")
    return (
        *(artist, artists, title, tag.album, tag.albumartist, tag.genre, tag.year),
        *(tag.duration and round(tag.duration, 2), tag.disc, tag.track, others.get("isrc"), mbid),
    )


def _frame(rows: dict[str, tuple[Any, ...]], files: Mapping[str, os.stat_result]) -> pl.DataFrame:
    columns = map(text_column, zip(*rows.values(), strict=True))
    return typed(pl.DataFrame(dict(zip(_COLUMNS, columns, strict=True)))).with_columns(
        location=pl.Series(list(rows), dtype=pl.String),
        size=pl.Series([files[path].st_size for path in rows], dtype=pl.Int64),
        modified=pl.Series([files[path].st_mtime_ns for path in rows], dtype=pl.Int64),
    )
