from typing import Annotated

import typer

from segue.cli.options import LibraryOption, ModelOption, TableFormat, TableFormatOption
from segue.cli.output import print_rows
from segue.cli.steering import track_named
from segue.models.registry import DEFAULT_MODEL

app = typer.Typer()


@app.command()
def similar(
    name: Annotated[str, typer.Argument(help='"Artist - Title", an artist or a genre.')],
    layer: Annotated[
        str | None,
        typer.Option(help="Any attribute. By default track, artist or genre, as the name fits."),
    ] = None,
    n: Annotated[int, typer.Option("-n", min=1, help="How many rows.")] = 20,
    format: TableFormatOption = TableFormat.TABLE,
    model: ModelOption = DEFAULT_MODEL,
    library: LibraryOption = None,
) -> None:
    """Show what follows a track, artist or genre."""
    from segue.catalog.matching import find_value
    from segue.library.library import Library
    from segue.radio.similar import following_tracks, following_values, layer_of

    opened = Library(library)
    predictor = opened.model(model)
    catalog = predictor.catalog
    layer = layer_of(catalog, name) if layer is None else layer.lower()
    if layer == "track":
        track = int(catalog.indices([track_named(opened, catalog, name)])[0])
        rows = following_tracks(predictor, track, n)
    else:
        rows = following_values(predictor, layer, find_value(catalog, layer, name), n)
    print_rows(rows.drop("track_id", strict=False) if format is TableFormat.TABLE else rows, format)
