"""Mixes as playlists of a synced account."""

from collections.abc import Sequence

from segue.connectors.run import Run
from segue.connectors.subsonic.accounts import Accounts
from segue.connectors.subsonic.radio import MARK, is_ours, replace_songs
from segue.connectors.subsonic.sync import Settings, connect
from segue.storage.snapshot import ServerIds

COMMENT = f"{MARK} It replaces these tracks from time to time; rename the playlist to keep them."


def ids(run: Run) -> ServerIds:
    return Accounts(run.store).ids_of(run.listener)


def write(run: Run, name: str, songs: Sequence[str]) -> None:
    with run.alone(), connect(run, Settings(**run.settings)) as server:
        replace_songs(run, server, name, songs, COMMENT)


def delete(run: Run, name: str) -> None:
    with run.alone(), connect(run, Settings(**run.settings)) as server:
        for playlist in server.playlists():
            if playlist["name"] == name and server.owns(playlist) and is_ours(run, playlist):
                server.change("deletePlaylist", id=playlist["id"])
