"""The tables that players and services export: a signature and a mapping for each.

Fields are named as `field_key` leaves a header: in lower case, letters and digits only.
"""

from collections.abc import Callable
from typing import NamedTuple

import polars as pl
from polars import col

from segue.formats import histories
from segue.formats.entries import NO_TITLE, Fields
from segue.formats.parsing.fields import (
    blank,
    cases,
    first,
    label_part,
    milliseconds,
    number,
    spotify_id,
    trimmed,
)


class TableFormat(NamedTuple):
    name: str
    fields: Fields
    signature: str = ""
    """Fields that its header has, with spaces between them."""
    layout: str = ""
    """For a header that is absent or translated: the fields, in order."""
    pattern: str = ""
    """With `layout`: what the start of a row looks like, its cells joined by tabs."""
    headless: bool = False
    """Whether `pattern` is too common to be trusted below a header."""
    quoted: bool = True
    wall_clock: bool = False
    settle: Callable[[pl.DataFrame], pl.DataFrame] | None = None


NOT_A_TRACK = "a row that is no track"


def _credit(names: pl.Expr) -> pl.Expr:
    return names.str.replace_all(r"\,", ",", literal=True)


# Beside artists' URIs, names are joined by ", " and a comma inside one is escaped. Without them,
# they are joined by a bare comma or semicolon. The oldest layout does not tell names apart.
_EXPORTIFY_ARTISTS = (
    pl.when(blank("artisturis"))
    .then(col("artistnames").str.replace_all(r"(\D),(\S)|;", "$1; $2"))
    .otherwise(_credit(col("artistnames").str.replace_all(r"([^\\]), ", "$1; ")))
)
_EXPORTIFY: Fields = {
    "artist": _credit(first("artistnames", "artistname")),
    "artists": pl.when(_EXPORTIFY_ARTISTS.str.contains(";")).then(_EXPORTIFY_ARTISTS),
    "title": "trackname",
    "album": "albumname",
    "album_artist": _credit(col("albumartistnames")),
    "year": first("albumreleasedate", "releasedate"),
    "duration": milliseconds(first("trackdurationms", "durationms")),
    "disc_number": "discnumber",
    "track_number": "tracknumber",
    "genre": first("genres", "artistgenres").str.extract("^([^,]+)"),
    "isrc": "isrc",
    "external_id": spotify_id(
        pl.coalesce(first("trackuri", "spotifyuri"), "spotify:track:" + first("spotifyid"))
    ),
    "time": "addedat",
    "skip": cases(
        (first("trackuri", "spotifyuri").str.starts_with("spotify:episode"), "a podcast"),
        (blank("trackname"), NO_TITLE),
    ),
}

_TYPE = col("type").str.strip_chars().str.to_lowercase()
_TUNEMYMUSIC: Fields = {
    "playlist": pl.when(~_TYPE.is_in(["album", "artist"]).fill_null(False)).then("playlistname"),
    "kind": cases((_TYPE.is_in(["favorite", "album", "artist"]), "liked")),
    "subject": pl.when(_TYPE.is_in(["album", "artist"])).then(_TYPE),
    "artist": pl.when(_TYPE == "artist").then("trackname").otherwise("artistname"),
    "title": pl.when(~_TYPE.is_in(["album", "artist"]).fill_null(False)).then("trackname"),
    "album": pl.when(_TYPE == "album").then("trackname").otherwise("album"),
    "isrc": "isrc",
    "external_id": pl.when(_TYPE.is_in(["playlist", "favorite"])).then(
        pl.coalesce("spotify:track:" + first("spotifyid"), "deezer:" + first("deezerid"))
    ),
    "skip": cases((blank("trackname"), NO_TITLE), (blank("type", "artistname"), NOT_A_TRACK)),
}

SOUNDIIZ: Fields = {
    "artist": "artist",
    "title": "title",
    "album": "album",
    "duration": "duration",
    "isrc": "isrc",
    "skip": cases((blank("title"), NO_TITLE)),
}

NOT_MUSIC_KINDS = "(?i)video|vidéo|movie|film|pdf|book|extras|podcast|ringtone|app$"
_ITUNES: Fields = {
    "artist": "artist",
    "title": "name",
    "album": "album",
    "genre": "genre",
    "year": "year",
    "duration": "time",
    "disc_number": "discnumber",
    "track_number": "tracknumber",
    "location": "location",
    "skip": cases(
        (col("kind").str.contains(NOT_MUSIC_KINDS), "not music"),
        (blank("artist", "kind", "location"), NOT_A_TRACK),
    ),
}
_ITUNES_NUMBERS = "genre size time discnumber disccount tracknumber trackcount year"
_ITUNES_REST = "a b c d e kind f g h i j k l location"
_ITUNES_PATTERN = r"\d+\t\d+(?:\t\d*){5}(?:\t[^\t]*){2}\t\d*\t\d+\t"

_REKORDBOX_TITLES = "tracktitle titredumorceau títulodelapista titolodelbrano トラックタイトル"
_REKORDBOX: Fields = {
    "artist": first("artist", "interpret", "artiste", "artista", "アーティスト"),
    "title": first(*_REKORDBOX_TITLES.split(), "title", "titel"),
    "album": first("album", "álbum", "アルバム"),
    "genre": "genre",
    "year": "year",
    "duration": "time",
    "location": "location",
    "skip": cases((number(col("#")).is_null(), NOT_A_TRACK)),
}

_LASTFM: Fields = {
    "kind": pl.lit("played"),
    "artist": "artist",
    "title": "track",
    "album": "album",
    "mbid": "trackmbid",
    # A spreadsheet that saves the file again may round the number, as 1.70681E+09.
    "time": pl.when(col("uts").str.contains(r"E\+")).then("utctime").otherwise("uts"),
    "skip": cases((blank("uts"), "still playing"), (blank("track"), NO_TITLE)),
}

