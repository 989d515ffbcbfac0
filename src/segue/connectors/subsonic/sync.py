"""`segue sync subsonic`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import polars as pl

from segue.connectors import collection
from segue.connectors.own_output import unless_own
from segue.connectors.playlists import sync_playlists
from segue.connectors.run import Run
from segue.connectors.subsonic import history, radio
from segue.connectors.subsonic.client import NOT_FOUND, Subsonic, listed
from segue.connectors.subsonic.songs import SONG, song_rows, with_lists
from segue.connectors.syncs import Syncs
from segue.core.errors import InputError, ServiceError
from segue.core.http import Json, RefusedError
from segue.formats.entries import skips
from segue.formats.reading import Reading
from segue.models.registry import DEFAULT_MODEL
from segue.storage.store import Store

ARTISTS = "artists"
"""The key under which the shared state holds each artist's name, by the server's id."""


@dataclass(frozen=True)
class Settings:
    url: str = ""
    user: str = ""
    play_counts: bool = True
    playlist: str = ""
    n: int = 50
    model: str = DEFAULT_MODEL


def connect(run: Run, settings: Settings) -> Subsonic:
    user = settings.user or run.listener
    if not (settings.url and user):
        raise InputError("give the server's address and an account, with --url and --user")
    password, api_key = run.secret("PASSWORD"), run.secret("API_KEY")
    if not (password or api_key):
        raise run.missing_secret("PASSWORD")
    return Subsonic(settings.url, user, password, api_key)


def last_account(store: Store) -> Subsonic:
    """The server, by the account that was synced last."""
    for last in Syncs(store).remembered("subsonic")[-1:]:
        return connect(Run(store, last.service, last.listener), Settings(**last.settings))
    raise ServiceError("no account on a Subsonic server is remembered; run `segue sync subsonic`")


def sync(run: Run, settings: Settings) -> None:
    if settings.playlist:
        run.needs_listener("--playlist")
    with connect(run, settings) as server:
        songs = collection.read_pages(run, partial(_songs, server, cache(server.albums)), SONG)
        collection.store(run, songs)
        artists = songs.select("artist_id", "lead").drop_nulls().unique("artist_id")
        run.shared_state.update({ARTISTS: dict(artists.iter_rows())})

        # Learning from its own picks would only deepen the model's habits.
        playlists = [p for p in server.playlists() if not radio.is_ours(run, p)]
        # An administrator's account is shown everyone's private playlists.
        playlists = [p for p in playlists if server.owns(p) or not _is_private(p)]
        # A playlist's time of change misses a song that was retagged or removed.
        versions = dict.fromkeys(str(playlist["id"]) for playlist in playlists)
        sync_playlists(
            run, run.state, versions, unless_own(run, partial(_playlist, server)), complete=True
        )

        if run.listener:
            run.add_events(history.stars(server.call("getStarred2").get("starred2") or {}))
            if settings.play_counts:
                history.top_up_plays(run, run.listener, songs)
        if settings.playlist:
            radio.write_radio(run, server, settings.playlist.strip(), settings.n, settings.model)


def _is_private(playlist: Json) -> bool:
    return playlist.get("public") is False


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
    rows = song_rows(listed(playlist, "entry"))
    plays = collection.described("subsonic", rows.filter(pl.col("skip").is_null()))
    plays = plays.with_columns(playlist=pl.lit(str(playlist["name"])))
    if _is_private(playlist):
        plays = plays.with_columns(playlist_private=pl.lit("yes"))
    return Reading(source, "subsonic", plays, skipped=skips(rows, "skip", "entry"))
