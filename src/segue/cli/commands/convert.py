"""`segue convert`"""

import re
import sys
from typing import Annotated, Any, Literal

import typer

import segue
from segue.cli.options import OutputOption, PrefixOption, with_options
from segue.cli.output import print_text
from segue.cli.pairs import prefixes
from segue.cli.reading import read_options
from segue.core import progress

app = typer.Typer()


FileFormat = Literal["csv", "json", "m3u", "xspf", "jspf"]


@app.command()
@with_options(read_options, omit=("gap",))
def convert(
    options: dict[str, Any],
    file: Annotated[str, typer.Argument(help="A file, archive, folder or http(s) address.")],
    format: Annotated[
        FileFormat | None,
        typer.Option("--format", help="By default, what the output's name ends in, or csv."),
    ] = None,
    output: OutputOption = None,
    prefix: PrefixOption = None,
    playlist: Annotated[
        str | None, typer.Option("--playlist", metavar="NAME", help="Only this playlist.")
    ] = None,
) -> None:
    """Print a playlist, library or history in another format, one row per entry."""
    from segue.formats import write

    wanted = format or (write.format_of(output) if output else "csv")
    moved = prefixes(prefix)
    converted = segue.convert(file, playlist, **options)
    if output:
        segue.write(converted.rows, output, wanted, converted.name, moved)
    else:
        text = write.render(converted.rows, wanted, converted.name, moved)
        print_text(
            re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", text) if sys.stdout.isatty() else text
        )
    for remark in converted.remarks:
        progress.note(remark)
    for failure in converted.failures:
        progress.note(f"error: {failure}")
    if converted.failures:
        raise typer.Exit(2)
