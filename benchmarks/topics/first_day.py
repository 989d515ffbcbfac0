"""The radio of a collection with few playlists or none, against the best shuffle by its tags."""

import multiprocessing
import os
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path

import polars as pl

import segue
from benchmarks.drawn_collection import Collection
from benchmarks.drawn_library import DrawnLibrary
from benchmarks.harness import Figure, corpus_path, real_corpus

SEEDS = range(1, 21)
"""The prior was fitted, and everything else chosen, on seeds 100 and up."""
PLAYLISTS = (0, 3, 12, 100, 1000)
HISTORY = 30
"""In playlists, which are heard one a day."""
ADDITIONS = ("a history", "related artists", "a stranger's corpus")


def run() -> Iterator[Figure]:
    corpus_path("yes_complete")
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        rows = [row for draw in pool.map(measure, SEEDS) for row in draw]
    table = pl.DataFrame(rows, ["step", "closeness", "variety"], orient="row")
    means = {step: rest for step, *rest in table.group_by("step").mean().rows()}
    closeness = {step: value for step, (value, _) in means.items()}

    def figure(step: str, at_least: float | None = None) -> Figure:
        ratios = table.filter(step=step)["closeness"]
        detail = (
            f"{means[step][1]:.1f} artists; draws from {ratios.min():.2f} to {ratios.max():.2f}"
        )
        return Figure(
            f"{step}, over the best shuffle", closeness[step], "x", at_least, detail=detail
        )

    steps = [f"{count} playlists" for count in PLAYLISTS]
    yield figure(steps[0], 1.25)
    yield from map(figure, ["no map", *steps[1:], *ADDITIONS, "real"])
    yield Figure("Artists in 20 picks, with no playlists", means[steps[0]][1], "", at_least=13)
    yield Figure("Share of the artists that the map knows", closeness["known"], "")
    related = closeness["related artists"] / closeness["real"]
    yield Figure("Related artists over real playlists", related, at_least=0.9)
    changes = [*pairwise(steps), *((steps[0], addition) for addition in ADDITIONS)]
    before, after = min(changes, key=lambda pair: closeness[pair[1]] / closeness[pair[0]])
    worst = closeness[after] / closeness[before]
    yield Figure("The worst step", worst, at_least=0.97, detail=f"from {before} to {after}")
    if path := os.environ.get("SEGUE_BENCH_PLOT"):
        plot(closeness, Path(path))


def measure(seed: int, source: str = "yes_complete") -> list[tuple[str, float, float | None]]:
    """Each addition is made to the bare collection, and then taken out again."""
    collection = Collection(real_corpus(source), seed)
    with tempfile.TemporaryDirectory() as folder:
        drawn = DrawnLibrary(collection, Path(folder))
        library = drawn.library
        known = library.advice().on_style_map / library.advice().artists
        found = {"no map": drawn.judge(segue.fit(library.corpus(), styles=False))}

        drawn.add("history", collection.history(HISTORY), listener="me")
        found["a history"] = drawn.judge(listener="me")
        path = drawn.add("related", collection.related(), related=True)
        found["related artists"] = drawn.judge()
        library.remove(str(path))
        library.import_(corpus_path("wfmu"))
        found["a stranger's corpus"] = drawn.judge()
        library.remove(str(corpus_path("wfmu")))
        for count in PLAYLISTS:
            drawn.add_playlists(count)
            found[f"{count} playlists"] = drawn.judge()
    found["real"] = collection.real, 0
    rows = [(step, close / collection.shuffle, variety) for step, (close, variety) in found.items()]
    return [*rows, ("known", known, None)]


def plot(closeness: dict[str, float], path: Path) -> None:
    from matplotlib.figure import Figure as Picture

    picture = Picture((6.4, 3.4), layout="constrained")
    axes = picture.subplots()
    axes.plot([closeness[f"{count} playlists"] for count in PLAYLISTS], "o-", label="Segue")
    axes.plot(closeness["related artists"], "s", label="With related artists")
    axes.plot(closeness["no map"], "v", label="Without the style map")
    axes.axhline(closeness["real"], color="gray", linestyle="--", label="Real playlists")
    axes.axhline(1, color="gray", linestyle=":", label="The best shuffle")
    axes.set_xticks(range(len(PLAYLISTS)), [f"{count:,}" for count in PLAYLISTS])
    axes.set(xlabel="Playlists of one's own", ylabel="Closeness over the best shuffle's")
    picture.legend(loc="outside right center", frameon=False)
    picture.savefig(path, dpi=110)
