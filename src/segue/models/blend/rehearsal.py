"""Compiles the blend's largest kernels, which a fit would reach only after many others."""

from collections.abc import Iterator

import numpy as np

from segue.core.jit import specialised
from segue.graph.graph import Graph
from segue.models.blend.evidence import LINKS, Evidence
from segue.models.blend.features import outline, survey
from segue.models.blend.network import Network, forward
from segue.models.blend.scorer import Scorer

KERNELS = (survey, outline)


def blank_evidence() -> Evidence:
    """Of no track, but with the types of any other, which are all that compiling looks at."""
    graph, shares = Graph.blank(0, 0), np.empty(0, np.float32)
    vectors = np.empty((0, 0), np.int8)
    return Evidence(
        offsets=graph.offsets,
        plays=graph.targets,
        weights=shares,
        sizes=graph.offsets,
        codes=np.empty((0, 0), np.uint32),
        facts=np.empty((0, 0), np.float32),
        links=(graph,) * len(LINKS),
        indexes=(graph, graph),
        places=shares,
        members=graph,
        vectors=vectors,
        hits=np.empty(0, np.uint32),
        hit_shares=shares,
        hit_vectors=vectors,
    )


def rehearse() -> Iterator[None]:
    """Yields after each of the `KERNELS`."""
    scorer = Scorer(blank_evidence())
    yield
    scorer.outline(np.empty(0, np.uint32), np.empty(0, np.float32))
    yield


def compile_network() -> None:
    row, rows = np.empty(0, np.float32), np.empty((0, 0), np.float32)
    specialised(forward, Network(rows, rows, row, rows, row, row), rows, row, rows, row)
