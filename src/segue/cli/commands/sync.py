"""`segue sync`"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Option

import segue
from segue.cli.asking import YesOption, confirm
from segue.cli.mpd import HostOption, PortOption, host_only
from segue.cli.options import LibraryOption, TableFormat, TableFormatOption
from segue.cli.output import print_rows
from segue.cli.pairs import numbers
from segue.core import progress
from segue.core.errors import InputError, exit_status

if TYPE_CHECKING:
    from segue.connectors.run import Run

app = typer.Typer(
    help="Read from a music server or service. Options are remembered for the next time.",
    no_args_is_help=True,
)

Listener = Annotated[
    str | None, Option(metavar="NAME", help="Whose history and favourites these are.")
]
Full = Annotated[bool, Option("--full", help="Fetch again what seems not to have changed.")]


def _url(service: str) -> Any:
    return Option("--url", envvar=f"SEGUE_{service}_URL", help="The service's base address.")


@app.command()
def subsonic(
    url: Annotated[str | None, _url("SUBSONIC")] = None,
    user: Annotated[str | None, Option(help="The account; by default, the listener.")] = None,
    listener: Listener = None,
    play_counts: Annotated[bool | None, Option(help="Read play counts, as by default.")] = None,
    playlist: Annotated[
        str | None, Option(metavar="NAME", help='Write their radio as this playlist; "" stops.')
    ] = None,
    n: Annotated[int | None, Option("-n", min=1, max=1000, help="Its length; 50 at first.")] = None,
    model: Annotated[str | None, Option(help="Its model.")] = None,
    full: Full = False,
    format: TableFormatOption = "table",
    library: LibraryOption = None,
) -> None:
    """Navidrome and the like: tracks, playlists, stars and play counts.

    Set SEGUE_SUBSONIC_PASSWORD or SEGUE_SUBSONIC_API_KEY.
    """
    radio = {"playlist": playlist, "n": n, "model": model}
    _sync(
        library,
        "subsonic",
        listener,
        format,
        full,
        url=url,
        user=user,
        play_counts=play_counts,
        **radio,
    )


@app.command()
def jellyfin(
    url: Annotated[str | None, _url("JELLYFIN")] = None,
    full: Full = False,
    format: TableFormatOption = "table",
    library: LibraryOption = None,
) -> None:
    """Jellyfin's tracks, for its instant mixes. Set SEGUE_JELLYFIN_API_KEY."""
    _sync(library, "jellyfin", None, format, full, url=url)


@app.command()
def mpd(
    host: HostOption = None,
    port: PortOption = None,
    full: Full = False,
    format: TableFormatOption = "table",
    library: LibraryOption = None,
) -> None:
    """MPD's tracks and stored playlists."""
    _sync(library, "mpd", None, format, full, host=host_only(host), port=port)


@app.command()
def deezer(
    listener: Listener = None,
    user: Annotated[
        int | None, Option(metavar="ID", help="The number in their public profile's address.")
    ] = None,
    artist: Annotated[
        list[str] | None, Option(metavar="NAME", help="Look for this artist too. Repeatable.")
    ] = None,
    top: Annotated[
        int | None, Option(min=0, help="How many of the top artists to look for: 30.")
    ] = None,
    per_artist: Annotated[int | None, Option(min=1, help="Playlists to try for each: 20.")] = None,
    limit: Annotated[
        list[str] | None,
        Option(metavar="NAME=NUMBER", help="Change a curation limit, as in min_minutes=60."),
    ] = None,
    previews: Annotated[
        bool | None,
        Option(help="Play previews to this listener, which tells Deezer what they hear."),
    ] = None,
    url: Annotated[str | None, _url("DEEZER")] = None,
    full: Full = False,
    format: TableFormatOption = "table",
    library: LibraryOption = None,
) -> None:
    """Public playlists with a listener's artists, and their favourites.

    With no history and no --artist, it looks for the artists that you own most of.
    With SEGUE_DEEZER_TOKEN, it reads their history too.
    """
    limits = numbers("--limit", limit, segue.Limits, "limit") or None
    search = {"artists": artist or None, "top": top, "per_artist": per_artist}
    rest = {"url": url, "user": user, "limits": limits, "previews": previews}
    _sync(library, "deezer", listener, format, full, **search, **rest)


