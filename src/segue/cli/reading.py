"""The options of commands that read files."""

from typing import Annotated, Any

import typer

from segue.cli.pairs import pairs

ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="OURS=THEIRS",
        help="Which column of a table is which, as in artist=Performer. May be repeated.",
    ),
]
EncodingOption = Annotated[
    str | None,
    typer.Option("--encoding", help="A code page other than UTF-8, UTF-16 and Windows-1252."),
]
TimezoneOption = Annotated[
    str | None,
    typer.Option("--timezone", help="The zone of times that name none, such as Europe/Paris."),
]
DateFormatOption = Annotated[
    str | None,
    typer.Option("--date-format", help="How a table writes its times, such as '%d/%m/%Y %H:%M'."),
]
CatalogOption = Annotated[
    bool,
    typer.Option("--catalog", help="A table without playlists or times lists tracks, in no order."),
]
GapOption = Annotated[
    float,
    typer.Option("--gap", metavar="MINUTES", help="A longer silence ends a play log's sequence."),
]


def read_options(
    column: list[str] | None = None,
    encoding: str | None = None,
    timezone: str | None = None,
    date_format: str | None = None,
    gap_minutes: float = 30,
) -> dict[str, Any]:
    """As `segue.read` takes them."""
    given = pairs("--column", column, "a pair such as artist=Performer")
    return {
        "columns": {ours: theirs[-1] for ours, theirs in given.items()},
        "encoding": encoding,
        "timezone": timezone,
        "date_format": date_format,
        "gap_minutes": gap_minutes,
    }
