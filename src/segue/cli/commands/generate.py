import typer

import segue
from segue.cli.steering import Request, with_request

app = typer.Typer()


@app.command()
@with_request
def generate(request: Request) -> None:
    """Make a playlist."""

    request.deliver(segue.Library(request.library).generate)
