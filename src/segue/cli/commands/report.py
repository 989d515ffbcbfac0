from typing import Annotated

from typer import Argument, Option, Typer

import segue
from segue.cli.options import LibraryOption, TableFormatOption
from segue.cli.output import print_sections

app = Typer()

CAPTIONS = {
    "share": "Shares against their targets",
    "category": "Spins by category",
    "artist": "Spins by artist",
    "track": "Spins by track",
}
SHOWN = 20


@app.command()
def report(
    station: Annotated[str, Argument(metavar="STATION", help="Its id, or its station file.")],
    listener: Annotated[str | None, Option(metavar="NAME", help="Whose station it is.")] = None,
    start: Annotated[str | None, Option(metavar="TIME", help="Count from this time.")] = None,
    end: Annotated[str | None, Option(metavar="TIME", help="Count until this time.")] = None,
    by: Annotated[
        list[str] | None, Option(metavar="ATTRIBUTE", help="What the categories are. Repeatable.")
    ] = None,
    scheduled: Annotated[
        bool, Option("--scheduled", help="Count what was scheduled, and not what aired.")
    ] = False,
    n: Annotated[
        int | None, Option("-n", min=1, help="How many artists and tracks; a table shows 20.")
    ] = None,
    format: TableFormatOption = "table",
    library: LibraryOption = None,
) -> None:
    """Count a station's spins by track, artist and category, and against its targets."""
    shares, categories, *long = (
        segue.Library(library)
        .airplay(station, start, end, listener=listener, by=by or (), scheduled=scheduled)
        .values()
    )
    if most := n or SHOWN * (format == "table"):
        long = [table.head(most) for table in long]
    print_sections(CAPTIONS, [shares, categories, *long], format)
