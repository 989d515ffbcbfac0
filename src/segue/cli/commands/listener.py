from typing import Annotated, Any

import typer

import segue
from segue.cli.asking import YesOption, confirm
from segue.cli.options import (
    LibraryOption,
    ModelOption,
    OutputOption,
    TableFormatOption,
    with_options,
)
from segue.cli.output import print_rows, print_sections, print_text
from segue.core import progress
from segue.core.files import replacing
from segue.models.registry import DEFAULT_MODEL

app = typer.Typer(help="Manage listeners: their profiles, bans and tokens.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The listener.")]
Count = Annotated[int, typer.Option("-n", min=1, max=100_000, help="How many artists.")]
Artists = Annotated[
    list[str] | None, typer.Option("--artist", metavar="NAME", help="An artist. Repeatable.")
]
CAPTIONS = {
    "top": "Top artists",
    "faded": "Faded favourites",
    "outcome": "How each model has done",
    "ban": "Bans",
}


@app.command()
def add(name: Name, artists: Artists = None, library: LibraryOption = None) -> None:
    """Add a listener, with any artists that they like, and print their token."""
    print(segue.Library(library).listeners.add(name, artists or []))


@app.command("list")
def list_(format: TableFormatOption = "table", library: LibraryOption = None) -> None:
    """List the listeners."""
    print_rows(segue.Library(library).listeners.table(), format)


@app.command()
def show(
    name: Name,
    n: Count = 15,
    format: TableFormatOption = "table",
    library: LibraryOption = None,
) -> None:
    """Show their top artists, what has faded, how each model has done, and their bans."""
    print_sections(CAPTIONS, list(segue.Library(library).profile(name, n).values()), format)


@app.command()
def tastes(
    name: Name,
    model: ModelOption = DEFAULT_MODEL,
    format: TableFormatOption = "table",
    library: LibraryOption = None,
) -> None:
    """List their distinct tastes. `segue radio --taste N` plays one."""
    import polars as pl

    rows = segue.Library(library).listener(name, model).tastes()
    print_rows(rows.with_columns(pl.col("artists").list.head(6).list.join("; ")), format)


@app.command()
def timeline(
    name: Name,
    n: Count = 5,
    format: TableFormatOption = "table",
    library: LibraryOption = None,
) -> None:
    """Show how the weights of their main artists have changed."""
    print_rows(segue.Library(library).timeline(name, n=n), format)


def _named(
    artist: Artists = None,
    track: Annotated[list[str] | None, typer.Option(help='"Artist - Title", or an id.')] = None,
    album: Annotated[list[str] | None, typer.Option(metavar="NAME", help="An album.")] = None,
    genre: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A genre.")] = None,
    filter: Annotated[
        list[str] | None,
        typer.Option(
            "--filter",
            "--exclude",
            metavar="ATTRIBUTE=VALUE",
            help="All that fit, as in album=*Live*.",
        ),
    ] = None,
) -> dict[str, Any]:
    return {"artist": artist, "track": track, "album": album, "genre": genre, "filter": filter}


@app.command()
@with_options(_named)
def ban(named: dict[str, Any], name: Name, library: LibraryOption = None) -> None:
    """Never play these to them, whether or not the library has them yet."""
    for subject, thing in segue.Library(library).bans.add(name, **named).rows():
        progress.note(f"Banned the {subject} {thing}.")


@app.command()
@with_options(_named)
def unban(named: dict[str, Any], name: Name, library: LibraryOption = None) -> None:
    """Lift bans."""
    for subject, thing in segue.Library(library).bans.lift(name, **named).rows():
        progress.note(f"Lifted the ban of the {subject} {thing}.")


@app.command()
def token(
    name: Name,
    keep: Annotated[
        bool, typer.Option("--keep", help="Let their other tokens go on working.")
    ] = False,
    library: LibraryOption = None,
) -> None:
    """Print a new token for them. Without --keep, all their earlier ones stop working."""
    listeners = segue.Library(library).listeners
    print(listeners.add_token(name) if keep else listeners.renew_token(name))


@app.command()
def export(
    name: Name,
    output: OutputOption = None,
    library: LibraryOption = None,
) -> None:
    """Print all that is stored about them, as JSON."""
    pieces = segue.Library(library).listeners.export_text(name)
    if output is None:
        for piece in pieces:
            print_text(piece)
        return
    with replacing(output, 0o600) as file:
        file.writelines(piece.encode() for piece in pieces)


@app.command()
def remove(name: Name, yes: YesOption = False, library: LibraryOption = None) -> None:
    """Erase them and all that is stored about them. This cannot be undone."""
    listeners = segue.Library(library).listeners
    listeners.require(name)
    confirm(lambda: f"Erase {name}, with their history, bans, stations and playlists?", yes)
    listeners.remove(name)
    progress.note(f"Removed {name} and all that was stored about them.")
