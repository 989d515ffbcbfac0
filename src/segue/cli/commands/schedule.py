import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer

import segue
from segue.cli.options import LibraryOption, PrefixOption, SeedOption
from segue.cli.output import print_rows, print_text
from segue.cli.pairs import prefixes
from segue.core import progress
from segue.core.errors import InputError
from segue.core.wording import counted

if TYPE_CHECKING:
    import polars as pl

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
        str | None,
        Option("--output", "-o", metavar="PATH", help="A file, or a folder for a file an hour."),
    ] = None,
    prefix: PrefixOption = None,
    library: LibraryOption = None,
) -> None:
    """Make a dated log for a station, going on from its last one."""
    from segue.formats.write import format_of
    from segue.schedules.making import by_hour, with_local_times

    target = None if output is None else Path(output)
    folder = bool(output and (output.endswith(("/", os.sep)) or Path(output).is_dir()))
    if target and not target.suffix and format in (None, "m3u"):
        folder = True
    kind = format or ("csv" if target is None else "m3u" if folder else format_of(target))
    if target and kind == "table":
        raise InputError("a table is only printed; give -o another --format")
    moved, opened = prefixes(prefix), segue.Library(library)

    def deliver(rows: "pl.DataFrame") -> None:
        if kind == "table":
            print_rows(with_local_times(rows).select("time", "artist", "title", "reason"))
        elif target is None:
            print_text(opened.render(with_local_times(rows), kind, prefixes=moved))
        else:
            files, suffix = {target: rows}, "m3u8" if kind == "m3u" else kind
            if folder:
                target.mkdir(parents=True, exist_ok=True)
                files = {target / f"{name}.{suffix}": hour for name, hour in by_hour(rows)}
            for path, part in files.items():
                opened.write(with_local_times(part), path, kind, prefixes=moved)
            first, last = (f"{rows['time'][place]:%a %Y-%m-%d %H:%M}" for place in (0, -1))
            progress.note(f"Wrote {counted(rows.height, 'track')} to {output}: {first} to {last}.")

    opened.schedule(
        station,
        start,
        hours,
        seed,
        listener=listener,
        top_of_hour=top_of_hour,
        keep=not draft,
        deliver=deliver,
    )
