"""`segue paper`: the experiment of the paper that the walking models come from."""

from typing import Any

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
    format: TableFormatOption = "table",
    plot: PlotOption = None,
) -> None:
    """Repeat the paper's experiment, on clean splits and in its own leaking order."""
    from segue.cli.output import print_rows
    from segue.evaluation import plots, tables

    if plot:
        plots.check_picture(plot)
    report = segue.paper_experiment(segue.read(paths, **options), seed)
    if format == "table":
        print(f"Seed {seed}, data {report['data_hash'][0]}. Brackets hold 95% intervals.")
        print_tables(tables.paper_tables(report))
    else:
        print_rows(report, format)
    if plot:
        plots.plot_paper(report, plot)