_ROCKBOX: Fields = {
    "kind": cases((trimmed(col("rating")) == "S", "skipped"), otherwise="played"),
    "artist": "artist",
    "title": "title",
    "album": "album",
    "track_number": "tracknum",
    "duration": "length",
    "mbid": "musicbrainztrackid",
    "time": "timestamp",
    "skip": cases((blank("timestamp"), NOT_A_TRACK)),
    "omit": cases((trimmed(col("artist")) == "<Untagged>", "an untagged file")),
}

_APPLE_SECONDS = milliseconds(col("playdurationmilliseconds"))
_APPLE_ACTIVITY: Fields = {
    "kind": histories.apple_kind(col("endreasontype"), number(_APPLE_SECONDS)),
    "artist": "artistname",
    "title": first("songname", "contentname"),
    "album": "albumname",
    "genre": "genre",
    "duration": milliseconds(col("mediadurationinmilliseconds")),
    "time": first("eventstarttimestamp", "eventendtimestamp", "eventreceivedtimestamp"),
    "seconds": _APPLE_SECONDS,
    "end_reason": "endreasontype",
    "skip": cases(
        (blank("songname", "contentname"), NO_TITLE),
        (first("eventtype") != "PLAY_END", "not the end of a play"),
    ),
    "omit": cases(
        (col("endreasontype") == "FAILED_TO_LOAD", histories.FAILED),
        (blank("artistname"), "no artist (Apple's Play History Daily Tracks file has them)"),
    ),
}

_DAY = pl.coalesce(number(col("dateplayed")).cast(pl.Int64, strict=False), first("dateplayed"))
_HOUR = col("hours").str.extract(r"(\d+)").fill_null("0").str.zfill(2)
_APPLE_DAILY: Fields = {
    "kind": cases((number(col("playcount")) == 0, "skipped"), otherwise="played"),
    "artist": label_part(col("trackdescription"), 1),
    "title": label_part(col("trackdescription"), 2),
    "started": _DAY + " " + _HOUR + ":00",
    "skip": cases((label_part(col("trackdescription"), 1).is_null(), "a station, not a track")),
}

TRANSLATED_EXPORTIFY = TableFormat("Exportify", _EXPORTIFY, "trackuri trackname artistname")
"""Its signature is of the keys that `in_english` gives."""

TABLE_FORMATS = [
    TableFormat("Exportify", _EXPORTIFY, "trackuri trackname artistnames"),
    TableFormat("Exportify", _EXPORTIFY, "spotifyuri trackname artistname"),
    TableFormat("Exportify", _EXPORTIFY, "spotifyid trackname artistnames"),
    TableFormat("TuneMyMusic", _TUNEMYMUSIC, "trackname artistname playlistname type"),
    TableFormat("Soundiiz", SOUNDIIZ, "title artist isrc isfound"),
    TableFormat("Soundiiz", SOUNDIIZ, "title artist isrc addeddate"),
    TableFormat("iTunes text", _ITUNES, "name artist composer time kind", quoted=False),
    *(
        TableFormat("Rekordbox text", _REKORDBOX, f"# {field}", quoted=False)
        for field in ("artwork", "titel interpret", *_REKORDBOX_TITLES.split())
    ),
    TableFormat("Last.fm CSV", _LASTFM, "uts artist track"),
    TableFormat(
        "Apple Play Activity",
        _APPLE_ACTIVITY,
        "endreasontype eventstarttimestamp playdurationmilliseconds",
        settle=histories.join_interrupted,
    ),
    TableFormat("Apple Daily Tracks", _APPLE_DAILY, "trackdescription dateplayed playcount"),
    TableFormat(
        "Exportify",
        _EXPORTIFY,
        layout="trackuri trackname artisturis artistnames b albumname c albumartistnames "
        "albumreleasedate d discnumber tracknumber trackdurationms e f g isrc h addedat",
        pattern=r"spotify:\w+:[^\t]*\t[^\t]*\t(?:spotify:[^\t]*)?(?:\t[^\t]*){16}",
    ),
    TableFormat(
        "iTunes text",
        _ITUNES,
        layout=f"name artist m album n o p q r {_ITUNES_NUMBERS} {_ITUNES_REST}",
        pattern=r"(?:[^\t]*\t){10}" + _ITUNES_PATTERN,
        quoted=False,
    ),
    TableFormat(
        "iTunes text",
        _ITUNES,
        layout=f"name artist m album n {_ITUNES_NUMBERS} {_ITUNES_REST}",
        pattern=r"(?:[^\t]*\t){6}" + _ITUNES_PATTERN,
        quoted=False,
    ),
    TableFormat(
        "Last.fm CSV",
        _LASTFM,
        layout="artist album track uts",
        pattern=r"(?:[^\t]*\t){3}\d\d? [A-Za-z]{3} \d{4},? \d\d?:\d\d\t*$",
    ),
    TableFormat(
        "Last.fm CSV",  # Saved again by a spreadsheet, which rewrites the dates.
        _LASTFM,
        layout="artist album track uts",
        pattern=r"(?:[^\t]*\t){3}\d+[-/.]\w+[-/.]\d+ \d\d?:\d\d(?::00)?(?: [AP]M)?\t*$",
        headless=True,
    ),
    TableFormat(
        "Rockbox",
        _ROCKBOX,
        signature="artist title tracknum length rating timestamp",
        layout="artist album title tracknum length rating timestamp musicbrainztrackid",
        pattern=r"(?:[^\t]*\t){3}-?[\d.]*\t[\d.]+\t[LS]\t\d+",
        quoted=False,
        wall_clock=True,
        settle=histories.stamps_at_either_end,
    ),
]
