"""The names that a table of plays may give its columns, in a file or in a frame."""

import re
from collections.abc import Mapping, Sequence
from unicodedata import normalize

import polars as pl

from segue.core.errors import Choice, InputError, Question
from segue.corpus.header_words import in_english

# Headers for each column, from the most telling down. Two of the same rank are ambiguous.
HEADERS = {
    "playlist": "playlist playlistid|pid playlistname|playlisttitle sessionid|session "
    "sequenceid|sequence|setlist|mixid",
    "playlist_name": "playlistname|playlisttitle",
    "position": "position pos #",
    "track_id": "trackid itemid|songid trackuri",
    "artist": "artist artistname|artistnames|trackartist artists",
    "artists": "artists",
    "title": "title tracktitle|trackname|songtitle|songname song track|name",
    "album": "album albumname|albumtitle",
    "album_artist": "albumartist",
    "genre": "genre genres",
    "playlist_genre": "playlistgenre",
    "year": "year",
    "duration": "duration durations|durationseconds|durationsec|length",
    "duration_ms": "durationms",
    "disc_number": "discnumber",
    "track_number": "tracknumber",
    "location": "location path|filepath",
    "isrc": "isrc",
    "mbid": "mbid recordingmbid|trackmbid",
    "external_id": "externalid",
    "curator": "curator dj userid user|username|listener station",
    "weight": "weight",
    "date": "date",
    "time": "timestamp|playedat|datetime|starttime|startedat|listenedat|airtime time ts|played",
}
_RANKS = {column: [rank.split("|") for rank in ranks.split()] for column, ranks in HEADERS.items()}
COLUMN_OF = {k: column for column in reversed(_RANKS) for rank in _RANKS[column] for k in rank}
_TELLING = ("artist", "title", "time")


def field_key(header: str) -> str:
    """A header without the case, spacing and punctuation in which files differ."""
    if header.startswith("Date#"):  # lastfmstats.com appends the user's name.
        return "date"
    return "#" if header == "#" else re.sub(r"[\W_]", "", normalize("NFC", header).casefold())


def column_of(header: str) -> str | None:
    """The column that a header may stand for, in any language."""
    key = field_key(header)
    return COLUMN_OF.get(key) or COLUMN_OF.get(in_english(key) or "")


def find_columns(header: Sequence[str], given: Mapping[str, int]) -> dict[str, int]:
    """The place in the header of each column that Segue knows, where some are `given`."""
    keys, chosen = [field_key(cell) for cell in header], dict(given)
    for column, ranks in _RANKS.items():
        for rank in ranks:
            found = [i for i, key in enumerate(keys) if key in rank and i not in chosen.values()]
            if found and column not in chosen:
                chosen[column] = _only(found, column, header, given)

    reworded: dict[str, list[int]] = {}
    for i, cell in enumerate(header):
        if i not in chosen.values() and (meant := column_of(cell)) and meant not in chosen:
            reworded.setdefault(meant, []).append(i)
    # Among English headers, "data" or "released" is the user's own attribute.
    is_foreign = not reworded.keys().isdisjoint(_TELLING)
    for column, found in reworded.items():
        if column in ("artist", "title"):
            chosen[column] = _only(found, column, header, given)
        elif len(found) == 1 and (is_foreign or column.startswith("duration")):
            chosen[column] = found[0]
    return chosen


def which_column(column: str, headers: Sequence[str], given: Mapping[str, str]) -> Question:
    """Each answer includes the columns that were `given` before."""
    choices = tuple(Choice(header, {**given, column: header}) for header in headers if header)
    return Question(f"Which column holds the {column}?", "columns", choices)


def _only(found: list[int], column: str, header: Sequence[str], given: Mapping[str, int]) -> int:
    if len(found) == 1:
        return found[0]
    names = [header[i] for i in found]
    raise InputError(
        f"columns {names[0]!r} and {names[1]!r} could both be the {column}; "
        f"rename one or, for a file, choose with --column {column}=NAME",
        question=which_column(column, names, {name: header[i] for name, i in given.items()}),
    )


def epoch_times(numbers: pl.Series) -> pl.Series:
    """Seconds, milliseconds, microseconds or nanoseconds, from 1973 to 2286."""
    value = pl.lit(numbers)
    units = (
        pl.when(value.is_between(1e8 * unit, 1e10 * unit)).then(value * (1e6 / unit))
        for unit in (1, 1e3, 1e6, 1e9)
    )
    return pl.select(pl.coalesce(units).cast(pl.Int64).cast(pl.Datetime("us"))).to_series()
