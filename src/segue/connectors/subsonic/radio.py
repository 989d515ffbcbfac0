"""A listener's radio as a playlist on the server, refreshed in place."""

from collections.abc import Sequence

from segue.connectors.collection import keep_to, on_server
from segue.connectors.run import Run
from segue.connectors.subsonic.accounts import Accounts
from segue.connectors.subsonic.client import Subsonic
from segue.core.errors import InputError, ServiceError
from segue.core.http import Json

MARK = "Made by Segue."
COMMENT = f"{MARK} Each sync replaces these tracks; rename the playlist to keep them."


def is_ours(run: Run, playlist: Json) -> bool:
    """By its comment; or, as some servers keep none, by the id and time that it was made with."""
    marked = str(playlist.get("comment")).startswith(MARK)
    return marked or _identity(playlist) in run.shared_state.get("made", [])


def write_radio(run: Run, server: Subsonic, name: str, n: int, model: str) -> None:
    # These load numba, which takes longer than a sync that finds no change.
    from segue.live.stations import LiveStations
    from segue.radio.plan import Plan
    from segue.radio.playlist import make_playlist

    who, plan = run.needs_listener("--playlist"), on_server("subsonic", Plan(model=model))
    station = LiveStations(run.store).audition(who, plan)
    shown = Accounts(run.store).ids_of(who)
    keep_to(station, shown)
    ids = shown.ids
    songs = [ids[track] for track in make_playlist(station, min(n, len(ids)))["track_id"]]
    replace_songs(run, server, name, songs, COMMENT)
    run.tally[f"tracks written to {name}"] = len(songs)


def replace_songs(
    run: Run, server: Subsonic, name: str, songs: Sequence[str], comment: str
) -> None:
    """Fill Segue's playlist of this name, which is made if need be."""
    playlist = _find(run, server, name) or _create(run, server, name)
    server.change("createPlaylist", playlistId=playlist["id"], songId=songs)
    # In this order, because Supysonic cannot update a playlist that has never had a song.
    if not playlist.get("comment"):
        server.change("updatePlaylist", playlistId=playlist["id"], comment=comment)


def _find(run: Run, server: Subsonic, name: str) -> Json | None:
    namesakes = [
        playlist
        for playlist in server.playlists()
        if playlist["name"] == name and server.owns(playlist)
    ]
    if run.state.get("creating") == name:
        # The last call to make it may have worked although its reply never came.
        new = [_identity(playlist) for playlist in namesakes if not playlist.get("songCount")]
        run.shared_state.update({"made": run.shared_state.get("made", []) + new[:1]})
        run.state.remove(["creating"])
    ours = next((playlist for playlist in namesakes if is_ours(run, playlist)), None)
    if namesakes and ours is None:
        raise InputError(
            f"{server.user} has a playlist named {name!r} that Segue did not make, "
            "so it is left alone; choose another name"
        )
    return ours


def _create(run: Run, server: Subsonic, name: str) -> Json:
    run.state.update({"creating": name})
    server.change("createPlaylist", repeatable=False, name=name)
    # Old servers do not say what they made.
    if (playlist := _find(run, server, name)) is None:
        raise ServiceError(f"Subsonic: the server did not make the playlist {name!r}")
    return playlist


def _identity(playlist: Json) -> list[str]:
    """An id alone may name someone's own playlist once the server is rebuilt."""
    return [str(playlist.get(field)) for field in ("id", "created", "name")]
