from typing import Annotated

import typer

import segue
from segue.cli.options import LibraryOption, ModelOption, TableFormatOption
from segue.cli.output import print_rows
from segue.models.registry import DEFAULT_MODEL

app = typer.Typer()


@app.command()
def similar(
    name: Annotated[str, typer.Argument(help='"Artist - Title", an artist or a genre.')],
    layer: Annotated[
        str | None,
        typer.Option(help="Any attribute. By default track, artist or genre, as the name fits."),
    ] = None,
    n: Annotated[int, typer.Option("-n", min=1, help="How many rows.")] = 20,
    format: TableFormatOption = "table",
    model: ModelOption = DEFAULT_MODEL,
    library: LibraryOption = None,
) -> None:
    """Show what follows a track, artist or genre."""
    rows = segue.Library(library).similar(name, layer, n, model=model)
    print_rows(rows.drop("track_id", strict=False) if format == "table" else rows, format)
