"""`segue convert`"""

import re
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import segue
from segue.cli.output import print_text
from segue.cli.reading import (
    ColumnOption,
    DateFormatOption,
    EncodingOption,
    TimezoneOption,
    read_options,
)
from segue.core import progress

app = typer.Typer()


class FileFormat(StrEnum):
    CSV = "csv"
    JSON = "json"
    M3U = "m3u"
    XSPF = "xspf"
    JSPF = "jspf"


@app.command()
def convert(
    file: Annotated[str, typer.Argument(help="A file, archive, folder or http(s) address.")],
    format: Annotated[
        FileFormat | None,
        typer.Option("--format", help="By default, what the output's name ends in, or csv."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file.")
    ] = None,
    playlist: Annotated[
        str | None, typer.Option("--playlist", metavar="NAME", help="Only this playlist.")
    ] = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
    timezone: TimezoneOption = None,
    date_format: DateFormatOption = None,
) -> None:
    """Print a playlist, library or history in another format, one row per entry."""
    from segue.formats import write

    wanted = format.value if format else write.format_of(output) if output else "csv"
    options = read_options(column, encoding, timezone, date_format)
    converted = segue.convert(file, playlist, **options)
    if output:
        segue.write(converted.rows, output, wanted, converted.name)
    else:
        text = write.render(converted.rows, wanted, converted.name)
        print_text(
            re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", text) if sys.stdout.isatty() else text
        )
    for remark in converted.remarks:
        progress.note(remark)
    for failure in converted.failures:
        progress.note(f"error: {failure}")
    if converted.failures:
        raise typer.Exit(2)
