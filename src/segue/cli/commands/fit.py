"""`segue fit`"""

import time
from pathlib import Path
from typing import Annotated, Any

import typer

import segue
from segue.cli.options import LibraryOption, ModelOption
from segue.core import progress
from segue.core.errors import InputError
from segue.models.registry import DEFAULT_MODEL

app = typer.Typer()

PAPER, SCALE = "The paper's models", "Large corpora"


def _option(name: str, metavar: str, panel: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, rich_help_panel=panel, help=help)


@app.command()
def fit(
    model: ModelOption = DEFAULT_MODEL,
    layers: Annotated[
        str | None,
        _option("--layers", "A,B", PAPER, "Attributes, coarse to fine. By default genre,artist."),
    ] = None,
    decay: Annotated[
        str | None, _option("--decay", "NAME", PAPER, "exp (the default) or inverse.")
    ] = None,
    horizon: Annotated[
        str | None, _option("--horizon", "N", PAPER, "The widest gap that counts: 20, or none.")
    ] = None,
    smoothing: Annotated[
        str | None, _option("--smoothing", "NAME", PAPER, "normalised (the default) or paper.")
    ] = None,
    memory: Annotated[
        str | None,
        _option("--memory", "SIZE", SCALE, "Build on disk, within a budget such as 8GB."),
    ] = None,
    cluster: Annotated[
        str | None,
        _option("--cluster", "ADDRESS", SCALE, "Count on this Dask scheduler's workers."),
    ] = None,
    plays: Annotated[
        Path | None,
        _option("--plays", "DIR", SCALE, "Fit Parquet files of plays in place of the library."),
    ] = None,
    output: Annotated[
        Path | None, _option("--output", "DIR", SCALE, "Where the model of --plays goes.")
    ] = None,
    library: LibraryOption = None,
) -> None:
    """Fit a model and store it. Other commands do so themselves when it is missing or stale."""
    given = {"decay": decay, "smoothing": smoothing, "memory": memory, "cluster": cluster}
    settings: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if layers is not None:
        settings["layers"] = [name.strip() for name in layers.split(",") if name.strip()]
    if horizon is not None:
        settings["horizon"] = _parse_horizon(horizon)

    start = time.perf_counter()
    if plays and output:
        segue.fit_in_parts(plays, model, output, **settings)
        fitted = segue.load(output)
    elif plays or output:
        raise InputError("--plays and --output go together")
    else:
        fitted = segue.Library(library).fit(model, **settings)
    seconds = time.perf_counter() - start
    progress.note(f"Fitted {model} on {len(fitted.catalog):,} tracks in {seconds:.1f} s.")


def _parse_horizon(text: str) -> int | None:
    try:
        return None if text.lower() == "none" else int(text)
    except ValueError:
        raise InputError(f"--horizon must be a whole number or none, not {text!r}") from None
