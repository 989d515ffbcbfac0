"""How a Subsonic server describes a song."""

from collections.abc import Sequence

import polars as pl

from segue.core.http import Json
from segue.formats import entries
from segue.formats.parsing.fields import blank, cases, is_true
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
    "genre": "genre",
    "year": "year",
    "duration": "duration",
    "disc_number": "discNumber",
    "track_number": "track",
    "mbid": "musicBrainzId",
    "isrc": pl.col("isrc").str.extract(r"^([^,]+)"),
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


def with_credits(songs: Sequence[Json]) -> Sequence[Json]:
    """OpenSubsonic also lists the artists of a shared track one by one."""
    for song in songs:
        if len(artists := song.get("artists") or ()) > 1:
            song["credits"] = "; ".join(artist["name"] for artist in artists)
    return songs


def song_rows(songs: Sequence[Json]) -> pl.DataFrame:
    return entries.mapped(flatten(with_credits(songs), entries.field_names(SONG)), SONG)
