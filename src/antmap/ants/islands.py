"""The land, shared out among the topics: one island each, with exactly a cell for each of its pages.

Territories are the cells of a power diagram, which are convex. A smooth warp then bends their straight borders.
"""

import heapq
import math
from dataclasses import dataclass

import numpy as np

from antmap.ants.geography import ASPECT, divide, faithfulness, pair_ranks, place_topics
from antmap.common.arrays import Floats, Ints, members, row_blocks
from antmap.common.kernel import kernel
from antmap.vectors.neighbours import nearest_among

_STRAIT = 3.0  # cells from a page to the nearest of another topic, so that its five nearest are of its own
_WIDEST_SEA = 0.035  # of the land's side, which the most unlike neighbours have between them on top of that
_ROOMY_TOPICS = 20  # between more, the seas shrink as the islands do
_ROUNDNESS = 5  # the power of the land's outline: 2 is an ellipse, and more is nearer to a rectangle
_SURVEY_POINTS = 2500  # on which areas are measured
_POINTS_A_TOPIC = 25
_SURVEY_STEPS = 40
_ARRANGEMENTS = 8  # that are tried on the land, for a few dozen topics at most
_STARTS_AN_ARRANGEMENT = 6  # discs are quicker to pack than land is to survey
_FEW_TOPICS = 60
_PAGES_AN_ARRANGEMENT = 34  # a page of search results must not wait for all of them
_WEIGHT_STEP = 0.3  # for each unit of area that a territory lacks; more would overshoot
_GROWTH = 1.02  # of the grid's side, each time that some island lacks room
_SPARE = 1.1  # times the cells that an island needs; without a choice it would be ragged
_WARP = 0.022  # of the land's side; more would fold it
_CELLS_AT_ONCE = 20_000  # their tables stay in the cache
_CORNER = 0.2  # the share of an island's radius over which its corners are rounded


@dataclass(frozen=True)
class Island:
    cells: Ints  # (its pages, 2)
    places: Floats  # the same cells in warped coordinates, in which a straight cut looks natural


@dataclass(frozen=True)
class _Territory:
    """The cells of one topic's part of the land that are far enough from the other parts."""

    cells: Ints
    places: Floats
    to_shores: Floats  # (cells, its nearest borders): how far each is from where the sea should begin

    def island(self, size: int) -> Island:
        """Its deepest cells that hang together. They may be fewer than `size`."""
        softness = _CORNER * math.sqrt(size / math.pi)
        shallowness = np.logaddexp.reduce(-self.to_shores / softness, axis=1).astype(np.float64)
        cells = np.ascontiguousarray(self.cells - self.cells.min(axis=0) + 1)
        grid = np.full(cells.max(axis=0) + 2, -1)
        grid[cells[:, 0], cells[:, 1]] = np.arange(len(cells))
        chosen = _flood(grid, cells, shallowness, size)
        return Island(self.cells[chosen], self.places[chosen])


@kernel("i8[::1](i8[:, ::1], i8[:, ::1], f8[::1], i8)", exact=True)
def _flood(grid: Ints, cells: Ints, shallowness: Floats, size: int) -> Ints:
    """From the deepest cell on, always to the deepest that borders on those taken. `grid` is used up."""
    first = int(shallowness.argmin())
    grid[cells[first, 0], cells[first, 1]] = -1
    coast = [(shallowness[first], first)]
    taken = np.empty(size, np.int64)
    count = 0
    while len(coast) > 0 and count < size:
        _, cell = heapq.heappop(coast)
        taken[count] = cell
        count += 1
        for right, down in (0, 1), (1, 0), (0, -1), (-1, 0):
            x, y = cells[cell, 0] + right, cells[cell, 1] + down
            if grid[x, y] >= 0:
                heapq.heappush(coast, (shallowness[grid[x, y]], grid[x, y]))
                grid[x, y] = -1
    return taken[:count].copy()


def _inland(points: Floats) -> Floats:
    """How far each point is from the outline of a land of area 1, or a little more; below 0 outside it."""
    reach = np.sqrt([ASPECT, 1 / ASPECT]) / 2 * 1.04
    depths: Floats = (1 - (np.abs(points / reach) ** _ROUNDNESS).sum(axis=1) ** (1 / _ROUNDNESS)) * reach.mean()
    return depths


def _warped(points: Floats) -> Floats:
    x, y = points.T
    right = np.sin(9 * y + 1) + 0.6 * np.sin(17 * y + 11 * x) + 0.25 * np.sin(43 * y - 13 * x)
    down = np.sin(8 * x + 4) + 0.6 * np.sin(19 * x - 9 * y + 2) + 0.25 * np.sin(41 * x + 15 * y)
    warped: Floats = points + _WARP * np.column_stack([right, down])
    return warped


def _grid(side: float) -> tuple[Ints, Floats]:
    """The cells of a grid on which the land has about `side` squared cells, and where each lies on the land."""
    width, height = (np.sqrt([ASPECT, 1 / ASPECT]) * side * 1.14).astype(int) + 2
    cells = np.indices((width, height)).reshape(2, -1).T
    return cells, _warped((cells - np.array([width - 1, height - 1]) / 2) / side)


def _nearest(points: Floats, centres: Floats, weights: Floats, count: int) -> tuple[Ints, Floats]:
    """For each point, the territories with the least power, and half of that power negated, up to a constant."""
    lifted = np.column_stack([centres, (weights - np.square(centres).sum(axis=1)) / 2 + 1]).astype(np.float32)
    return nearest_among(np.column_stack([points, np.ones(len(points))]).astype(np.float32), lifted, count)


