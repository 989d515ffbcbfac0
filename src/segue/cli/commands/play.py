"""`segue play`"""

import signal
from contextlib import suppress
from functools import partial
from importlib.resources import files
from typing import Annotated

import typer

from segue.cli.mpd import HostOption, PortOption, host_only
from segue.cli.output import print_text
from segue.cli.steering import Request, with_request
from segue.core import progress

app = typer.Typer(help="Play a radio through another player.", no_args_is_help=True)


@app.command()
@partial(with_request, omit=("to", "n", "minutes", "owned", "format", "output"))
def mpd(
    request: Request,
    listener: Annotated[str, typer.Option(metavar="NAME", help="Whose radio it is.")],
    taste: Annotated[
        int | None, typer.Option(metavar="N", help="Keep to one of `segue listener tastes`.")
    ] = None,
    ahead: Annotated[int, typer.Option(min=1, max=20, help="Tracks to keep queued.")] = 2,
    host: HostOption = None,
    port: PortOption = None,
) -> None:
    """Keep MPD's queue topped up, and learn from what is skipped."""
    from segue.connectors import syncs
    from segue.connectors.mpd.picks import Picks
    from segue.connectors.mpd.player import Player
    from segue.core.locks import exclusive
    from segue.library.library import Library
    from segue.live.records import Plan

    library = Library(request.library)
    job = syncs.amended(library, "mpd", None, host=host_only(host), port=port)
    if trouble := syncs.sync(library, job).trouble:
        raise trouble
    if library.listeners.ensure(listener):
        progress.note(f"Added the listener {listener}.")
    steering = request.steering(library, library.catalog())
    plan = Plan(steering, request.rules, taste, request.seed, "MPD", request.model)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Two players would each take the other's picks for a person's.
    alone = exclusive(library.path / "play-mpd.lock", "another `segue play mpd`")
    with suppress(KeyboardInterrupt), alone:
        Player(library, job, Picks(library, listener, plan), ahead).run()


@app.command()
def liquidsoap() -> None:
    """Print the script that makes Segue a source in Liquidsoap."""
    print_text(files("segue.connectors").joinpath("segue.liq").read_text("utf-8"))
