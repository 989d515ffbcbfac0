from functools import partial
from typing import Annotated

import typer

import segue
from segue.cli.steering import Request, with_request

app = typer.Typer()


@app.command()
@with_request
def radio(
    request: Request,
    name: Annotated[str, typer.Option("--listener", metavar="NAME", help="Whose radio it is.")],
    taste: Annotated[
        int | None, typer.Option(metavar="N", help="Keep to one of `segue listener tastes`.")
    ] = None,
) -> None:
    """Make a personal sequence of the familiar, the new and the long-forgotten."""
    request.deliver(partial(segue.Library(request.library).radio, name, taste=taste))
