from typing import TYPE_CHECKING

import typer

from segue.cli.steering import Request, with_request

if TYPE_CHECKING:
    from segue.library.library import Library

app = typer.Typer()


@app.command()
@with_request
def generate(request: Request) -> None:
    """Make a playlist."""
    from segue.library.library import Library

    play(request, Library(request.library))


def play(request: Request, library: "Library") -> None:
    from segue.radio.station import Station

    predictor = library.model(request.model)
    steering = request.steering(library, predictor.catalog)
    request.deliver(library, Station(predictor, steering, request.rules, seed=request.seed))
