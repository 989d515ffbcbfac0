"""Commands on MPD's queue, which other clients may be changing at the same time."""

from contextlib import AbstractContextManager

from mpd import CommandError, FailureResponseCode

from segue.connectors.mpd.client import Connection, Song

HORIZON = 50
"""How many coming entries are looked at. A person may queue their whole library."""
_UNPLAYABLE = (FailureResponseCode.SYSTEM, FailureResponseCode.UNKNOWN)


class FullError(Exception):
    """MPD's queue is at its greatest length."""


def look(connection: Connection) -> tuple[Song, list[Song]]:
    """MPD's status, and its queue from the current song on, as of one moment."""
    while True:
        status = connection.status()
        songs = songs_from(connection, int(status.get("song", 0)))
        after = connection.status()
        if all(after.get(name) == status.get(name) for name in ("playlist", "songid")):
            return after, songs


def songs_from(connection: Connection, place: int) -> list[Song]:
    with _Ignoring(FailureResponseCode.ARG):
        return list(connection.playlistinfo((place, place + HORIZON)))
    return []


def append(connection: Connection, file: str) -> str | None:
    """The new entry's id; None if MPD no longer has the file."""
    with _Ignoring(FailureResponseCode.PLAYLIST_MAX):
        with _Ignoring(FailureResponseCode.NO_EXIST):
            return str(connection.addid(file))
        return None
    raise FullError


def with_id(connection: Connection, id: str, file: str) -> Song | None:
    """The entry, if it is still there. After a restart its id may be another file's."""
    with _Ignoring(FailureResponseCode.NO_EXIST):
        return _of_file(connection.playlistid(id), file)
    return None


def at_place(connection: Connection, place: int, file: str) -> Song | None:
    with _Ignoring(FailureResponseCode.ARG):
        return _of_file(connection.playlistinfo(place), file)
    return None


def _of_file(songs: list[Song], file: str) -> Song | None:
    return next((song for song in songs if song["file"] == file), None)


def remove(connection: Connection, id: str | None, file: str) -> None:
    if id is not None and with_id(connection, id, file):
        with _Ignoring(FailureResponseCode.NO_EXIST):
            connection.deleteid(id)


def position(connection: Connection, id: str | None) -> int | None:
    with _Ignoring(FailureResponseCode.NO_EXIST):
        return int(connection.playlistid(id)[0]["pos"])
    return None


def play(connection: Connection, place: int | None) -> None:
    with _Ignoring(FailureResponseCode.ARG, *_UNPLAYABLE):
        connection.play(-1 if place is None else place)


def move_on(connection: Connection) -> None:
    with _Ignoring(FailureResponseCode.PLAYER_SYNC, *_UNPLAYABLE):
        connection.next()


class _Ignoring(AbstractContextManager[None]):
    """Like `suppress`, for some of MPD's refusals."""

    def __init__(self, *codes: FailureResponseCode) -> None:
        self._codes = codes

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        return isinstance(error, CommandError) and error.errno in self._codes
