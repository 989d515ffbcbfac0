"""What the commands that measure models share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from segue.cli.output import print_rows

if TYPE_CHECKING:
    from segue.evaluation.tables import Table

PathsArgument = Annotated[
    list[str], typer.Argument(metavar="PATH...", help="Files or folders of playlists.")
]
PlotOption = Annotated[
    Path | None,
    typer.Option("--plot", metavar="FILE", help="Also draw the result, as PNG, SVG or PDF."),
]
SplitSeedOption = Annotated[
    int, typer.Option("--seed", min=0, help="Decides the split, the samples and the intervals.")
]


def print_tables(tables: Iterable["Table"]) -> None:
    for caption, rows in tables:
        print(f"\n{caption}")
        print_rows(rows)
