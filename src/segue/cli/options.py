"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class TableFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


LibraryOption = Annotated[
    Path | None,
    typer.Option(
        "--library",
        envvar="SEGUE_LIBRARY",
        metavar="DIR",
        help="The library folder. By default, Segue's folder among the platform's data.",
    ),
]
ModelOption = Annotated[
    str, typer.Option("--model", help="blend, hierarchical, multi-hop, single-hop or hmm.")
]
SeedOption = Annotated[
    int | None, typer.Option("--seed", min=0, help="The same seed gives the same result.")
]
TableFormatOption = Annotated[TableFormat, typer.Option("--format", help="How to print the rows.")]
