from typing import Annotated

import typer

from segue.cli.steering import Request, with_request
from segue.core.errors import InputError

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
    from segue.library.library import Library
    from segue.radio.personal.listener import Listener

    library = Library(request.library)
    events = library.listeners.events(name)
    listener = Listener(library.model(request.model, name), events)
    steering = request.steering(library, listener.catalog)
    if not (listener.has_history or steering.start or steering.artists or steering.allow):
        lack = "likes no artist in the library" if events.height else "has no history"
        raise InputError(f"{name!r} {lack} yet; name a few with --artist, or import their history")
    station = listener.station(steering, request.rules, seed=request.seed, taste=taste)
    request.deliver(library, station)
