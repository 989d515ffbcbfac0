from typing import Annotated, Any

import typer

import segue
from segue.cli.options import TasteOption, WhoseOption, with_options
from segue.cli.steering import Request

app = typer.Typer()


@app.command()
@with_options(Request, omit=("n", "to", "minutes", "owned", "rule", "prefix"))
def wishlist(
    request: Request,
    n: Annotated[int, typer.Option("-n", min=1, max=10_000, help="How many tracks.")] = 20,
    listener: WhoseOption = None,
    taste: TasteOption = None,
) -> None:
    """List what to buy next: tracks that you lack, and that would follow your music most often."""
    library = segue.Library(request.library)
    who = listener or library.listeners.usual()

    def make(**_: Any) -> Any:
        return library.wishlist(library.plan(who, taste=taste, **request.settings()), n, who)

    request.deliver(make)
