"""The tuned colony: the paper's picking up and dropping, with a sight that shrinks as the heaps form."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from antmap.ants.field import ScentField
from antmap.common.arrays import Floats, Ints
from antmap.common.kernel import inlined, kernel

CELLS_PER_PAGE = 3  # room for a sea between the heaps, on a grid that is still quick to search
_EMPTY = -1
_LOOKS = 4  # two where similar pages lie, and two around the page's own cell
_DRAWS = 1 + 2 + 2 * _LOOKS + 1  # to pick up, for the speed, for each look's offset, and for two neighbours
_PICK_UP_CONSTANT = 1.0  # k1 of equation 8


@dataclass(frozen=True)
class Schedule:
    """How a colony's sight and taste change from its first epoch to its last."""

    epochs: int
    first_sight: float  # the radius, as a share of the grid's side; it falls to one cell
    first_alpha: float
    last_alpha: float


# Wide, lenient ants gather the heaps; near, choosy ones then order them.
SORTING = Schedule(epochs=30, first_sight=1 / 4, first_alpha=0.8, last_alpha=0.3)


def grid_side(pages: int) -> int:
    return math.ceil(math.sqrt(CELLS_PER_PAGE * pages))


@inlined
def _density(probes: Floats, page: int, sums: Floats, cell: int) -> np.float32:
    total = np.float32(0)
    for axis in range(probes.shape[1]):
        total += probes[page, axis] * sums[cell, axis]
    return total


@inlined
def _step(start: int, speed: int, draw: float, side: int) -> int:
    return min(max(start + int(draw * (2 * speed + 1)) - speed, 0), side - 1)


@kernel("void(f4[:, ::1], f4[:, ::1], i4[:, ::1], i8[::1], i8[::1], i8[::1], i8, i8, i8[::1], f4[:, ::1])")
def _visit_pages(
    probes: Floats,
    sums: Floats,
    neighbours: Ints,
    cells: Ints,
    occupants: Ints,
    grounds: Ints,
    side: int,
    top_speed: int,
    order: Ints,
    draws: Floats,
) -> None:
    for turn, page in enumerate(order):
        home = cells[page]
        density = _density(probes, page, sums, home)
        # Density is clamped for equation 8 only. Clamped below, all bad cells would look alike.
        if draws[turn, 0] > (_PICK_UP_CONSTANT / (_PICK_UP_CONSTANT + max(float(density), 0.0))) ** 2:
            continue
        speed = 1 + int(draws[turn, 1] * top_speed)
        best_cell = home
        best_gain = np.float32(0)
        for look in range(_LOOKS):
            around = home
            if look < 2:  # the ant's memory: where a similar page lies now
                around = cells[neighbours[page, int(draws[turn, 2 + look] * neighbours.shape[1])]]
            row = _step(around // side, speed, draws[turn, 4 + 2 * look], side)
            cell = row * side + _step(around % side, speed, draws[turn, 5 + 2 * look], side)
            if grounds[cell] != grounds[home]:
                continue
            gain = _density(probes, page, sums, cell) - density
            other = occupants[cell]
            if gain > 0 and other != _EMPTY:
                gain += _density(probes, other, sums, home) - _density(probes, other, sums, cell)
            if gain > best_gain:
                best_cell = cell
                best_gain = gain
        other = occupants[best_cell]
        if other != _EMPTY:
            cells[other] = home
        occupants[home] = other
        occupants[best_cell] = page
        cells[page] = best_cell


def run_colony(
    scents: Floats,
    neighbours: Ints,
    random: np.random.Generator,
    schedule: Schedule = SORTING,
    start: Ints | None = None,
    regions: Ints | None = None,
    watch: Callable[[Ints], None] | None = None,
) -> Ints:
    """Sort pages on a square grid, and return the (x, y) of each. No two pages share a cell.

    `scents` are unit vectors. The pages lie at random, or at `start`. With `regions`, each stays on the cells where
    the pages of its region start. `watch` sees them before each epoch.
    """
    pages = len(scents)
    side = grid_side(pages) if start is None else int(start.max()) + 1
    cells = random.choice(side * side, pages, replace=False) if start is None else start @ np.array([1, side])
    occupants = np.full(side * side, _EMPTY, np.int64)
    occupants[cells] = np.arange(pages)
    grounds = np.full(side * side, _EMPTY, np.int64)
    if regions is not None:
        grounds[cells] = regions
    field = ScentField(scents, side)
    radii = np.geomspace(max(side * schedule.first_sight, 1), 1, schedule.epochs).round().astype(int).tolist()
    alphas = np.linspace(schedule.first_alpha, schedule.last_alpha, schedule.epochs).tolist()

    def positions() -> Ints:
        return np.column_stack([cells % side, cells // side])

    for radius, alpha in zip(radii, alphas, strict=True):
        if watch:
            watch(positions())
        field.spread(cells, radius)
        order = random.permutation(pages)
        draws = random.random((pages, _DRAWS), np.float32)
        probes = field.probes(radius, alpha)
        _visit_pages(probes, field.sums, neighbours, cells, occupants, grounds, side, 2 * radius + 1, order, draws)
    return positions()
