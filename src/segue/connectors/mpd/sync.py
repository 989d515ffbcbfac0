"""`segue sync mpd`."""

import time
from dataclasses import dataclass

import mpd
import polars as pl

from segue.catalog.values import SEVERAL
from segue.connectors import collection
from segue.connectors.changes import has_changed
from segue.connectors.mpd.client import Address, Connection, Song, connected, password_for
from segue.connectors.mpd.playlists import stored_playlists
from segue.connectors.own_output import is_mpd_mix, unless_own
from segue.connectors.playlists import sync_playlists
from segue.connectors.run import Run
from segue.formats import entries
from segue.formats.parsing import tags
from segue.formats.parsing.fields import blank, cases, first, number
from segue.formats.reading import Reading, Skip

PAGE = 4_000
"""MPD drops a client whose reply passes 8 MiB."""
SETTLING = 1
"""Seconds. MPD times its updates in whole ones, so another may yet get the same time."""

_TAGS = {
    "artist": "artist",
    "title": "title",
    "album": "album",
    "album_artist": "albumartist",
    "genre": "genre",
    "disc_number": "disc",
    "track_number": "track",
    "mbid": "musicbrainz_trackid",
    **{name: name for name in ("mood", "composer", "work", "label")},
}
_DATES = ("originaldate", "date")
_LISTS = ("artist", *SEVERAL)
"""The tags of which every value is kept, where a file repeats one."""
_SONG: entries.Fields = {
    **_TAGS,
    "id": "file",
    "folder": pl.col("file").str.extract("(?s)^(.*)/"),
    "artists": "credits",
    "year": first(*_DATES),
    "duration": "duration",
    "compilation": tags.compilation(pl.col("albumartist")),
    "media": tags.media_in(pl.col("file")),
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
        stored = {name: connection.listplaylist(name) for name in stored_playlists(connection)}
        playlists = {
            name: files for name, files in stored.items() if not is_mpd_mix(run.store, name, files)
        }
        ratings, database = _ratings(connection), _database(connection)
        mark = (address, database, playlists, ratings.rows()) if database else None
        with has_changed(run, mark) as changed:
            if changed:
                songs = _all_songs(run, connection)
                _store(run, songs.join(ratings, "id", "left", maintain_order="left"), playlists)


def _database(connection: Connection) -> list[str] | None:
    """What changes with MPD's songs; None while they may be changing."""
    stats = connection.stats()
    if "db_update" not in stats or "updating_db" in connection.status():
        return None
    if abs(time.time() - int(stats["db_update"])) < SETTLING:
        return None
    return [stats["db_update"], stats["songs"], stats["db_playtime"]]


def _all_songs(run: Run, connection: Connection) -> pl.DataFrame:
    # An older MPD refuses the name of a tag that it does not know.
    wanted = {*_TAGS.values(), *_DATES} & {name.lower() for name in connection.tagtypes()}
    connection.tagtypes("clear")
    connection.tagtypes("enable", *sorted(wanted))
    return collection.read_pages(run, lambda offset: _songs(connection, offset), _SONG)


def _store(run: Run, songs: pl.DataFrame, playlists: dict[str, list[str]]) -> None:
    collection.store(run, songs)
    tracks = collection.described("mpd", songs.filter(pl.col("skip").is_null()))
    numbers = {id.removeprefix("mpd:"): i for i, id in enumerate(tracks["external_id"])}

    def reading(name: str, source: str) -> Reading:
        found = [numbers[file] for file in playlists[name] if file in numbers]
        lost = len(playlists[name]) - len(found)
        skipped = [Skip("a stream, or an untagged or missing file", rows=lost)] if lost else []
        plays = tracks[pl.Series(found, dtype=pl.UInt32)].with_columns(playlist=pl.lit(name))
        return Reading(source, "mpd", plays, skipped=skipped)

    sync_playlists(
        run, run.state, dict.fromkeys(playlists), unless_own(run, reading), complete=True
    )


def _songs(connection: Connection, offset: int) -> list[Song]:
    songs: list[Song] = connection.find("(base '')", "window", (offset, offset + PAGE))
    for song in songs:
        if isinstance(song.get("artist"), list):
            song["credits"] = "; ".join(song["artist"])
        for name in (*_TAGS.values(), *_DATES):
            if name not in _LISTS and isinstance(song.get(name), list):
                song[name] = song[name][0]
    return songs


def _ratings(connection: Connection) -> pl.DataFrame:
    """Clients keep a rating out of 10 as a sticker, where MPD has a database for those."""
    try:
        stickers = connection.sticker_find("song", "", "rating")
    except mpd.CommandError:
        stickers = []
    rows = [(found["file"], found["sticker"].partition("=")[2]) for found in stickers]
    ratings = pl.DataFrame(rows, {"id": pl.String, "rating": pl.String}, orient="row")
    return ratings.with_columns(rating=tags.amount(number(pl.col("rating")) / 2))
