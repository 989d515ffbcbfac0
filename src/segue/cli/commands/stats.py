"""`segue stats`"""

from pathlib import Path
from typing import Annotated

import typer

import segue
from segue.cli.options import LibraryOption, TableFormatOption
from segue.cli.output import print_rows, print_text
from segue.core import progress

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
    """Describe the corpus and its graphs, how well your music is known, and what would help."""
    import polars as pl

    store = segue.Library(library)
    figures, advice = store.stats(plot), "\n".join(store.advice().lines())
    if format == "table":
        values = [f"{v:.1%}" if isinstance(v, float) else f"{v:,}" for v in figures.values()]
        print_rows(
            pl.DataFrame({"figure": [n.replace("_", " ") for n in figures], "value": values})
        )
        print_text(f"\n{advice}\n")
    else:
        print_rows(pl.DataFrame([figures]), format)
        progress.note(advice)
