"""`segue sync mpd`."""

from dataclasses import dataclass

import mpd
import polars as pl

from segue.connectors import collection
from segue.connectors.mpd.client import Address, Connection, Song, connected, password_for
from segue.connectors.playlists import sync_playlists
from segue.connectors.run import Run
from segue.formats import entries
from segue.formats.parsing.fields import blank, cases
from segue.formats.reading import Reading, Skip

PAGE = 4_000
"""MPD drops a client whose reply passes 8 MiB."""

_TAGS = {
    "artist": "artist",
    "title": "title",
    "album": "album",
    "album_artist": "albumartist",
    "genre": "genre",
    "year": "date",
    "disc_number": "disc",
    "track_number": "track",
    "mbid": "musicbrainz_trackid",
}
_SONG: entries.Fields = {
    **_TAGS,
    "id": "file",
    "artists": "credits",
    "duration": "duration",
    "skip": cases((blank("title"), "a file with no title tag")),
}


@dataclass(frozen=True)
class Settings:
    host: str = "localhost"
    port: int = 6600

    @property
    def address(self) -> Address:
        return Address(self.host, self.port)


def sync(run: Run, settings: Settings) -> None:
    address = settings.address
    with connected(address, password_for(run.store.path, address)) as connection:
        connection.tagtypes("clear")
        connection.tagtypes("enable", *_TAGS.values())
        songs = collection.read_pages(run, lambda offset: _songs(connection, offset), _SONG)
        playlists = _playlists(connection)
    collection.store(run, songs)

    tracks = collection.described("mpd", songs.filter(pl.col("skip").is_null()))
    numbers = {id.removeprefix("mpd:"): i for i, id in enumerate(tracks["external_id"])}

    def reading(name: str, source: str) -> Reading:
        found = [numbers[file] for file in playlists[name] if file in numbers]
        lost = len(playlists[name]) - len(found)
        skipped = [Skip("a stream, or an untagged or missing file", rows=lost)] if lost else []
        plays = tracks[pl.Series(found, dtype=pl.UInt32)].with_columns(playlist=pl.lit(name))
        return Reading(source, "mpd", plays, skipped=skipped)

    sync_playlists(run, run.state, dict.fromkeys(playlists), reading, complete=True)


def _songs(connection: Connection, offset: int) -> list[Song]:
    songs: list[Song] = connection.find("(base '')", "window", (offset, offset + PAGE))
    for song in songs:
        if isinstance(song.get("artist"), list):
            song["credits"] = "; ".join(song["artist"])
        for name in _TAGS.values():
            if name != "artist" and isinstance(song.get(name), list):
                song[name] = song[name][0]
    return songs


def _playlists(connection: Connection) -> dict[str, list[str]]:
    try:
        names = [playlist["playlist"] for playlist in connection.listplaylists()]
    except mpd.CommandError as error:
        if "disabled" not in error.msg:
            raise
        return {}
    return {name: connection.listplaylist(name) for name in names}
