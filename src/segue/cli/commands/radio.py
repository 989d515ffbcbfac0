from functools import partial
from typing import Annotated

import typer

import segue
from segue.cli.options import TasteOption, with_options
from segue.cli.steering import Request

app = typer.Typer()


@app.command()
@with_options(Request)
def radio(
    request: Request,
    name: Annotated[str, typer.Option("--listener", metavar="NAME", help="Whose radio it is.")],
    taste: TasteOption = None,
) -> None:
    """Make a personal sequence of the familiar, the new and the long-forgotten."""
    request.deliver(partial(segue.Library(request.library).radio, name, taste=taste))
