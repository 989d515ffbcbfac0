"""`segue playlists`"""

from typing import Annotated

import typer

import segue
from segue.cli.options import LibraryOption, TableFormatOption
from segue.cli.output import print_rows
from segue.core.wording import counted

app = typer.Typer(help="List and remove what was imported.", no_args_is_help=True)


@app.command("list")
def list_(
    sources: Annotated[
        bool, typer.Option("--sources", help="A row for each file, folder or service instead.")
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
    library: LibraryOption = None,
) -> None:
    """Take playlists, or all that came from a source, out of the library. Your files stay."""

    removed = segue.Library(library).remove(*names, source=source)
    tracks = f" and {counted(removed.tracks, 'listed track')}" if removed.tracks else ""
    print(f"Removed {counted(removed.playlists, 'playlist')}{tracks}.")
