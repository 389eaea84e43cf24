"""The last touch, finer than scents: pages trade places until their very nearest pages lie beside them."""

import numpy as np

from antmap.common.arrays import Floats, Ints
from antmap.common.kernel import inlined, kernel
from antmap.vectors.neighbours import averaging_graph

_MOST_ROUNDS = 100  # where the budget of visits would give a small pile thousands
_SLACK = 0.1  # the closeness of one neighbour three cells away


@inlined
def _closeness(starts: Ints, columns: Ints, cells: Ints, page: int, x: int, y: int, partner: int) -> float:
    total = 0.0
    for entry in range(starts[page], starts[page + 1]):
        other = columns[entry]
        if other not in (page, partner):
            total += 1 / (1 + (cells[other, 0] - x) ** 2 + (cells[other, 1] - y) ** 2)
    return total


@kernel("void(i4[::1], i4[::1], i8[::1], i8[:, ::1], i4[:, ::1], f4[:, ::1], f8)")
def _trade(starts: Ints, columns: Ints, regions: Ints, cells: Ints, grid: Ints, draws: Floats, slack: float) -> None:
    for page in range(len(cells)):
        friend = columns[starts[page] + int(draws[page, 0] * (starts[page + 1] - starts[page]))]
        x = cells[friend, 0] + int(draws[page, 1] * 3) - 1
        y = cells[friend, 1] + int(draws[page, 2] * 3) - 1
        partner = grid[x, y] if min(x, y) >= 0 else -1
        if partner < 0 or regions[partner] != regions[page]:
            continue
        home_x = cells[page, 0]
        home_y = cells[page, 1]
        gain = _closeness(starts, columns, cells, page, x, y, partner) - _closeness(
            starts, columns, cells, page, home_x, home_y, partner
        )
        gain += _closeness(starts, columns, cells, partner, home_x, home_y, page) - _closeness(
            starts, columns, cells, partner, x, y, page
        )
        if gain > -slack:
            cells[page, 0] = x
            cells[page, 1] = y
            cells[partner, 0] = home_x
            cells[partner, 1] = home_y
            grid[x, y] = page
            grid[home_x, home_y] = partner


def tidy(cells: Ints, neighbours: Ints, regions: Ints, random: np.random.Generator, visits: int) -> Ints:
    """The same cells, dealt anew. Pages trade only within their region, so every region keeps its shape."""
    graph = averaging_graph(neighbours)
    tidied = np.array(cells, np.int64, order="C")
    grid = np.full(cells.max(axis=0) + 2, -1, np.int32)
    grid[cells[:, 0], cells[:, 1]] = np.arange(len(cells))
    edges = graph.indptr.astype(np.int32), graph.indices.astype(np.int32)
    regions = regions.astype(np.int64)
    # Small losses are accepted at first, so that a page can get past the one in its way.
    for slack in np.linspace(_SLACK, 0, min(_MOST_ROUNDS, visits // len(cells))).tolist():
        _trade(*edges, regions, tidied, grid, random.random((len(cells), 3), np.float32), slack)
    return tidied
