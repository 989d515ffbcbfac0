import tempfile
from pathlib import Path
from typing import Annotated

import typer

import segue
from segue.cli.options import ModelOption, SeedOption
from segue.cli.steering import PlaylistFormat, Request
from segue.core import progress
from segue.models.registry import DEFAULT_MODEL

app = typer.Typer()
START = "Fleetwood Mac - Dreams"


@app.command()
def demo(
    serve: Annotated[bool, typer.Option("--serve", help="Run the web player instead.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port for --serve.")] = 8765,
    n: Annotated[int, typer.Option("-n", help="How many tracks.")] = 20,
    seed: SeedOption = None,
    format: Annotated[PlaylistFormat, typer.Option(help="How to print it.")] = "table",
    model: ModelOption = DEFAULT_MODEL,
    library: Annotated[Path | None, typer.Option(hidden=True)] = None,
) -> None:
    """Try Segue on a bundled, model-made corpus. Your own library is left alone."""
    progress.note("The demo's playlists are model-made. Import real ones for real results.")
    with tempfile.TemporaryDirectory(prefix="segue-demo-") as folder:
        stocked = segue.Library(folder)
        stocked.import_demo()
        if serve:
            segue.serve(stocked, port=port)
        else:
            Request([START], n=n, seed=seed, format=format, model=model).deliver(stocked.generate)
