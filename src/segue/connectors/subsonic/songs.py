"""How a Subsonic server describes a song."""

from collections.abc import Mapping, Sequence

import polars as pl

from segue.core.http import Json
from segue.formats import entries
from segue.formats.parsing import tags
from segue.formats.parsing.fields import blank, cases, first, is_true, number
from segue.formats.parsing.records import flatten


def _tagged(field: str) -> pl.Expr:
    """Servers put a word of their own in brackets where a file has no tag."""
    return pl.when(~pl.col(field).str.contains(r"(?i)^\[(unknown|non-album)[^\]]*\]$")).then(field)


SONG: entries.Fields = {
    "id": "id",
    "artist": _tagged("artist"),
    "artists": "credits",
    "title": "title",
    "album": _tagged("album"),
    "album_artist": pl.coalesce(_tagged("displayAlbumArtist"), _tagged("albumArtists.name")),
    "genre": first("genre_names", "genre"),
    "year": pl.coalesce(tags.amount(number(pl.col("release.originalReleaseDate.year"))), "year"),
    "duration": "duration",
    "disc_number": "discNumber",
    "track_number": "track",
    "mbid": "musicBrainzId",
    "isrc": pl.col("isrc").str.extract(r"^([^,]+)"),
    "bpm": tags.tempo(pl.col("bpm")),
    "mood": "moods",
    "rating": tags.amount(number(pl.col("userRating"))),
    "explicit": tags.explicit(pl.col("explicitStatus")),
    "composer": first("composers", "displayComposer"),
    "work": "works.name",
    "label": "labels",
    "compilation": tags.compilation(pl.col("displayAlbumArtist"), pl.col("release.isCompilation")),
    "media": tags.media_in(pl.col("path")),
    "replay_gain": first("replayGain.trackGain", "replayGain.albumGain"),
    "artist_id": "artistId",
    "lead": pl.coalesce(_tagged("artists.name"), _tagged("artist")),
    "play_count": "playCount",
    "played": "played",
    "starred": "starred",
    "skip": cases(
        (pl.col("type").is_in(["podcast", "audiobook"]), "a podcast or audiobook"),
        (is_true(pl.col("isVideo")), "a video"),
        (blank("title"), entries.NO_TITLE),
    ),
}


def with_lists(songs: Sequence[Json], albums: Mapping[str, Json] | None = None) -> Sequence[Json]:
    """Add what OpenSubsonic gives as lists of records, and what it tells only of `albums`."""
    for song in songs:
        if len(artists := song.get("artists") or ()) > 1:
            song["credits"] = "; ".join(artist["name"] for artist in artists)
        song["release"] = release = (albums or {}).get(song.get("albumId", ""), {})
        song["genre_names"] = _names(song.get("genres"))
        song["labels"] = _names(release.get("recordLabels"))
        people = song.get("contributors") or ()
        song["composers"] = _names([p.get("artist") for p in people if p.get("role") == "composer"])
    return songs


def _names(records: Sequence[Json] | None) -> list[str | None]:
    return [one.get("name") if isinstance(one, dict) else one for one in records or ()]


def song_rows(songs: Sequence[Json]) -> pl.DataFrame:
    return entries.mapped(flatten(with_lists(songs), entries.field_names(SONG)), SONG)
