import typer

import segue
from segue.cli.options import with_options
from segue.cli.steering import Request

app = typer.Typer()


@app.command()
@with_options(Request, omit=("favourites", "unheard", "guest"))
def generate(request: Request) -> None:
    """Make a playlist."""

    request.deliver(segue.Library(request.library).generate)