@app.command()
def listenbrainz(
    listener: Annotated[str, Option(metavar="NAME", help="Whose listens these are.")],
    user: Annotated[str | None, Option(help="The account; by default, the listener.")] = None,
    url: Annotated[str | None, _url("LISTENBRAINZ")] = None,
    full: Full = False,
    format: TableFormatOption = "table",
    library: LibraryOption = None,
) -> None:
    """Listens, loved and hated tracks, and playlists.

    With SEGUE_LISTENBRAINZ_TOKEN, private playlists too.
    """
    _sync(library, "listenbrainz", listener, format, full, url=url, user=user)


@app.command()
def related(
    source: Annotated[
        Literal["listenbrainz", "subsonic"] | None,
        Option("--from", help="ListenBrainz, as by default, or the server that you have synced."),
    ] = None,
    url: Annotated[
        str | None,
        Option("--url", envvar="SEGUE_RELATED_URL", help="The address of ListenBrainz Labs."),
    ] = None,
    algorithm: Annotated[
        str | None, Option(metavar="NAME", help="Another of ListenBrainz's sets of similarities.")
    ] = None,
    contact: Annotated[
        str | None, Option(metavar="EMAIL", help="Sent to ListenBrainz, which asks for one.")
    ] = None,
    full: Annotated[bool, Option("--full", help="Ask again about every artist.")] = False,
    yes: YesOption = False,
    format: TableFormatOption = "table",
    library: LibraryOption = None,
) -> None:
    """Related artists for the artists that you own. It first says what it will send."""
    given = {"source": source, "url": url, "algorithm": algorithm, "contact": contact}
    _sync(library, "related", None, format, full, announce=_asking(yes), **given)


@app.command("all")
def all_(
    full: Full = False, format: TableFormatOption = "table", library: LibraryOption = None
) -> None:
    """Repeat every remembered sync. One that fails does not stop the others."""

    runs = segue.Library(library).syncs.run_all(full)
    if not runs:
        raise InputError("no sync is remembered yet; run one first, such as `segue sync mpd`")
    _report(runs, format)


@app.command("list")
def list_(format: TableFormatOption = "table", library: LibraryOption = None) -> None:
    """Show the remembered syncs."""

    print_rows(segue.Library(library).syncs.table(), format)


@app.command()
def forget(service: str, listener: Listener = None, library: LibraryOption = None) -> None:
    """Stop repeating a sync. What it brought stays."""

    segue.Library(library).syncs.forget(service, listener)


def _asking(yes: bool) -> Callable[[str], None]:
    def announce(notice: str) -> None:
        progress.note(notice)
        confirm(lambda: "Go on?", yes, "Nothing was sent.")

    return announce


def _sync(
    folder: Path | None,
    service: str,
    listener: str | None,
    format: TableFormat,
    full: bool = False,
    /,
    **given: Any,
) -> None:

    run = segue.Library(folder).syncs.run(service, listener, full=full, check=False, **given)
    _report([run], format)


def _report(runs: "list[Run]", format: TableFormat) -> None:
    import polars as pl

    rows = [(str(run), what, count) for run in runs for what, count in run.tally.items() if count]
    troubles = [run.trouble for run in runs if run.trouble]
    if rows or (format != "table" and not troubles):
        schema = pl.Schema({"sync": str, "what": str, "count": int})
        print_rows(pl.DataFrame(rows, schema, orient="row"), format)
    elif not troubles:
        progress.note("Nothing new.")
    for run in runs:
        if run.trouble:
            progress.note(f"error: {f'{run}: ' if len(runs) > 1 else ''}{run.trouble}")
    if troubles:
        raise typer.Exit(exit_status(troubles[0]))
