"""`segue paper`: the experiment of the paper that the walking models come from."""

import typer

import segue
from segue.cli.options import TableFormat, TableFormatOption
from segue.cli.reading import (
    ColumnOption,
    DateFormatOption,
    EncodingOption,
    GapOption,
    TimezoneOption,
    read_options,
)
from segue.cli.reports import PathsArgument, PlotOption, SplitSeedOption, print_tables

app = typer.Typer()


@app.command()
def paper(
    paths: PathsArgument,
    seed: SplitSeedOption = 0,
    format: TableFormatOption = TableFormat.TABLE,
    plot: PlotOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
    timezone: TimezoneOption = None,
    date_format: DateFormatOption = None,
    gap_minutes: GapOption = 30,
) -> None:
    """Repeat the paper's experiment, on clean splits and in its own leaking order."""
    from segue.cli.output import print_rows
    from segue.evaluation import plots, tables

    if plot:
        plots.check_picture(plot)
    options = read_options(column, encoding, timezone, date_format, gap_minutes)
    report = segue.paper_experiment(segue.read(paths, **options), seed)
    if format is TableFormat.TABLE:
        print(f"Seed {seed}, data {report['data_hash'][0]}. Brackets hold 95% intervals.")
        print_tables(tables.paper_tables(report))
    else:
        print_rows(report, format)
    if plot:
        plots.plot_paper(report, plot)
