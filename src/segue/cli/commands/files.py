"""`segue files`"""

import typer

import segue
from segue.cli.options import LibraryOption, TableFormatOption
from segue.cli.output import print_rows

app = typer.Typer(help="See how paths and audio files became tracks.", no_args_is_help=True)


@app.command()
def unmatched(format: TableFormatOption = "table", library: LibraryOption = None) -> None:
    """Show each path in a playlist for which there is no audio."""
    print_rows(segue.Library(library).unmatched_paths(), format)


@app.command()
def copies(format: TableFormatOption = "table", library: LibraryOption = None) -> None:
    """Show the files and rows that were merged into one track. The first of each is played."""
    print_rows(segue.Library(library).copies(), format)
