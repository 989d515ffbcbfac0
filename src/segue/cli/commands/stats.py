"""`segue stats`"""

from pathlib import Path
from typing import Annotated, cast

import typer

from segue.cli.options import LibraryOption, TableFormat, TableFormatOption
from segue.cli.output import print_rows
from segue.core import progress

app = typer.Typer()


@app.command()
def stats(
    plot: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Draw how weight is spread over the graphs, as PNG files."
        ),
    ] = None,
    format: TableFormatOption = TableFormat.TABLE,
    library: LibraryOption = None,
) -> None:
    """Describe the corpus, its graphs, and how much of your music the playlists cover."""
    import polars as pl

    from segue.evaluation.structure import components
    from segue.library.library import Library
    from segue.library.stats import as_table, corpus_figures, graph_figures
    from segue.models.walks.model import Hierarchical

    store = Library(library)
    corpus = store.corpus()
    figures = corpus_figures(corpus)
    if plot or (corpus.play_counts > 0).sum() > 1:
        model = cast(Hierarchical, store.model(Hierarchical.name))
        figures |= graph_figures(components(model))
        if plot:
            from segue.evaluation.plots import plot_structure

            for path in plot_structure(corpus, model, plot):
                progress.note(f"Wrote {path}")
    print_rows(
        as_table(figures) if format is TableFormat.TABLE else pl.DataFrame([figures]), format
    )
