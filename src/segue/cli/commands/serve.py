from typing import Annotated

import typer

import segue
from segue.cli.options import LibraryOption

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    listener: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Whom the owner's link signs in as, if there are several."
        ),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A further name to answer to, as behind a proxy."),
    ] = None,
    sync_every: Annotated[
        float | None,
        typer.Option(min=1, max=525_600, metavar="MINUTES", help="Rescan and sync this often."),
    ] = None,
    subsonic_port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="Stand in front of the synced Subsonic server here."),
    ] = None,
    library: LibraryOption = None,
) -> None:
    """Run the API and the web player, and print the owner's sign-in link."""
    segue.serve(
        segue.Library(library),
        host,
        port,
        listener=listener,
        allowed_hosts=allow_host or (),
        sync_minutes=sync_every,
        subsonic_port=subsonic_port,
    )
