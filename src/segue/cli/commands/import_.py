"""`segue import`"""

from dataclasses import asdict
from typing import Annotated, Any

import typer

import segue
from segue.cli.options import LibraryOption, TableFormatOption, with_options
from segue.cli.output import print_rows, print_text, printable
from segue.cli.reading import read_options
from segue.core import progress

app = typer.Typer()


def _limit(help: str) -> Any:
    return typer.Option(min=0, metavar="N", rich_help_panel="Limits of --curated", help=help)


@app.command("import")
@with_options(read_options)
def import_(
    options: dict[str, Any],
    sources: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Files, folders, zip archives and web addresses."),
    ],
    listener: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whose history and favourites these are. Kept private."),
    ] = None,
    catalog: Annotated[
        bool,
        typer.Option(
            "--catalog", help="A table without playlists or times lists tracks, in no order."
        ),
    ] = False,
    related: Annotated[
        bool,
        typer.Option("--related", help="Tables of artist, related and an optional weight."),
    ] = False,
    curated: Annotated[
        bool, typer.Option("--curated", help="Keep only long, varied playlists.")
    ] = False,
    min_minutes: Annotated[float | None, _limit("The shortest playlist: 120.")] = None,
    min_artists: Annotated[int | None, _limit("The fewest artists: 7.")] = None,
    per_album: Annotated[int | None, _limit("The most tracks of an album: 3.")] = None,
    album_run: Annotated[int | None, _limit("The most of an album in a row: 2.")] = None,
    per_artist: Annotated[int | None, _limit("The most tracks of an artist: 4.")] = None,
    artist_run: Annotated[int | None, _limit("The most of an artist in a row: 3.")] = None,
    format: TableFormatOption = "table",
    library: LibraryOption = None,
) -> None:
    """Add playlists, histories, favourites and music folders to the library."""
    import polars as pl

    asked: dict[str, Any] = {
        "min_minutes": min_minutes,
        "min_artists": min_artists,
        "per_album": per_album,
        "album_run": album_run,
        "per_artist": per_artist,
        "artist_run": artist_run,
    }
    limits = {name: limit for name, limit in asked.items() if limit is not None}
    options["curated"] = segue.Limits(**limits) if curated or limits else None
    options["related"] = related
    store = segue.Library(library)
    summary = store.import_(sources, listener, catalog, check=False, **options)
    lines = summary.lines() + (store.advice().lines() if summary.taken else [])
    if format == "table":
        print_text("".join(f"{printable(line)}\n" for line in lines))
    else:
        print_rows(pl.DataFrame([asdict(taken) for taken in summary.taken.values()]), format)
        for line in lines:
            progress.note(line)
    for failure in summary.failures:
        progress.note(f"error: {failure}")
    if summary.failures:
        raise typer.Exit(2)
