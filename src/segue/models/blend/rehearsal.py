"""Compiles the blend's largest kernels, which a fit would reach only after many others."""

import numpy as np

from segue.graph.graph import Graph
from segue.models.blend.evidence import LINKS, Evidence
from segue.models.blend.features import outline, survey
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


def rehearse() -> None:
    Scorer(blank_evidence()).outline(np.empty(0, np.uint32), np.empty(0, np.float32))
