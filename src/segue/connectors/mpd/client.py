"""A connection to MPD."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import mpd

from segue.connectors.secrets import secret
from segue.core.errors import InputError, ServiceError

Connection: TypeAlias = Any
"""An `mpd.MPDClient`, which has no types."""
Song: TypeAlias = dict[str, Any]

TIMEOUT = 30


class LostError(ServiceError):
    """MPD cannot be reached, or went away."""


class Address(NamedTuple):
    host: str
    """A name, or the path of a socket."""
    port: int

    def __str__(self) -> str:
        return self.host if self.host.startswith(("/", "@")) else f"{self.host}:{self.port}"


def split_password(host: str) -> tuple[str | None, str]:
    """MPD's clients take "password@host". An abstract socket's name begins with "@"."""
    password, at, rest = host.partition("@")
    return (password, rest) if password and at else (None, host)


def password_for(folder: Path, address: Address) -> str | None:
    password, host = split_password(os.environ.get("MPD_HOST", ""))
    return (password if host == address.host else None) or secret(folder, "SEGUE_MPD_PASSWORD")


@contextmanager
def connected(address: Address, password: str | None) -> Iterator[Connection]:
    if not (password or "").isprintable():
        raise InputError("MPD's password has a line break or another control character")
    connection = mpd.MPDClient()
    connection.timeout = TIMEOUT
    try:
        connection.connect(*address)
        if password:
            connection.password(password)
        yield connection
    except (mpd.ConnectionError, OSError) as error:
        raise LostError(f"MPD at {address}: {getattr(error, 'strerror', None) or error}") from None
    except (mpd.MPDError, UnicodeError) as error:
        raise ServiceError(f"MPD at {address}: {error}") from None
    finally:
        connection.disconnect()


def tag(song: Song, name: str) -> str | None:
    """The first value, where a file repeats a tag."""
    value: str | list[str] | None = song.get(name)
    return value[0] if isinstance(value, list) else value


def wait(connection: Connection, subsystems: tuple[str, ...], seconds: float) -> list[str]:
    """The subsystems that changed, as soon as any has; none after `seconds`."""
    connection.idletimeout = seconds + TIMEOUT
    # python-mpd2 cannot end its own `idle`. MPD ignores a `noidle` that comes too late.
    with socket.socket(fileno=socket.dup(connection.fileno())) as line:
        alarm = threading.Timer(seconds, _interrupt, [line])
        alarm.start()
        try:
            changed: list[str] = connection.idle(*subsystems)
        finally:
            alarm.cancel()
            alarm.join()
    return changed


def _interrupt(line: socket.socket) -> None:
    with suppress(OSError):
        line.sendall(b"noidle\n")
