"""The options of the commands that talk to MPD."""

import os
from typing import Annotated

from typer import Option

from segue.core.errors import InputError

HostOption = Annotated[
    str | None, Option("--host", help="A name or a socket; by default MPD_HOST, else localhost.")
]
PortOption = Annotated[
    int | None, Option("--port", envvar="MPD_PORT", min=1, max=65_535, help="6600 by default.")
]


def host_only(given: str | None) -> str | None:
    """The host without a password, which is never stored."""
    from segue.connectors.mpd.client import split_password

    if given and split_password(given)[0]:
        raise InputError("other users can see a command line; put the password in MPD_HOST")
    return given or split_password(os.environ.get("MPD_HOST", ""))[1] or None
