"""Stored playlists that Segue keeps on MPD, which has no place for a mark on them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import mpd

from segue.connectors.mpd.client import Address, Connection, connected, password_for
from segue.connectors.own_output import WRITTEN, is_mpd_mix
from segue.connectors.run import Run
from segue.core.errors import InputError, ServiceError
from segue.storage.snapshot import ServerIds


def stored_playlists(connection: Connection) -> list[str]:
    try:
        return [playlist["playlist"] for playlist in connection.listplaylists()]
    except mpd.CommandError as error:
        if "disabled" not in error.msg:
            raise
        return []


def ids(run: Run) -> ServerIds:
    return run.store.snapshot().ids_on("mpd")


def write(run: Run, name: str, files: Sequence[str]) -> None:
    if "/" in name:
        raise InputError("MPD allows no / in the name of a playlist")
    with _connected(run) as connection:
        held = _files(connection, name)
        if held is not None and not is_mpd_mix(run.store, name, held):
            raise InputError(
                f"MPD has a playlist named {name!r} that Segue did not make, so it is left alone"
            )
        # One file that has gone since the sync would leave the playlist cut short.
        if not (files := [file for file in files if connection.find("file", file)]):
            raise ServiceError("MPD has none of these tracks any more; run `segue sync mpd`")
        # The old files count too, in case this is as far as it gets.
        run.shared_state.update({WRITTEN + name: [*(held or ()), *files]})
        connection.command_list_ok_begin()
        if held is not None:
            connection.playlistclear(name)
        for file in files:
            connection.playlistadd(name, file)
        connection.command_list_end()


def delete(run: Run, name: str) -> None:
    with _connected(run) as connection:
        if (held := _files(connection, name)) is not None and is_mpd_mix(run.store, name, held):
            connection.rm(name)
        run.shared_state.remove([WRITTEN + name])


@contextmanager
def _connected(run: Run) -> Iterator[Connection]:
    address = Address(**run.settings)
    with run.alone(), connected(address, password_for(run.store.path, address)) as connection:
        yield connection


def _files(connection: Connection, name: str) -> list[str] | None:
    return connection.listplaylist(name) if name in stored_playlists(connection) else None
