"""`segue playlists`"""

from functools import partial
from typing import Annotated

import typer

import segue
from segue.cli.asking import YesOption, confirm
from segue.cli.options import LibraryOption, TableFormatOption
from segue.cli.output import print_rows

app = typer.Typer(help="List and remove what was imported.", no_args_is_help=True)


@app.command("list")
def list_(
    sources: Annotated[
        bool,
        typer.Option("--sources", help="A row for each file, folder, service or history instead."),
    ] = False,
    format: TableFormatOption = "table",
    library: LibraryOption = None,
) -> None:
    """Show each imported playlist, its length and where it came from."""

    store = segue.Library(library)
    print_rows(store.sources() if sources else store.playlists(), format)


@app.command()
def remove(
    names: Annotated[
        list[str],
        typer.Argument(metavar="NAME...", help="A playlist, or a file, folder or other source."),
    ],
    source: Annotated[
        str | None, typer.Option(metavar="PATH", help="Whose playlist, if several share a name.")
    ] = None,
    listener: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose history, if several imported it.")
    ] = None,
    yes: YesOption = False,
    library: LibraryOption = None,
) -> None:
    """Take playlists, or all that came from a source, out of the library. Your files stay.

    The source may be a history, whose plays, likes and bans then go.
    """

    remove = partial(segue.Library(library).remove, *names, source=source, listener=listener)
    confirm(lambda: f"Remove {remove(dry_run=True)}?", yes)
    print(f"Removed {remove()}.")
