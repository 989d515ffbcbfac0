"""Alias tables (Walker, 1977): a weighted draw from a slice of a row in one memory access."""

from typing import NamedTuple

import numpy as np

from segue.core.arrays import Floats, Indices, Offsets, offsets_of
from segue.core.errors import InputError
from segue.core.jit import kernel
from segue.core.memory import show_bytes, usable_memory
from segue.core.threads import in_threads
from segue.graph.graph import Graph
from segue.graph.rows import BLOCK_WORK, row_ranges
from segue.models.walks.layers import Layer, edges_to_nodes

NODE, ALIAS, BAR = range(3)
CELL = 3
"""A cell is three numbers. It gives its `NODE` if a die is below its `BAR`, else its `ALIAS`."""
DIE = 1 << 31


class Table(NamedTuple):
    """A layer's edges as cells, by source and then by node. Each parent's slice is its own table.

    An extra last row holds every node, weighted by plays, for dead ends and first tracks.
    """

    cells: Indices
    bounds: Offsets
    """Where each row starts, or each slice of each row."""
    stride: int
    """Entries of `bounds` to a row: the number of parents, or 1 if slices must be searched for."""
    codes: Indices
    children: Offsets


def build_table(layer: Layer, last: bool) -> Table:
    size, nodes, parents = layer.graph.size, len(layer.values), len(layer.children) - 1
    ranges = row_ranges(layer.graph.offsets, BLOCK_WORK // 4)
    degrees = in_threads(lambda rows: _node_degrees(layer, *rows, last), ranges)
    offsets = offsets_of(np.concatenate([*degrees, [nodes]]))
    if (need := CELL * 4 * offsets[-1]) > usable_memory():
        raise InputError(
            f"so long a walk needs {show_bytes(need)} of tables for this model, more than the "
            "usable memory; walk fewer steps, or fit with a lower horizon"
        )
    stride = parents if size * parents <= offsets[-1] else 1
    bounds = np.full((size + 1) * stride + 1, offsets[-1])
    cells = np.empty(CELL * offsets[-1], np.int32)

    def fill(first: int, block: Graph) -> None:
        longest = np.diff(block.offsets).max()
        scratch = np.empty(longest), np.empty(longest, np.int32)
        base, own_bounds = offsets[first], bounds[first * stride :]
        _fill(block, layer.parents, layer.children, base, stride, own_bounds, cells, *scratch)

    in_threads(lambda rows: fill(rows[0], edges_to_nodes(layer, *rows, last)), ranges)
    fill(size, Graph(np.array([0, nodes]), np.arange(nodes, dtype=np.int32), layer.plays))
    return Table(cells, bounds, stride, layer.codes, layer.children)


def _node_degrees(layer: Layer, first: int, stop: int, last: bool) -> Offsets:
    offsets, targets, _ = layer.graph.block(first, stop)
    if not last:
        offsets = offsets_of(layer.home_offsets[targets + 1] - layer.home_offsets[targets])[offsets]
    return np.diff(offsets)


@kernel(allocates=False)
def _fill(
    block: Graph,
    parents: Indices,
    children: Offsets,
    base: int,
    stride: int,
    bounds: Offsets,
    cells: Indices,
    heights: Floats,
    waiting: Indices,
) -> None:
    offsets, nodes, weights = block
    for source in range(len(offsets) - 1):
        start, end, marked = offsets[source], offsets[source + 1], 0
        while start < end:
            parent = parents[nodes[start]]
            while marked <= min(parent, stride - 1):
                bounds[source * stride + marked] = base + start
                marked += 1
            count, total, limit = 0, 0.0, children[parent + 1]
            while start + count < end and nodes[start + count] < limit:
                total += weights[start + count]
                count += 1

            # Short columns wait at the front of `waiting`, tall ones at its back.
            short, tall, scale = 0, count, count / total
            for column in range(count):
                cell = CELL * (base + start + column)
                cells[cell + NODE] = cells[cell + ALIAS] = nodes[start + column]
                cells[cell + BAR] = 0
                heights[column] = weights[start + column] * scale
                waiting[short] = waiting[tall - 1] = column
                short += heights[column] < 1
                tall -= heights[column] >= 1
            while short > 0 and tall < count:
                taker, giver = waiting[short - 1], waiting[tall]
                cell = CELL * (base + start + taker)
                cells[cell + ALIAS] = nodes[start + giver]
                cells[cell + BAR] = int(heights[taker] * DIE)
                heights[giver] -= 1 - heights[taker]
                if heights[giver] < 1:
                    waiting[short - 1] = giver
                    tall += 1
                else:
                    short -= 1
            start += count
        for unmarked in range(marked, stride):
            bounds[source * stride + unmarked] = base + end
