from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

import segue
from segue.cli.options import LibraryOption, PrefixOption, SeedOption
from segue.cli.output import print_rows, print_text
from segue.cli.pairs import prefixes
from segue.core import progress
from segue.core.errors import InputError
from segue.core.wording import counted

app = Typer()

Format = Literal["csv", "json", "m3u", "table"]


@app.command()
def schedule(
    station: Annotated[Path, Argument(metavar="STATION.toml", help="The station's settings.")],
    start: Annotated[
        str | None,
        Option(
            metavar="TIME", help="As in 2027-03-01T06:00. By default, where the last one ended."
        ),
    ] = None,
    hours: Annotated[float, Option(help="How long it lasts.")] = 24,
    top_of_hour: Annotated[
        bool, Option("--top-of-hour", help="End each hour within seconds of the top.")
    ] = False,
    listener: Annotated[
        str | None,
        Option(metavar="NAME", help="Keep their bans, and go on from what their station aired."),
    ] = None,
    draft: Annotated[bool, Option("--draft", help="Do not go on from it next time.")] = False,
    seed: SeedOption = None,
    format: Annotated[
        Format | None, Option(metavar="NAME", help="csv, json, m3u or table. By default, csv.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="PATH", help="A file, or a folder for an M3U an hour."),
    ] = None,
    prefix: PrefixOption = None,
    library: LibraryOption = None,
) -> None:
    """Make a dated log for a station, going on from its last one."""
    from segue.formats.write import format_of, render
    from segue.schedules.making import by_hour, with_local_times

    hourly = output is not None and (output.is_dir() or not output.suffix)
    kind = format or ("csv" if output is None else "m3u" if hourly else format_of(output))
    if output and kind == "table":
        raise InputError("a table is only printed; give -o another --format")
    moved, opened = prefixes(prefix), segue.Library(library)
    rows = opened.schedule(
        station, start, hours, seed, listener=listener, top_of_hour=top_of_hour, keep=not draft
    )
    if kind == "table":
        print_rows(with_local_times(rows).select("time", "artist", "title", "reason"))
    elif output is None:
        print_text(render(with_local_times(rows), kind, prefixes=moved))
    else:
        files = {output: rows}
        if hourly and kind == "m3u":
            output.mkdir(parents=True, exist_ok=True)
            files = {output / f"{name}.m3u8": hour for name, hour in by_hour(rows)}
        for path, part in files.items():
            opened.write(with_local_times(part), path, kind, prefixes=moved)
        progress.note(f"Wrote {counted(rows.height, 'track')} to {output}.")
