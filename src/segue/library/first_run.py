"""Compiles what a first playlist needs on two cores, where one by one would take twice as long."""

import numpy as np
import polars as pl

from segue.catalog.catalog import Catalog
from segue.core.jit import compile_apart, is_compiled
from segue.models.blend.rehearsal import KERNELS, compile_network, rehearse
from segue.radio.rotation import Rotation
from segue.radio.rules import Rules


def is_first_run() -> bool:
    return not is_compiled(KERNELS[0])


def compile_ahead() -> None:
    """Another process takes the largest kernels, and this one those that it would meet later."""
    if compile_apart(rehearse, KERNELS):
        names = {"track_id": ["1"], "artist": ["A"], "title": ["One"]}
        rotation = Rotation(Catalog(pl.DataFrame(names)), Rules())
        rotation.draw(np.zeros(1, np.int32), np.ones(1), 1.0, np.ones(1), 0.5)
        rotation.play(0)
        compile_network()
