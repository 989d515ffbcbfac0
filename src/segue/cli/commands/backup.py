"""`segue backup`"""

from pathlib import Path
from typing import Annotated

import typer

import segue
from segue.cli.options import LibraryOption
from segue.core import progress

app = typer.Typer()


@app.command()
def backup(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    library: LibraryOption = None,
) -> None:
    """Copy the library to a folder. It is safe while the server runs.

    The copy is itself a library: to restore it, put it in place of the library's folder.
    """
    segue.Library(library).backup(folder)
    progress.note(f"Backed up to {folder}. To restore, put it in place of the library's folder.")
