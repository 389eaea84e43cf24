"""The Lumer-Faieta walk, as the paper's sections 4.3 and 4.4 give it."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from antmap.ants.placing import put_down
from antmap.common.arrays import Floats, Ints
from antmap.common.kernel import inlined, kernel
from antmap.common.settings import PaperSettings

NOTHING = -1
# An ant is a row of these. It remembers in a ring, so DROPS also says where the next memory goes.
X, Y, SPEED, LOAD, GOAL_X, GOAL_Y, IDLE, DROPS = range(8)
MOVE_TRIES = 16  # an ant that others hem in stays where it is
_CHAPTERS = 60  # frames of the animation, and steps of the progress bar


class Walk(NamedTuple):
    """The whole state of a walk."""

    pages_at: Ints  # (side, side), by y and x: a page, or NOTHING
    has_ant: Ints  # (side, side)
    ants: Ints  # (ants, 8)
    memories: Ints  # (ants, m, 3): a page that the ant dropped, and the x and y where it did


@inlined
def pick_up_probability(density: float, k1: float) -> float:
    """Equation 8."""
    return (k1 / (k1 + density)) ** 2


@inlined
def drop_probability(density: float, k2: float) -> float:
    """Equation 9."""
    return 2 * density if density < k2 else 1.0


@inlined
def speed_alpha(alpha: float, speed: int, max_speed: int) -> float:
    """The denominator in equation 10. At speed 1 it is the alpha of equation 7."""
    return alpha * (1 + (speed - 1) / max_speed)


@inlined
def _on_grid(place: int, side: int, wraps: bool) -> int:
    return place if 0 <= place < side else place % side if wraps else NOTHING


@inlined
def local_density(
    distances: Floats, pages_at: Ints, page: int, x: int, y: int, window: int, alpha: float, wraps: bool
) -> float:
    """Equation 7: how like the pages in the window around a site a page is, itself left out."""
    total = 0.0
    for down in range(window):
        row = _on_grid(y + down - window // 2, len(pages_at), wraps)
        for right in range(window if row != NOTHING else 0):
            column = _on_grid(x + right - window // 2, len(pages_at), wraps)
            other = pages_at[row, column] if column != NOTHING else NOTHING
            if other not in (NOTHING, page):
                total += 1 - float(distances[page, other]) / alpha
    return max(total / window**2, 0.0)


@inlined
def _toward(start: int, goal: int, speed: int, side: int, wraps: bool) -> int:
    gap = (goal - start + side // 2) % side - side // 2 if wraps else goal - start
    return _on_grid(start + min(max(gap, -speed), speed), side, wraps)


@kernel(
    "void(f4[:, ::1], i4[:, ::1], u1[:, ::1], i8[:, ::1], i8[:, :, ::1], npy_rng, i8, f8, f8, f8, i8, i8, i8, b1)",
    exact=True,
)
def _walk(
    distances: Floats,
    pages_at: Ints,
    has_ant: Ints,
    ants: Ints,
    memories: Ints,
    random: np.random.Generator,
    times: int,
    alpha: float,
    k1: float,
    k2: float,
    window: int,
    max_speed: int,
    patience: int,
    wraps: bool,
) -> None:
    side = len(pages_at)
    remembered = memories.shape[1]
    for _ in range(times):
        for ant in range(len(ants)):
            x = ants[ant, X]
            y = ants[ant, Y]
            speed = ants[ant, SPEED]
            load = ants[ant, LOAD]
            lying = pages_at[y, x]
            ants[ant, IDLE] += 1
            if (load == NOTHING) == (lying != NOTHING):  # an unladen ant on a page, or a laden one on an empty site
                page = max(load, lying)
                density = local_density(
                    distances, pages_at, page, x, y, window, speed_alpha(alpha, speed, max_speed), wraps
                )
                draw = random.random()
                if load != NOTHING:
                    if draw <= drop_probability(density, k2):
                        pages_at[y, x] = page
                        ants[ant, LOAD] = NOTHING
                        ants[ant, GOAL_X] = NOTHING
                        ants[ant, IDLE] = 0
                        if remembered:
                            slot = ants[ant, DROPS] % remembered
                            memories[ant, slot, 0] = page
                            memories[ant, slot, 1] = x
                            memories[ant, slot, 2] = y
                        ants[ant, DROPS] += 1
                # The behavioural switch: an ant that has long done nothing takes a page however well it lies.
                elif draw <= pick_up_probability(density, k1) or ants[ant, IDLE] > patience:
                    pages_at[y, x] = NOTHING
                    ants[ant, LOAD] = page
                    ants[ant, IDLE] = 0
                    least = np.inf
                    for slot in range(min(ants[ant, DROPS], remembered)):
                        if distances[page, memories[ant, slot, 0]] < least:
                            least = distances[page, memories[ant, slot, 0]]
                            ants[ant, GOAL_X] = memories[ant, slot, 1]
                            ants[ant, GOAL_Y] = memories[ant, slot, 2]

            if ants[ant, GOAL_X] == x and ants[ant, GOAL_Y] == y:
                ants[ant, GOAL_X] = NOTHING
            for attempt in range(MOVE_TRIES):
                if attempt == 0 and ants[ant, GOAL_X] != NOTHING:
                    new_x = _toward(x, ants[ant, GOAL_X], speed, side, wraps)
                    new_y = _toward(y, ants[ant, GOAL_Y], speed, side, wraps)
                else:
                    new_x = _on_grid(x + int(random.random() * (2 * speed + 1)) - speed, side, wraps)
                    new_y = _on_grid(y + int(random.random() * (2 * speed + 1)) - speed, side, wraps)
                if new_x != NOTHING and new_y != NOTHING and not has_ant[new_y, new_x]:
                    has_ant[y, x] = 0
                    has_ant[new_y, new_x] = 1
                    ants[ant, X] = new_x
                    ants[ant, Y] = new_y
                    break


def start_walk(pages: int, settings: PaperSettings, random: np.random.Generator) -> Walk:
    """Pages and ants on sites of their own, at random."""
    side = max(math.ceil(math.sqrt(settings.cells_per_page * pages)), math.isqrt(settings.ants) + 1, settings.window)
    pages_at = np.full(side * side, NOTHING, np.int32)
    has_ant = np.zeros(side * side, np.uint8)
    pages_at[random.choice(side * side, pages, replace=False)] = np.arange(pages)
    sites = random.choice(side * side, settings.ants, replace=False)
    has_ant[sites] = 1
    ants = np.zeros((settings.ants, 8), np.int64)
    ants[:, Y], ants[:, X] = np.divmod(sites, side)
    # Speeds are dealt in turn, fastest first. Drawn at random, a small colony could lack some altogether.
    ants[:, SPEED] = settings.max_speed - np.arange(settings.ants) % settings.max_speed if settings.speeds else 1
    ants[:, [LOAD, GOAL_X]] = NOTHING
    memories = np.zeros((settings.ants, settings.memory_size * settings.memory, 3), np.int64)
    return Walk(pages_at.reshape(side, side), has_ant.reshape(side, side), ants, memories)


def absolute_alpha(distances: Floats, settings: PaperSettings) -> float:
    """The paper's alpha is a distance. The setting is a multiple of the mean, so that it suits any vectors."""
    mean = float(distances.sum(dtype=np.float64)) / max(distances.size - len(distances), 1)
    return settings.alpha * (mean or 1.0)


