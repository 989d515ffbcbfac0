"""`segue stats`"""

from pathlib import Path
from typing import Annotated

import typer

import segue
from segue.cli.options import LibraryOption, TableFormatOption
from segue.cli.output import print_rows

app = typer.Typer()


@app.command()
def stats(
    plot: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Draw how weight is spread over the graphs, as PNG files."
        ),
    ] = None,
    format: TableFormatOption = "table",
    library: LibraryOption = None,
) -> None:
    """Describe the corpus, its graphs, and how much of your music the playlists cover."""
    import polars as pl

    figures = segue.Library(library).stats(plot)
    if format == "table":
        values = [f"{v:.1%}" if isinstance(v, float) else f"{v:,}" for v in figures.values()]
        print_rows(
            pl.DataFrame({"figure": [n.replace("_", " ") for n in figures], "value": values})
        )
    else:
        print_rows(pl.DataFrame([figures]), format)
