"""`segue sync subsonic`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import polars as pl

from segue.connectors import collection
from segue.connectors.changes import has_changed
from segue.connectors.collection import ARTISTS
from segue.connectors.own_output import unless_own
from segue.connectors.playlists import sync_playlists
from segue.connectors.run import Run
from segue.connectors.subsonic import accounts, history, radio
from segue.connectors.subsonic.client import NOT_FOUND, Subsonic, listed
from segue.connectors.subsonic.songs import SONG, song_rows, with_lists
from segue.core.http import Json, RefusedError
from segue.formats.entries import skips
from segue.formats.reading import Reading
from segue.models.registry import DEFAULT_MODEL

_FAR_FUTURE = 4_000_000_000_000
"""Milliseconds. Asked what has changed since then, a server lists no artists."""
_OF_VERSION = ("changed", "name", "public", "songCount", "duration")


@dataclass(frozen=True)
class Settings:
    url: str = ""
    user: str = ""
    play_counts: bool = True
    playlist: str = ""
    n: int = 50
    model: str = DEFAULT_MODEL


def connect(run: Run, settings: Settings) -> Subsonic:
    return accounts.connect(run, settings.url, settings.user or run.listener)


def sync(run: Run, settings: Settings) -> None:
    if settings.playlist:
        run.needs_listener("--playlist")
    with connect(run, settings) as server:
        counts_plays = bool(run.listener) and settings.play_counts
        mark = _mark(server, counts_plays)
        with has_changed(run, mark) as changed:
            if changed:
                songs = collection.read_pages(
                    run, partial(_songs, server, cache(partial(_albums, server))), SONG
                )
                _store(run, settings, songs)
            # A playlist's time of change misses a song that was retagged or removed.
            fetch = unless_own(run, partial(_playlist, server))
            sync_playlists(
                run, run.state, _versions(run, server), fetch, complete=True, again=changed
            )
            if run.listener:
                starred = server.call("getStarred2").get("starred2") or {}
                history.follow_stars(run, starred, again=changed)
                if changed and counts_plays:
                    history.top_up_plays(run, run.listener, songs)
        if settings.playlist:
            radio.write_radio(run, server, settings.playlist.strip(), settings.n, settings.model)


def _mark(server: Subsonic, counts_plays: bool) -> object | None:
    """What changes with the account's songs and their plays. Only Navidrome can say.

    gonic keeps no time of its scans, and Supysonic's watcher changes songs without a scan.
    """
    if server.call("ping").get("type") != "navidrome":
        return None
    try:
        scan = server.call("getScanStatus")["scanStatus"]
        # Its status has the end of one library's scan, and this has the start of any.
        started = server.call("getIndexes", ifModifiedSince=_FAR_FUTURE)["indexes"]["lastModified"]
        folders = server.call("getMusicFolders")["musicFolders"]
        # Each play counts for its album too, whatever time a client gives it.
        played = server.albums("frequent") if counts_plays else {}
    except (RefusedError, KeyError):
        return None
    if scan.get("scanning"):
        return None
    plays = {id: album.get("playCount") for id, album in played.items()}
    return (
        server.address,
        server.user,
        scan.get("lastScan"),
        scan.get("count"),
        started,
        folders,
        plays,
    )


def _versions(run: Run, server: Subsonic) -> dict[str, str | None]:
    """Of the playlists to learn from, by id."""
    # Learning from its own picks would only deepen the model's habits.
    playlists = [p for p in server.playlists() if not radio.is_ours(run, p)]
    # An administrator's account is shown everyone's private playlists.
    playlists = [p for p in playlists if server.owns(p) or not _is_private(p)]
    # A smart playlist is the result of a query, and no person chose its order.
    playlists = [p for p in playlists if not _is_smart(server, p)]
    return {
        str(p["id"]): p.get("changed") and repr([p.get(field) for field in _OF_VERSION])
        for p in playlists
    }


def _store(run: Run, settings: Settings, songs: pl.DataFrame) -> None:
    """The library holds what any account is shown."""
    known = accounts.Accounts(run.store)
    others = known.tracks_of_others(run.listener, settings.url, songs["id"])
    collection.store(run, songs, others)
    known.remember(run.listener, songs["id"])
    artists = dict(songs.select("artist_id", "lead").drop_nulls().unique("artist_id").rows())
    earlier = run.shared_state.get(ARTISTS, {}) if others.height else {}
    run.shared_state.update({ARTISTS: earlier | artists})


def _is_smart(server: Subsonic, playlist: Json) -> bool:
    """One that was never evaluated has no `validUntil`, but not even its owner may change it."""
    return bool(playlist.get("validUntil") or (playlist.get("readonly") and server.owns(playlist)))


def _is_private(playlist: Json) -> bool:
    return playlist.get("public") is False


def _albums(server: Subsonic) -> dict[str, Json]:
    """None from a server that does not list them."""
    try:
        return server.albums("alphabeticalByName")
    except RefusedError:
        return {}


def _songs(server: Subsonic, albums: Callable[[], dict[str, Json]], offset: int) -> Sequence[Json]:
    songs = server.songs(offset)
    # Only OpenSubsonic, whose songs have a `mediaType`, tells more of an album than of its songs.
    tells_more = any("mediaType" in song and "albumId" in song for song in songs)
    return with_lists(songs, albums() if tells_more else None)


def _playlist(server: Subsonic, id: str, source: str) -> Reading | None:
    try:
        playlist = server.call("getPlaylist", id=id)["playlist"]
    except RefusedError as refusal:
        if refusal.code == NOT_FOUND:
            return None
        raise
    if _is_smart(server, playlist):
        return None
    rows = song_rows(listed(playlist, "entry"))
    plays = collection.described("subsonic", rows.filter(pl.col("skip").is_null()))
    plays = plays.with_columns(playlist=pl.lit(str(playlist["name"])))
    if _is_private(playlist):
        plays = plays.with_columns(playlist_private=pl.lit("yes"))
    return Reading(source, "subsonic", plays, skipped=skips(rows, "skip", "entry"))
