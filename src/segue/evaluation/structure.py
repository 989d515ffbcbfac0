"""The shape of the similarity graphs: their components, and how weight is spread over them."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from segue.core.arrays import Array, Floats
from segue.graph.graph import Graph
from segue.models.walks.model import Hierarchical

POINTS = 400


class Ccdf(NamedTuple):
    """For rising `values`, the share of the sample that is at least as large."""

    values: Floats
    shares: Floats


def components(model: Hierarchical) -> pl.DataFrame:
    """For each layer, its size and the share of its nodes in the largest component."""
    graphs = {layer: model.graph(layer) for layer in model.layers}
    return pl.DataFrame(
        {
            "layer": layer,
            "nodes": graph.size,
            "edges": len(graph.targets),
            "largest_weak": _largest_share(graph, "weak"),
            "largest_strong": _largest_share(graph, "strong"),
        }
        for layer, graph in graphs.items()
    )


def node_weights(graph: Graph) -> tuple[Floats, Floats]:
    """The weight that enters each node, and the weight that leaves it."""
    matrix, ones = _matrix(graph), np.ones(graph.size, np.float32)
    return ones @ matrix, matrix @ ones


def ccdf(sample: Array) -> Ccdf:
    """At a few hundred positive values that are spread well along two logarithmic axes."""
    ordered = np.sort(sample)
    positive = ordered[np.searchsorted(ordered, ordered.dtype.type(0), "right") :]
    if not len(positive):
        return Ccdf(np.empty(0), np.empty(0))
    by_value = np.geomspace(positive[0], positive[-1], POINTS, dtype=ordered.dtype)
    by_share = positive[-np.geomspace(1, len(positive), POINTS).astype(np.int64)]
    places = np.searchsorted(positive, np.concatenate([by_value, by_share]))
    places = np.unique(places[places < len(positive)])
    return Ccdf(positive[places].astype(np.float64), (len(positive) - places) / len(ordered))


def _largest_share(graph: Graph, connection: str) -> float:
    _, labels = connected_components(_matrix(graph), connection=connection)
    return float(np.bincount(labels).max() / graph.size)


def _matrix(graph: Graph) -> sparse.csr_matrix:
    parts = graph.weights, graph.targets, graph.offsets
    return sparse.csr_matrix(parts, shape=(graph.size, graph.size))
