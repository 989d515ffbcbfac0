"""Runs the application on uvicorn, as one process."""

import gc
import signal
import socket
from collections.abc import Collection
from contextlib import ExitStack, suppress
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from segue.connectors.schedule import Schedule
from segue.core import progress
from segue.core.allocator import share_heaps
from segue.core.errors import InputError
from segue.library.library import OWNER, Library
from segue.server.app import create_app

BACKLOG = 2048
KEEP_ALIVE_SECONDS = 75


def serve(
    library: Library,
    host: str = "127.0.0.1",
    port: int = 8765,
    *,
    listener: str | None = None,
    allowed_hosts: Collection[str] = (),
    sync_minutes: float | None = None,
    subsonic_port: int | None = None,
) -> None:
    """Print the owner's sign-in link, and serve until interrupted. Port 0 takes any free one.

    On `subsonic_port`, it also stands in front of the synced Subsonic server.
    """
    share_heaps()
    with ExitStack() as stack:
        # The port comes first, so that a second server fails before it ends the first one's token.
        server = stack.enter_context(_listen(host, port))
        address, port = server.getsockname()[:2]
        names = {name.lower() for name in ("localhost", host, *allowed_hosts)}
        private = ip_address(address).is_loopback
        app: ASGIApp = create_app(library, names if private or allowed_hosts else None)
        sockets = [server]
        shown = "localhost" if ip_address(address).is_unspecified else address
        origin = f"http://[{shown}]" if ":" in shown else f"http://{shown}"
        if subsonic_port is not None:
            from segue.server.proxy.app import Proxy

            sockets.append(stack.enter_context(_listen(host, subsonic_port)))
            subsonic_port = int(sockets[1].getsockname()[1])
            app = Proxy(library.subsonic, subsonic_port, app)
            upstream = library.subsonic.address()
            progress.note(f"Subsonic clients reach {upstream} at {origin}:{subsonic_port}")
        # Only hashes are stored, so each start makes a new token, and ends the last one.
        listener = listener or library.listeners.default(among_several=OWNER)
        token = library.listeners.sole_token(listener, OWNER)
        if sync_minutes:
            schedule = Schedule(library.chores(), sync_minutes * 60)
            schedule.start()
            stack.callback(schedule.stop)

        progress.note(
            f"Serving {library.path}. Sign in as {listener}, who owns it, with this link:"
        )
        print(f"{origin}:{port}/#token={token}", flush=True)
        if not private:
            progress.note("Other machines can reach it, unencrypted; put a TLS proxy in front.")
        gc.freeze()
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,  # A scrobbler may put its token in the address.
            server_header=False,
            ws="none",
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=3,
        )
        # uvicorn stops cleanly on either signal, and then raises it again.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run(sockets)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=BACKLOG)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise InputError(f"cannot listen on {host}, port {port}: {cause}") from None
