from functools import partial

import typer

import segue
from segue.cli.options import TasteOption, WhoseOption, with_options
from segue.cli.steering import Request

app = typer.Typer()


@app.command()
@with_options(Request)
def radio(
    request: Request,
    listener: WhoseOption = None,
    taste: TasteOption = None,
) -> None:
    """Make a personal sequence of the familiar, the new and the long-forgotten."""
    library = segue.Library(request.library)
    if listener is None:
        listener = library.listeners.default()
        library.listeners.ensure(listener)
    request.deliver(partial(library.radio, listener, taste=taste))
