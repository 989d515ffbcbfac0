"""`segue mix`"""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import segue
from segue.cli.options import (
    LibraryOption,
    TableFormatOption,
    TasteOption,
    WhoseOption,
    with_options,
)
from segue.cli.output import print_rows
from segue.cli.pairs import prefixes
from segue.cli.steering import Request
from segue.core import progress
from segue.core.wording import counted

if TYPE_CHECKING:
    from segue.library.mixes import Mix

app = typer.Typer(help="Keep named playlists fresh.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The mix.")]
Whose = Annotated[str | None, typer.Option(metavar="NAME", help="Whose mix it is.")]
PLACES = {"subsonic": "the Subsonic server", "mpd": "MPD", "player": "Segue's player"}


@app.command()
@with_options(Request, omit=("format",))
def add(
    request: Request,
    name: Name,
    listener: WhoseOption = None,
    on: Annotated[
        Literal["subsonic", "mpd", "player"] | None,
        typer.Option(
            help="Where it goes without -o. By default, the first of these that you have."
        ),
    ] = None,
    every: Annotated[
        float, typer.Option(metavar="HOURS", help="How often `segue serve` renews it.")
    ] = 24,
    taste: TasteOption = None,
    each_taste: Annotated[
        bool, typer.Option("--each-taste", help="Add NAME 1, NAME 2 and so on, one for each taste.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Take the place of a mix of this name.")
    ] = False,
) -> None:
    """Make a playlist in a file, on a Subsonic server or on MPD, and keep it to be renewed."""
    library = segue.Library(request.library)
    listener = listener or library.listeners.usual()
    size = {"n": request.n, "minutes": request.minutes, "to": request.to}
    place = {"on": on, "file": request.output, "prefixes": prefixes(request.prefix)}
    how: dict[str, Any] = {**request.settings(), **size, **place, "every": every, "taste": taste}
    if each_taste:
        _report(library.mixes.add_for_tastes(name, listener, replace=replace, **how))
    else:
        _report([library.mixes.add(name, listener, replace=replace, **how)])


@app.command()
def refresh(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="By default, every mix.")
    ] = None,
    listener: Whose = None,
    library: LibraryOption = None,
) -> None:
    """Fill mixes with different music now."""
    mixes = segue.Library(library).mixes.refresh(names or (), listener)
    if not mixes:
        progress.note("There is no mix yet; make one with `segue mix add NAME`.")
    _report(mixes)


@app.command("list")
def list_(
    listener: Whose = None, format: TableFormatOption = "table", library: LibraryOption = None
) -> None:
    """Show each mix, where it goes and when it was last renewed."""
    print_rows(segue.Library(library).mixes.table(listener), format)


@app.command()
def remove(
    name: Name,
    listener: Whose = None,
    delete: Annotated[
        bool, typer.Option("--delete", help="Delete its file or playlist too.")
    ] = False,
    library: LibraryOption = None,
) -> None:
    """Stop renewing a mix."""
    mixes = segue.Library(library).mixes
    mix = mixes.named(name, listener)
    mixes.remove(mix, delete)
    stays = not delete and mix.recipe.on != "player"
    progress.note(f"Removed {mix}." + (f" Its last tracks stay in {_place(mix)}." if stays else ""))


def _report(mixes: "list[Mix]") -> None:
    for mix in mixes:
        if mix.trouble:
            progress.note(f"error: {mix}: {mix.trouble}")
        else:
            progress.note(f"{mix}: wrote {counted(len(mix.picks), 'track')} to {_place(mix)}.")
    if any(mix.trouble for mix in mixes):
        raise typer.Exit(1)


def _place(mix: "Mix") -> str:
    return mix.recipe.file or PLACES[mix.recipe.on]
