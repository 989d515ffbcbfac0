"""Pictures of graphs and of reports. They need the `plot` extra."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from segue.core.errors import InputError, MissingExtraError
from segue.core.files import replacing
from segue.corpus.corpus import Corpus
from segue.evaluation.paper import CLEAN, LEAKING
from segue.evaluation.structure import Ccdf, ccdf, node_weights
from segue.graph.similarity import similarity
from segue.models.walks.model import Hierarchical

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf")
COLOURS = ("#0072b2", "#d55e00", "#009e73")
LINES = ("-", "--", ":")
DECAYS = {"exp": "exp: e^-(gap-1)", "inverse": "inverse: 1/gap"}
ORDERS = {CLEAN: "Clean: split, then augment", LEAKING: "LEAKING: augment, then split"}


def plot_structure(corpus: Corpus, model: Hierarchical, folder: Path) -> list[Path]:
    """The paper's Figures 2 and 3: the weights of the track graph's nodes, and of its edges."""
    nodes, edges = folder / "node-weights.png", folder / "edge-weights.png"
    with _panels(nodes, 1, (6.4, 4.4)) as (_, (axes,)):
        entering, leaving = map(ccdf, node_weights(model.graph("track")))
        _draw_ccdfs(axes, {"in-weight": entering, "out-weight": leaving})
        axes.set(title="Weights of tracks", xlabel="Weight w", ylabel="Share of tracks with ≥ w")
    with _panels(edges, 1, (6.4, 4.4)) as (_, (axes,)):
        tracks = corpus.offsets, corpus.plays, len(corpus.listed)
        curves = {
            label: ccdf(similarity(*tracks, decay=decay, weights=corpus.weights).weights)
            for decay, label in DECAYS.items()
        }
        _draw_ccdfs(axes, curves)
        axes.set(
            title="Weights of edges between tracks, by decay",
            xlabel="Weight w",
            ylabel="Share of edges with ≥ w",
        )
    return [nodes, edges]


def plot_report(report: pl.DataFrame, path: Path | str | None = None) -> "Figure":
    """The main measures of a report from `evaluate`, with their 95% intervals."""
    varying = [name for name in ("seed", "k") if report[name].n_unique() > 1]
    parts = ["model", *(pl.format(f"{name} {{}}", name) for name in varying)]
    labels = report.select(pl.concat_str(parts, separator=", ", ignore_nulls=True)).to_series()
    k = "k" if "k" in varying else report["k"][0]
    titles = {
        "log_likelihood": "Log-likelihood per transition",
        "hit_rate": f"Hit rate at {k}",
        "mrr": f"MRR at {k}",
        "fresh_mrr": f"MRR at {k}, fresh targets",
        "r_precision": "R-precision of continuations",
    }
    titles = {name: title for name, title in titles.items() if report[name].is_finite().any()}
    places = np.arange(report.height)
    size = (1.5 + 2.7 * len(titles), 1.2 + 0.35 * report.height)
    with _panels(path, len(titles), size, sharey=True) as (figure, panels):
        for axes, (measure, title) in zip(panels, titles.items(), strict=True):
            value, low, high = _with_interval(report, measure)
            axes.hlines(places, low, high, color=COLOURS[0], alpha=0.5, linewidth=3)
            axes.plot(value, places, "o", color=COLOURS[0])
            axes.set_title(title, fontsize="medium")
            axes.locator_params(axis="x", nbins=5)
            if measure != "log_likelihood":
                axes.set_xlim(left=0)
        panels[0].set_yticks(places, labels.to_list(), parse_math=False)
        panels[0].set_ylim(report.height - 0.5, -0.5)
    return figure


def plot_paper(report: pl.DataFrame, path: Path | str | None = None) -> "Figure":
    """The paper's Figure 4, from `paper_experiment`: the clean order beside the leaking one."""
    with _panels(path, len(ORDERS), (9, 4.2), sharey=True) as (figure, panels):
        for axes, (order, title) in zip(panels, ORDERS.items(), strict=True):
            by_model = report.filter(order=order).partition_by("model")
            for rows, colour, line in zip(by_model, COLOURS, LINES, strict=True):
                splits = rows["split"].to_list()
                value, low, high = _with_interval(rows, "playlist_log_likelihood")
                axes.fill_between(splits, low, high, color=colour, alpha=0.15, linewidth=0)
                axes.plot(splits, value, line, marker="o", color=colour, label=rows["model"][0])
            axes.set(title=title, xlabel="Training/test split")
        panels[0].set_ylabel("Log-likelihood per test playlist")
        panels[0].legend(frameon=False)
    return figure


def check_picture(path: Path | None) -> None:
    """Raise now what drawing to `path` would raise after the long work."""
    if path and path.suffix[1:].lower() not in FORMATS:
        raise InputError(f"cannot draw {path}: its name must end in .{', .'.join(FORMATS)}")
    if find_spec("matplotlib") is None:
        raise MissingExtraError("Plotting", "plot")


@contextmanager
def _panels(
    target: Path | str | None, count: int, inches: tuple[float, float], sharey: bool = False
) -> Iterator[tuple["Figure", list["Axes"]]]:
    path = None if target is None else Path(target)
    check_picture(path)
    from matplotlib.figure import Figure

    figure = Figure(inches, layout="constrained")
    panels = list(figure.subplots(1, count, sharey=sharey, squeeze=False)[0])
    for axes in panels:
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    yield figure, panels
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            figure.savefig(file, format=path.suffix[1:].lower(), dpi=130)


def _draw_ccdfs(axes: "Axes", curves: Mapping[str, Ccdf]) -> None:
    for (label, curve), colour, line in zip(curves.items(), COLOURS, LINES, strict=False):
        marker = "o" if len(curve.values) < 10 else ""
        axes.step(*curve, line, where="pre", marker=marker, color=colour, label=label)
    if any(len(curve.values) for curve in curves.values()):
        axes.set(xscale="log", yscale="log")
    axes.legend(frameon=False)


def _with_interval(rows: pl.DataFrame, measure: str) -> list[Any]:
    """The values and their bounds. Nulls become NaN, which is not drawn."""
    return [
        rows[measure + end].replace([-np.inf, np.inf], None).to_numpy()
        for end in ("", "_low", "_high")
    ]
