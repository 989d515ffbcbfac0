"""Reads the map: `styles.toml`, and a table of artists for each family in `artists`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import polars as pl

from segue.catalog.identity import compact, words
from segue.catalog.values import key_of
from segue.core.arrays import Array, Indices

NEAREST = 0.6
"""The closeness of a style's first neighbour. Each later one has `FURTHER` times the last's."""
FURTHER = 0.85
FAMILY = 0.3
"""The closeness of a style to its family's own, which is what a coarse tag names."""
SECOND_HAND = 0.7
LONGEST_NAME = 4
"""In words."""


class StyleMap(NamedTuple):
    names: list[str]
    families: Indices
    """For each style, the one that has its family's name."""
    closeness: Array
    """Between each two styles, from 0 to 1."""
    spellings: dict[str, int]
    """Styles by the keys of their names and aliases."""
    artists: pl.DataFrame
    """`key`, `styles` (the most characteristic first) and `year`."""

    def styles_of(self, genres: pl.Series) -> Indices:
        """The style that each tag names, or else ends in, as "Finnish Tango" does; or else -1."""
        spelled = genres.to_frame("tag").select(words(pl.col("tag")).str.split(" ").alias("tag"))
        endings = spelled.select(
            compact(pl.col("tag").list.tail(n).list.join(" "))
            .replace_strict(self.spellings, default=None, return_dtype=pl.Int32)
            .alias(str(n))
            for n in (99, *range(LONGEST_NAME, 0, -1))
        )
        return endings.select(pl.coalesce(pl.all(), -1)).to_series().to_numpy().astype(np.int32)


_ARTISTS = {"key": pl.String(), "styles": pl.List(pl.Int64), "year": pl.Int32()}
NO_MAP = StyleMap([], np.empty(0, np.int32), np.empty((0, 0)), {}, pl.DataFrame(schema=_ARTISTS))


@cache
def style_map() -> StyleMap:
    folder = files(__package__)
    tables = tomllib.loads(folder.joinpath("styles.toml").read_text("utf-8"))
    styles = {name: style for table in tables.values() for name, style in table.items()}
    numbers = {name: number for number, name in enumerate(styles)}
    families = np.array([numbers[name] for name, table in tables.items() for _ in table], np.int32)

    spelled = [(a, numbers[n]) for n, style in styles.items() for a in style.get("aliases", ())]
    spellings = pl.DataFrame([*spelled, *numbers.items()], ["name", "style"], orient="row")
    keyed = spellings.select(compact(words(pl.col("name"))), "style").drop_nulls()

    rows = b"".join(sorted(table.read_bytes() for table in folder.joinpath("artists").iterdir()))
    columns = {"name": pl.String, "styles": pl.String, "year": pl.Int32}
    artists = pl.read_csv(rows, has_header=False, separator="\t", quote_char=None, schema=columns)
    artists = artists.select(
        key=key_of("artist", pl.col("name")),
        styles=pl.col("styles").str.split("; ").list.eval(pl.element().replace_strict(numbers)),
        year="year",
    ).unique("key", keep="first", maintain_order=True)

    near = [[numbers[name] for name in style["near"]] for style in styles.values()]
    return StyleMap(list(styles), families, _closeness(near, families), dict(keyed.rows()), artists)


def _closeness(near: list[list[int]], families: Indices) -> Array:
    """Neighbours, both ways, and then the neighbours of those."""
    direct = np.zeros((len(near), len(near)), np.float32)
    for style, others in enumerate(near):
        direct[style, others] = NEAREST * FURTHER ** np.arange(len(others))
    # A coarse tag is near all its family alike, and no bridge between two of them.
    coarse = np.unique(families)
    direct = np.maximum(direct, direct.T)
    bridges = direct.copy()
    bridges[:, coarse] = 0
    closeness = np.maximum(
        direct, SECOND_HAND * np.array([(b[:, None] * direct).max(0) for b in bridges])
    )
    kin = np.where(families[:, None] == families, FAMILY / 3, 0)
    kin[np.arange(len(near)), families] = kin[families, np.arange(len(near))] = FAMILY
    return np.asarray(np.maximum(np.maximum(closeness, kin), np.eye(len(near))), np.float32)
