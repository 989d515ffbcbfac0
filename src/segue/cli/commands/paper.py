"""`segue paper`: the experiment of the paper that the walking models come from."""

from typing import Annotated, Any, Literal

import typer

import segue
from segue.cli.options import TableFormatOption, with_options
from segue.cli.reading import read_options
from segue.cli.reports import PathsArgument, PlotOption, SplitSeedOption, print_tables

app = typer.Typer()


@app.command()
@with_options(read_options)
def paper(
    options: dict[str, Any],
    paths: PathsArgument,
    seed: SplitSeedOption = 0,
    smoothing: Annotated[
        Literal["normalised", "paper"],
        typer.Option(help="The paper's own formula gives probabilities that sum to over 1."),
    ] = "normalised",
    format: TableFormatOption = "table",
    plot: PlotOption = None,
) -> None:
    """Repeat the paper's experiment, on clean splits and in its own leaking order."""
    from segue.cli.output import print_rows
    from segue.evaluation import plots, tables

    if plot:
        plots.check_picture(plot)
    report = segue.paper_experiment(segue.read(paths, **options), seed, smoothing)
    if format == "table":
        print(f"Seed {seed}, {smoothing} smoothing, data {report['data_hash'][0]}.")
        print("Brackets hold 95% intervals.")
        print_tables(tables.paper_tables(report))
    else:
        print_rows(report, format)
    if plot:
        plots.plot_paper(report, plot)
