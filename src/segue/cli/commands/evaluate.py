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
from segue.cli.reports import PathsArgument, PlotOption, print_tables
from segue.core.errors import InputError

app = typer.Typer()


SplitBy = Literal["playlist", "time", "global-time", "leave-last-out"]
Tuning = Literal["full", "continuation", "hiding", "none"]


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
            '"als factors=32". Repeat it for several. By default, all that are built in but gru.',
        ),
    ] = None,
    test: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Test on these playlists, and train on all of PATH."),
    ] = None,
    split: Annotated[
        SplitBy,
        typer.Option(
            help="Test on random playlists, on the latest playlists, on all plays from one "
            "moment on, or on the last play of each playlist."
        ),
    ] = "playlist",
    test_share: Annotated[float, typer.Option(help="The share of playlists to test on.")] = 0.1,
    cut: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="The moment of global-time, such as 2024-01-31."),
    ] = None,
    keep_duplicates: Annotated[
        bool, typer.Option("--keep-duplicates", help="Keep playlists that repeat another.")
    ] = False,
    catalog: Annotated[
        Literal["played", "all"], typer.Option(help="Rank the tracks that training plays, or all.")
    ] = "played",
    tuning: Annotated[
        Tuning,
        typer.Option(
            help="What rivals choose on validation playlists: all their settings for MRR, all "
            "for continuation, only whether to hide the last 20 tracks, or nothing."
        ),
    ] = "full",
    positions: Annotated[
        int, typer.Option(min=0, help="How many test positions to sample; 0 takes them all.")
    ] = 10_000,
    k: Annotated[
        list[int] | None,
        typer.Option(
            "-k",
            min=1,
            show_default="20",
            help="The length of the list for hit rate, MRR and NDCG. Repeatable.",
        ),
    ] = None,
    continued: Annotated[int, typer.Option(min=0, help="How many playlists to continue.")] = 500,
    generated: Annotated[int, typer.Option(min=0, help="How many playlists to generate.")] = 50,
    seeds: Annotated[
        list[int] | None,
        typer.Option(
            "--seed", min=0, show_default="0", help="Decides the split and the samples. Repeatable."
        ),
    ] = None,
    pooled: Annotated[
        bool,
        typer.Option("--pooled", help="In JSON or CSV, take all seeds together as the tables do."),
    ] = False,
    ranks: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Write each model's rank at each position."),
    ] = None,
    parts: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Write the split: each play, with its part."),
    ] = None,
    format: TableFormatOption = "table",
    plot: PlotOption = None,
) -> None:
    """Compare models and rivals on playlists that they have not seen."""
    from segue.cli.output import print_rows
    from segue.evaluation import plots, tables

    if plot:
        plots.check_picture(plot)
    for path in filter(None, (ranks, parts)):
        _check_destination(path)
    # A user's module:Class is looked for where the command runs, after the installed packages.
    if any(":" in model for model in models or ()):
        sys.path.append(str(Path.cwd()))
    experiment = segue.Experiment(
        segue.read(paths, **options),
        models,
        test=segue.read(test, **options) if test else None,
        split=split,
        test_share=test_share,
        cut=cut,
        keep_duplicates=keep_duplicates,
        catalog=catalog,
        seed=seeds or 0,
        k=k or 20,
        positions=positions or None,
        tuning=tuning,
        continued=continued,
        generated=generated,
    )
    if format == "table":
        print(tables.summary(experiment.pooled, experiment.protocol.seeds))
        print_tables(tables.comparison_tables(experiment.pooled))
    else:
        print_rows(experiment.pooled if pooled else experiment.report, format)
    if ranks:
        segue.write(experiment.ranks, ranks)
    if parts:
        segue.write(experiment.parts, parts)
    if plot:
        plots.plot_report(experiment.pooled, plot)


def _check_destination(path: Path) -> None:
    """Raise now what writing would raise after the long work."""
    if path.suffix.lower() != ".csv":
        raise InputError(f"cannot write {path}: its name must end in .csv")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
