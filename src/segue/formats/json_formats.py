"""The JSON that services export and their APIs return: a signature and a mapping for each.

Fields are paths, as `records` describes them.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote

import polars as pl
from polars import col, lit

from segue.formats import histories
from segue.formats.entries import NO_TITLE, PRIVATE, SHORTEST_PLAY, Fields
from segue.formats.generated import GENERATED, XSPF_MARK
from segue.formats.parsing.fields import (
    blank,
    cases,
    each,
    first,
    is_true,
    milliseconds,
    number,
    spotify_id,
)
from segue.formats.parsing.locations import ADDRESS, STREAM, from_uri
from segue.formats.parsing.records import descend
from segue.formats.table_formats import SOUNDIIZ


class JsonFormat(NamedTuple):
    name: str
    signature: str
    """Fields that one record has, with spaces between. "a|b" is either; "a=b" fixes the value."""
    parts: dict[str, Fields]
    """Where a document keeps its records, and their mapping. "" is the top level.
    Each part whose records fit the signature is read."""
    settle: Callable[[pl.DataFrame], pl.DataFrame] | None = None
    about: Mapping[str, str | pl.Expr] = {}
    """Columns that the document gives once for all its records, and their mapping."""
    reshape: Callable[[Any], Any] | None = None
    """Changes each record, for a field that no path can reach."""


def _anywhere(paths: str, fields: Fields) -> dict[str, Fields]:
    return dict.fromkeys(["", *paths.split()], fields)


def _seconds(milliseconds_field: str) -> pl.Expr:
    return number(col(milliseconds_field)) / 1000


def private_unless(public_field: str) -> pl.Expr:
    """A source that does not say leaves its playlist shared."""
    return cases((~blank(public_field) & ~is_true(col(public_field)), "yes"))


_SPOTIFY_HISTORY: Fields = {
    "kind": cases((_seconds("msPlayed") < SHORTEST_PLAY, "skipped"), otherwise="played"),
    "artist": "artistName",
    "title": "trackName",
    "time": "endTime",
    "seconds": milliseconds(col("msPlayed")),
    "skip": cases(
        (~blank("podcastName", "audiobookName"), "a podcast or audiobook"),
        (blank("trackName"), NO_TITLE),
    ),
    "omit": cases((col("artistName") == "Unknown Artist", "an untagged file")),
}

_SPOTIFY_SKIP = (
    is_true(col("skipped"))
    | col("reason_end").is_in(["fwdbtn", "backbtn"])
    | ((_seconds("ms_played") < SHORTEST_PLAY) & col("reason_end").ne_missing("trackdone"))
)
_SPOTIFY_EXTENDED: Fields = {
    "kind": cases((_SPOTIFY_SKIP, "skipped"), otherwise="played"),
    "artist": "master_metadata_album_artist_name",
    "title": "master_metadata_track_name",
    "album": "master_metadata_album_album_name",
    "external_id": spotify_id(col("spotify_track_uri")),
    "time": "ts",
    # An offline play is stamped when the device next connects.
    "started": pl.when(is_true(col("offline"))).then("offline_timestamp"),
    "seconds": milliseconds(col("ms_played")),
    "skip": cases(
        (
            ~blank("episode_name", "spotify_episode_uri", "audiobook_title"),
            "a podcast or audiobook",
        ),
        (blank("master_metadata_track_name"), NO_TITLE),
    ),
    "omit": cases(
        (is_true(col("incognito_mode")), PRIVATE),
        (col("reason_end") == "trackerror", histories.FAILED),
    ),
}


def _local(part: int) -> pl.Expr:
    """A local file is "spotify:local:artist:album:title:seconds", each part form-encoded."""
    text = col("localTrack.uri").str.split(":").list.get(part, null_on_oob=True)
    return each(text.str.replace_all("+", " ", literal=True), unquote)


_SPOTIFY_PLAYLISTS: Fields = {
    "playlist": "../name",
    "group": "../#",
    "date": "../lastModifiedDate",
    "artist": pl.coalesce("track.artistName", _local(2)),
    "title": pl.coalesce("track.trackName", _local(4)),
    "album": pl.coalesce("track.albumName", _local(3)),
    "external_id": spotify_id(col("track.trackUri")),
    "time": "addedDate",
    "skip": cases((blank("track.trackName", "localTrack.uri"), "a podcast or audiobook")),
}

_SPOTIFY_TRACK: Fields = {
    "artist": "artist",
    "title": "track",
    "album": "album",
    "external_id": spotify_id(col("uri")),
}
_LIKED, _BANNED = lit("liked"), lit("banned")
_SPOTIFY_LIBRARY: dict[str, Fields] = {
    "tracks": {"kind": _LIKED, **_SPOTIFY_TRACK},
    "albums": {"kind": _LIKED, "subject": lit("album"), "artist": "artist", "album": "album"},
    "artists": {"kind": _LIKED, "subject": lit("artist"), "artist": "name"},
    "bannedTracks": {"kind": _BANNED, **_SPOTIFY_TRACK},
    "bannedArtists": {"kind": _BANNED, "subject": lit("artist"), "artist": "name"},
    **{part: {"skip": lit("a podcast or audiobook")} for part in ("shows", "episodes")},
}

MILLION_TRACK: Fields = {
    "track_id": "track_uri",
    "artist": "artist_name",
    "title": "track_name",
    "album": "album_name",
    "duration": milliseconds(col("duration_ms")),
}
MILLION_PLAYLIST: Fields = {
    "playlist": first("../pid", "../name"),
    "playlist_name": "../name",
    "group": "../#",
    "date": "../modified_at",
}

_DEEZER_TRACK: Fields = {
    "artist": "artist.name",
    "title": "title",
    "album": "album.title",
    "duration": "duration",
    "isrc": "isrc",
    "external_id": "deezer:" + col("id"),
    "time": "time_add",
}
_DEEZER_PLAYLIST: Fields = {
    "playlist": "title",
    "playlist_private": private_unless("public"),
    "curator": "creator.name",
    "date": "creation_date",
}
_DEEZER_FAVOURITE: Fields = {"kind": _LIKED, "time": "time_add"}

_LASTFM: Fields = {
    "kind": lit("played"),
    "artist": first("artist.#text", "artist.name"),
    "title": "name",
    "album": "album.#text",
    "mbid": "mbid",
    "time": "date.uts",
    "skip": cases((blank("date.uts"), "still playing"), (blank("name"), NO_TITLE)),
}

_INFO = "track_metadata.additional_info"
_LISTENBRAINZ_TRACK: Fields = {
    "artist": "track_metadata.artist_name",
    "artists": f"{_INFO}.artist_names",
    "title": "track_metadata.track_name",
    "album": "track_metadata.release_name",
    "duration": pl.coalesce(milliseconds(col(f"{_INFO}.duration_ms")), f"{_INFO}.duration"),
    "isrc": f"{_INFO}.isrc",
    "mbid": first(
        f"{_INFO}.recording_mbid", "track_metadata.mbid_mapping.recording_mbid", "recording_mbid"
    ),
    "external_id": spotify_id(col(f"{_INFO}.spotify_id")),
}
_NAMELESS = blank("track_metadata.artist_name") | blank("track_metadata.track_name")
_LISTENBRAINZ: Fields = {
    "kind": lit("played"),
    **_LISTENBRAINZ_TRACK,
    "time": "listened_at",
    "skip": cases((_NAMELESS, "no artist or title"), (blank("listened_at"), "still playing")),
}
_LISTENBRAINZ_FEEDBACK: Fields = {
    "kind": cases((number(col("score")) < 0, "banned"), otherwise="liked"),
    **_LISTENBRAINZ_TRACK,
    "time": "created",
    "skip": cases((_NAMELESS, "no artist or title"), (col("score") == "0", "withdrawn feedback")),
}


def _credited(names_field: str) -> Fields:
    """From a list of artists, which a path gives with "; " between them."""
    names = col(names_field)
    return {
        "artist": names.str.replace_all("; ", ", ", literal=True),
        "artists": pl.when(names.str.contains("; ", literal=True)).then(names),
    }


_MALOJA: Fields = {
    "kind": lit("played"),
    **_credited("track.artists"),
    "title": "track.title",
    "album": first("track.album.albumtitle", "track.album.name", "track.album"),
    "duration": "track.length",
    "time": "time",
    "seconds": "duration",
}
_KOITO: Fields = {
    "kind": lit("played"),
    **_credited("names.artists"),
    "title": "names.track",
    "album": "names.album",
    "duration": "track.duration",
    "mbid": "track.mbid",
    "time": "listened_at",
}


def _primary_first(holder: Any, key: str) -> list[dict[str, Any]]:
    found = [item for item in descend([holder], key)[0] if type(item) is dict]
    return sorted(found, key=lambda item: not item.get("is_primary"))


def _with_koito_names(listen: Any) -> Any:
    """Koito lists all the aliases of a track, album or artist, and marks the one that it shows."""

    def name(thing: Any) -> Any:
        return next((found.get("alias") for found in _primary_first(thing, "aliases")), None)

    if type(listen) is not dict:
        return listen
    artists = [name(artist) for artist in _primary_first(listen, "artists")]
    names = {key: name(listen.get(key)) for key in ("track", "album")}
    return listen | {"names": names | {"artists": artists}}


_CHANNEL = first("subtitles.name")
# Takeout words "Watched X" in the account's language.
_WATCHED = (
    r"^(?:Watched|Listened to|Has visto|Vous avez regardé|Hai guardato|Assistiu a|Obejrzano:?"
    r"|Просмотрено видео|Je hebt naar) | (?:angesehen|gekeken|bekeken|を視聴しました)$"
).replace(" ", r"\s")
_YOUTUBE: Fields = {
    "kind": lit("played"),
    "artist": _CHANNEL.str.strip_suffix(" - Topic"),
    "title": first("title").str.replace(_WATCHED, ""),
    "external_id": "youtube:" + col("titleUrl").str.extract(r"[?&]v=([\w-]+)"),
    "time": "time",
    "skip": cases(
        (~blank("details.name"), "an advertisement"),
        (
            col("header").str.replace_all(r"\s", " ").ne_missing("YouTube Music"),
            "not YouTube Music",
        ),
        (blank("subtitles.name"), "a video that is no longer available"),
    ),
    "omit": cases((~_CHANNEL.str.ends_with(" - Topic"), "a channel that may not be the artist")),
}

MUSICBRAINZ_PLAYLIST = "https://musicbrainz.org/doc/jspf#playlist"
XSPF: Fields = {
    "playlist": "../title",
    "playlist_private": private_unless(f"../extension.[{MUSICBRAINZ_PLAYLIST}].public"),
    "group": "../#",
    "artist": "creator",
    "title": "title",
    "album": "album",
    "duration": milliseconds(col("duration")),
    "track_number": "trackNum",
    "location": each(first("location.0", "location"), from_uri),
    "mbid": "identifier",
    "isrc": col("identifier").str.extract(r"(?i)\bisrc:([\w-]+)"),
    "external_id": spotify_id(col("identifier")),
    "track_id": each(col("identifier").str.extract(r"segue:track:([^;\s]+)"), unquote),
    "time": "extension.[https://musicbrainz.org/doc/jspf#track].added_at",
    "omit": cases(
        (is_true(col(f"../meta.{XSPF_MARK}")), GENERATED),
        (col("location").str.contains(ADDRESS) & blank("creator", "duration"), STREAM),
    ),
}

_ART_OF_THE_MIX: Fields = {
    "playlist": "../mix_id",
    "group": "../#",
    "playlist_genre": "../category",
    "date": "../timestamp",
    "curator": first("../user.name", "../user"),
    "artist": "0.0",
    "title": "0.1",
}

_SEGUE_EVENT: Fields = {
    **{name: name for name in ("kind", "subject", "track_id", "artist", "album", "genre")},
    # Every entry needs a name, and a genre's is all that its ban has.
    "title": pl.coalesce("title", pl.when(col("subject") == "genre").then("genre")),
    "time": "time",
    "seconds": "seconds",
}

JSON_FORMATS = [
    JsonFormat("Segue export", "../listener kind subject", {"events": _SEGUE_EVENT}),
    JsonFormat(
        "Spotify history", "endTime msPlayed", {"": _SPOTIFY_HISTORY}, histories.stamps_at_end
    ),
    JsonFormat(
        "Spotify extended history",
        "ts ms_played",
        {"": _SPOTIFY_EXTENDED},
        histories.stamps_at_end,
    ),
    JsonFormat(
        "Spotify playlists",
        "../lastModifiedDate|track.trackName",
        {"playlists.items": _SPOTIFY_PLAYLISTS},
    ),
    JsonFormat(
        "Spotify library", "../albums|../bannedTracks|track uri|artist|name", _SPOTIFY_LIBRARY
    ),
    JsonFormat(
        "Million Playlist slice",
        "track_uri",
        {"playlists.tracks": {**MILLION_PLAYLIST, "position": "pos", **MILLION_TRACK}},
    ),
    JsonFormat("Art of the Mix", "../mix_id", {"playlist": _ART_OF_THE_MIX}),
    JsonFormat(
        "ListenBrainz listens",
        "listened_at track_metadata",
        _anywhere("payload payload.listens", _LISTENBRAINZ),
    ),
    JsonFormat(
        "ListenBrainz feedback",
        "score created recording_mbid",
        _anywhere("feedback", _LISTENBRAINZ_FEEDBACK),
    ),
    JsonFormat("Maloja", "time track.artists track.title", _anywhere("scrobbles list", _MALOJA)),
    JsonFormat(
        "Koito", "listened_at track.aliases", {"listens": _KOITO}, reshape=_with_koito_names
    ),
    JsonFormat(
        "Last.fm loved tracks", "name artist", {"lovedtracks.track": {**_LASTFM, "kind": _LIKED}}
    ),
    JsonFormat(
        "Last.fm JSON",
        "name artist.#text|artist.name date.uts|@attr.nowplaying",
        _anywhere("recenttracks.track track", _LASTFM),
    ),
    JsonFormat("YouTube Takeout", "header title time", {"": _YOUTUBE}, histories.name_from_video),
    JsonFormat(
        "JSPF", "../track", dict.fromkeys(["playlist.track", "playlists.playlist.track"], XSPF)
    ),
    JsonFormat("Soundiiz", "platform title artist", _anywhere("data", SOUNDIIZ)),
    JsonFormat(
        "Deezer playlist",
        "title artist.name",
        {"tracks.data": _DEEZER_TRACK},
        about=_DEEZER_PLAYLIST,
    ),
    JsonFormat(
        "Deezer history",
        "artist.name timestamp",
        {"data": {"kind": lit("played"), **_DEEZER_TRACK, "time": "timestamp"}},
    ),
    JsonFormat("Deezer tracks", "artist.name title_short|preview", {"data": _DEEZER_TRACK}),
    JsonFormat(
        "Deezer albums",
        "type=album",
        {
            "data": {
                **_DEEZER_FAVOURITE,
                "subject": lit("album"),
                "artist": "artist.name",
                "album": "title",
            }
        },
    ),
    JsonFormat(
        "Deezer artists",
        "type=artist",
        {"data": {**_DEEZER_FAVOURITE, "subject": lit("artist"), "artist": "name"}},
    ),
    JsonFormat(
        "Deezer favourites", "artist.name title", {"data": {**_DEEZER_FAVOURITE, **_DEEZER_TRACK}}
    ),
]
