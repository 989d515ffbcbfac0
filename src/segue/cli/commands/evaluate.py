"""`segue evaluate`: compare models on playlists that they have not seen."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import segue
from segue.cli.options import (
    TableFormatOption,
    with_options,
)
from segue.cli.reading import read_options
from segue.cli.reports import PathsArgument, PlotOption, SplitSeedOption, print_tables

app = typer.Typer()


SplitBy = Literal["playlist", "time"]


Tuning = Literal["full", "hiding", "none"]


@app.command()
@with_options(read_options)
def evaluate(
    options: dict[str, Any],
    paths: PathsArgument,
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            metavar="NAME",
            help="A model, a rival, or your own module:Class, with any settings: "
            '"als factors=32". Repeat it for several. By default, all that are built in.',
        ),
    ] = None,
    test: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Test on these playlists, and train on all of PATH."),
    ] = None,
    split: Annotated[
        SplitBy, typer.Option(help="Test on random playlists, or on the latest.")
    ] = "playlist",
    test_share: Annotated[float, typer.Option(help="The share of playlists to test on.")] = 0.1,
    tuning: Annotated[
        Tuning,
        typer.Option(
            help="What rivals choose on validation playlists: all their settings, only whether "
            "to hide the last 20 tracks, or nothing."
        ),
    ] = "full",
    positions: Annotated[
        int, typer.Option(min=0, help="How many test positions to sample; 0 takes them all.")
    ] = 10_000,
    k: Annotated[
        int, typer.Option("-k", min=1, help="The length of the list for hit rate, MRR and NDCG.")
    ] = 20,
    continued: Annotated[int, typer.Option(min=0, help="How many playlists to continue.")] = 500,
    generated: Annotated[int, typer.Option(min=0, help="How many playlists to generate.")] = 50,
    seed: SplitSeedOption = 0,
    format: TableFormatOption = "table",
    plot: PlotOption = None,
) -> None:
    """Compare models and rivals on playlists that they have not seen."""
    from segue.cli.output import print_rows
    from segue.evaluation import plots, tables

    if plot:
        plots.check_picture(plot)
    # A user's module:Class is looked for where the command runs, after the installed packages.
    if any(":" in model for model in models or ()):
        sys.path.append(str(Path.cwd()))
    report = segue.evaluate(
        segue.read(paths, **options),
        models,
        test=segue.read(test, **options) if test else None,
        split=split,
        test_share=test_share,
        seed=seed,
        k=k,
        positions=positions or None,
        tuning=tuning,
        continued=continued,
        generated=generated,
    )
    if format == "table":
        print(tables.summary(report))
        print_tables(tables.comparison_tables(report))
    else:
        print_rows(report, format)
    if plot:
        plots.plot_report(report, plot)
