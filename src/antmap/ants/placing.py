"""Putting pages down on the free cell nearest to where they belong."""

import math

import numpy as np

from antmap.common.arrays import Ints
from antmap.common.kernel import kernel


@kernel("b1(i8[:, ::1], i8[:, ::1], u1[:, ::1], i4[:, ::1], i8[:, ::1])")
def _search(goals: Ints, steps: Ints, is_taken: Ints, tried: Ints, cells: Ints) -> bool:
    """False if some page needs more steps."""
    for page in range(len(goals)):
        goal_x = goals[page, 0]
        goal_y = goals[page, 1]
        # Cells only fill up, so the next page with this goal goes on from where this one stops.
        while True:
            if tried[goal_y, goal_x] == len(steps):
                return False
            x = goal_x + steps[tried[goal_y, goal_x], 0]
            y = goal_y + steps[tried[goal_y, goal_x], 1]
            tried[goal_y, goal_x] += 1
            if 0 <= x < len(is_taken) and 0 <= y < len(is_taken) and not is_taken[y, x]:
                break
        is_taken[y, x] = 1
        cells[page, 0] = x
        cells[page, 1] = y
    return True


def put_down(goals: Ints, taken: Ints, side: int | None = None) -> Ints:
    """For each goal (x, y) in turn, the nearest cell that is not `taken`.

    Without a `side`, the grid grows to the right and downward as far as is needed.
    """
    pages = len(goals) + len(taken)
    # A quarter of a disc of this radius, which is the least that lies on the grid, holds every page.
    reach = 2 * math.isqrt(pages) + 2
    side = side or int(max(goals.max(initial=0), taken.max(initial=0))) + reach + 1
    cells = np.empty((len(goals), 2), np.int64)
    # To sort all steps takes seconds on a large map, and most pages need only the first.
    radius = 2 * math.isqrt(len(goals)) + 2
    while True:
        steps = np.mgrid[-radius : radius + 1, -radius : radius + 1].reshape(2, -1).T
        squares = (steps**2).sum(axis=1)
        steps = steps[np.argsort(squares, kind="stable")[: np.count_nonzero(squares <= radius**2)]]
        is_taken = np.zeros((side, side), np.uint8)
        is_taken[taken[:, 1], taken[:, 0]] = 1
        if _search(np.ascontiguousarray(goals, np.int64), steps, is_taken, np.zeros((side, side), np.int32), cells):
            return cells
        assert radius < 2 * side, "the grid is full"
        radius *= 2
