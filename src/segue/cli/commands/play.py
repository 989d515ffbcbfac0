"""`segue play`"""

import signal
from contextlib import suppress
from importlib.resources import files
from typing import Annotated

import typer

import segue
from segue.cli.mpd import HostOption, PortOption, host_only
from segue.cli.options import TasteOption, WhoseOption, with_options
from segue.cli.output import print_text
from segue.cli.steering import Request

app = typer.Typer(help="Play a radio through another player.", no_args_is_help=True)


@app.command()
@with_options(Request, omit=("to", "n", "minutes", "owned", "format", "output"))
def mpd(
    request: Request,
    listener: WhoseOption = None,
    taste: TasteOption = None,
    ahead: Annotated[int, typer.Option(min=1, max=20, help="Tracks to keep queued.")] = 2,
    host: HostOption = None,
    port: PortOption = None,
) -> None:
    """Keep MPD's queue topped up, and learn from what is skipped."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        library = segue.Library(request.library)
        listener = listener or library.listeners.default()
        library.play_mpd(listener, ahead, host_only(host), port, taste=taste, **request.settings())


@app.command()
def liquidsoap() -> None:
    """Print the script that makes Segue a source in Liquidsoap."""
    print_text(files("segue.connectors").joinpath("segue.liq").read_text("utf-8"))