def advance(
    walk: Walk, distances: Floats, alpha: float, settings: PaperSettings, random: np.random.Generator, times: int
) -> None:
    """The main loop: every ant acts and moves, `times` times."""
    patience = settings.switch_after if settings.switches else np.iinfo(np.int64).max
    rules = settings.k1, settings.k2, settings.window, settings.max_speed, patience, settings.edges == "wrap"
    _walk(distances, walk.pages_at, walk.has_ant, walk.ants, walk.memories, random, times, alpha, *rules)


def page_cells(walk: Walk) -> Ints:
    """The (x, y) of each page. One that is being carried is put down on the nearest free cell."""
    rows, columns = np.nonzero(walk.pages_at != NOTHING)
    laden = walk.ants[walk.ants[:, LOAD] != NOTHING]
    # By (y, x), so that of cells equally near the first in reading order is taken.
    lying = np.column_stack([rows, columns])
    places = np.vstack([lying, put_down(laden[:, [Y, X]], lying, len(walk.pages_at))])
    cells: Ints = places[np.argsort(np.concatenate([walk.pages_at[rows, columns], laden[:, LOAD]])), ::-1].copy()
    return cells


def run_walk(
    distances: Floats,
    settings: PaperSettings,
    random: np.random.Generator,
    watch: Callable[[Walk, int, int], None] | None = None,
) -> Ints:
    """Sort pages by their distances, and return the (x, y) of each. `watch` sees the walk, the time and its end."""
    walk = start_walk(len(distances), settings, random)
    alpha = absolute_alpha(distances, settings)
    end = math.ceil(settings.steps * len(distances) / settings.ants)
    # Most changes come early, so the walk is watched more often then.
    stops = np.unique((np.linspace(0, 1, _CHAPTERS + 1) ** 3 * end).round().astype(int)).tolist()
    for now, then in pairwise(stops):
        if watch:
            watch(walk, now, end)
        advance(walk, distances, alpha, settings, random, then - now)
    return page_cells(walk)