@kernel("void(f8[::1], f8[::1], f8[::1], f8[:, ::1], f8[::1])", exact=True)
def _balance(xs: Floats, ys: Floats, shares: Floats, centres: Floats, weights: Floats) -> None:
    """Raise the weights of territories that have too few of the points, and move each centre towards its own."""
    powers = np.empty(len(xs))
    owners = np.empty(len(xs), np.int64)
    for step in range(_SURVEY_STEPS):
        for topic in range(len(shares)):
            x, y, weight = centres[topic, 0], centres[topic, 1], weights[topic]
            for point in range(len(xs)):
                power = (xs[point] - x) * (xs[point] - x) + (ys[point] - y) * (ys[point] - y) - weight
                is_nearer = topic == 0 or power < powers[point]
                owners[point] = topic if is_nearer else owners[point]
                powers[point] = power if is_nearer else powers[point]
        sums = np.zeros((len(shares), 3))  # of x, of y, and of the points
        for point, owner in enumerate(owners):
            sums[owner, 0] += xs[point]
            sums[owner, 1] += ys[point]
            sums[owner, 2] += 1
        for topic in range(len(shares)):
            size = sums[topic, 2]
            weights[topic] += _WEIGHT_STEP * (shares[topic] - size / len(xs))
            if size and step < 0.7 * _SURVEY_STEPS:  # the last steps only make the areas right
                for axis in range(2):
                    centres[topic, axis] += 0.5 * (sums[topic, axis] / size - centres[topic, axis])


def _survey(points: Floats, centres: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Centres and weights that give each territory its share of the land's `points`, and a compact shape."""
    if len(shares) > _FEW_TOPICS:  # so many discs are left overlapping, and some would get no land
        parts = members(divide(points, centres, np.maximum(shares * (len(points) - len(shares)), 1).astype(int)))
        centres = np.array([points[part].mean(axis=0) for part in parts])
    centres = centres.copy()
    weights = shares / np.pi
    _balance(points[:, 0].copy(), points[:, 1].copy(), shares, centres, weights)
    return centres, weights


def _shores(points: Floats, side: float, centres: Floats, weights: Floats, seas: Floats) -> tuple[Ints, Floats]:
    """Each point's territory, or their number where it is too near a border; and its `to_shores`."""
    near, powers = _nearest(points, centres, weights, 4)
    owners = near[:, :1]
    x, y = centres.T
    apart = np.hypot(x[near[:, 1:]] - x[owners], y[near[:, 1:]] - y[owners])
    to_borders = (powers[:, :1] - powers[:, 1:]) / np.maximum(apart, 1e-9) * side
    to_outline = _inland(points) * side + _STRAIT / 2
    has_room = (to_borders >= _STRAIT / 2).all(axis=1)
    to_shores = np.column_stack([to_borders - seas[owners, near[:, 1:]] * side / 2, to_outline])
    return np.where(has_room, owners[:, 0], len(centres)), to_shores.astype(np.float32)


def _territories(side: float, centres: Floats, weights: Floats, seas: Floats) -> list[_Territory]:
    cells, points = _grid(side)
    found = (_shores(points[some], side, centres, weights, seas) for some in row_blocks(len(points), _CELLS_AT_ONCE))
    owners, to_shores = map(np.concatenate, zip(*found, strict=True))
    usable = members(owners, len(centres))[: len(centres)]
    return [_Territory(cells[own], points[own], to_shores[own]) for own in usable]


def raise_islands(likeness: Floats, sizes: Ints) -> list[Island]:
    """An island for each topic, from the cosines between the topics and their numbers of pages."""
    unlikeness = pair_ranks(-likeness)
    widest_sea = _WIDEST_SEA * min(math.sqrt(_ROOMY_TOPICS / len(sizes)), 1)
    sea = widest_sea * math.sqrt(sizes.sum()) / 2
    areas = (np.sqrt(sizes) + _STRAIT + sea) ** 2
    shares = areas / areas.sum()
    attempts = min(max(int(sizes.sum()) // _PAGES_AN_ARRANGEMENT, 1), _ARRANGEMENTS)
    tried = place_topics(unlikeness, shares, _STARTS_AN_ARRANGEMENT * attempts)[
        : attempts if len(sizes) <= _FEW_TOPICS else 1
    ]
    _, points = _grid(math.sqrt(max(_SURVEY_POINTS, _POINTS_A_TOPIC * len(shares))))
    land = points[_inland(points) > 0]
    surveys = [_survey(land, centres, shares) for centres in tried]
    centres, weights = max(surveys, key=lambda survey: faithfulness(survey[0], unlikeness))
    side = 0.95 * math.sqrt(areas.sum())
    # A border moves by the change of a weight over twice the distance between the two centres.
    rivals = _nearest(centres, centres, weights, 3)[0]
    spacing = np.linalg.norm(centres[rivals] - centres[:, None], axis=2).max(axis=1)
    urgency = np.ones(len(sizes))
    while True:
        territories = _territories(side, centres, weights, widest_sea * unlikeness)
        room = np.array([len(territory.cells) for territory in territories])
        if (room >= _SPARE * sizes).all():
            islands = [territory.island(size) for territory, size in zip(territories, sizes.tolist(), strict=True)]
            if sum(len(island.cells) for island in islands) == sizes.sum():
                return islands
        too_narrow = np.maximum(np.sqrt(_SPARE * sizes) - np.sqrt(room), 0)  # by so many cells
        urgency = np.where(room == 0, 1.5 * urgency, 1)  # with no room at all, it may lack any amount
        weights = weights + urgency * spacing * (too_narrow + (too_narrow > 0) / 2) / side
        side *= _GROWTH
        if side > 2 * math.sqrt(areas.sum()):  # a territory was squeezed out; without weights none can be
            weights = weights / 2
