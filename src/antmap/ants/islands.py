"""The land, shared out among the topics: one island each, with exactly a cell for each of its pages.

Territories are the cells of a power diagram, which are convex. A smooth warp then bends their straight borders.
"""

import math
from dataclasses import dataclass

import numpy as np

from antmap.ants.geography import ASPECT, faithfulness, pair_ranks, place_topics
from antmap.common.arrays import Floats, Ints, members
from antmap.vectors.neighbours import nearest_among

_STRAIT = 3.0  # cells from a page to the nearest of another topic, so that its five nearest are of its own
_WIDEST_SEA = 0.035  # of the land's side, which the most unlike neighbours have between them on top of that
_ROUNDNESS = 4  # the power of the land's outline: 2 is an ellipse, and more is nearer to a rectangle
_SURVEY_POINTS = 2500  # on which areas are measured
_POINTS_A_TOPIC = 40
_SURVEY_STEPS = 40
_ARRANGEMENTS = 3  # that are tried on the land, for a few dozen topics at most
_FEW_TOPICS = 60
_GROWTH = 1.025  # of the grid's side, each time that some island lacks room
_WARP = 0.022  # of the land's side; more would fold it
_CORNER = 0.2  # the share of an island's radius over which its corners are rounded


@dataclass(frozen=True)
class Island:
    cells: Ints  # (its pages, 2)
    places: Floats  # the same cells in warped coordinates, in which a straight cut looks natural


def _inland(points: Floats) -> Floats:
    """How far each point is from the outline of a land of area 1, or a little more; below 0 outside it."""
    reach = np.sqrt([ASPECT, 1 / ASPECT]) / 2 * 1.04
    depths: Floats = (1 - (np.abs(points / reach) ** _ROUNDNESS).sum(axis=1) ** (1 / _ROUNDNESS)) * reach.mean()
    return depths


def _grid(side: float) -> tuple[Ints, Floats]:
    """The cells of a grid on which the land has about `side` squared cells, and where each lies on the land."""
    width, height = (np.sqrt([ASPECT, 1 / ASPECT]) * side * 1.14).astype(int) + 2
    cells = np.indices((width, height)).reshape(2, -1).T
    return cells, (cells - np.array([width - 1, height - 1]) / 2) / side


def _warped(points: Floats) -> Floats:
    x, y = points.T
    right = np.sin(9 * y + 1) + 0.6 * np.sin(17 * y + 11 * x) + 0.25 * np.sin(43 * y - 13 * x)
    down = np.sin(8 * x + 4) + 0.6 * np.sin(19 * x - 9 * y + 2) + 0.25 * np.sin(41 * x + 15 * y)
    warped: Floats = points + _WARP * np.column_stack([right, down])
    return warped


def _nearest(points: Floats, centres: Floats, weights: Floats, count: int) -> tuple[Ints, Floats]:
    """For each point, the territories with the least power, and half of that power negated, up to a constant."""
    lifted = np.column_stack([centres, (weights - np.square(centres).sum(axis=1)) / 2 + 1]).astype(np.float32)
    return nearest_among(np.column_stack([points, np.ones(len(points))]).astype(np.float32), lifted, count)


def _survey(centres: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Centres and weights that give each territory its share of the land, and a compact shape."""
    _, points = _grid(math.sqrt(max(_SURVEY_POINTS, _POINTS_A_TOPIC * len(shares))))
    points = points[_inland(points) > 0]
    centres = centres.copy()
    weights = shares / np.pi
    for step in range(_SURVEY_STEPS):
        owners = _nearest(points, centres, weights, 1)[0][:, 0]
        sizes = np.bincount(owners, minlength=len(shares))
        weights = weights + 0.3 * (shares - sizes / len(points))
        if step < 0.7 * _SURVEY_STEPS:  # the last steps only make the areas right
            sums = np.column_stack([np.bincount(owners, axis, len(shares)) for axis in points.T])
            centres[sizes > 0] += 0.5 * (sums[sizes > 0] / sizes[sizes > 0, None] - centres[sizes > 0])
    return centres, weights


def _islands(side: float, centres: Floats, weights: Floats, sizes: Ints, seas: Floats) -> list[Island] | None:
    """The deepest cells of each territory; None if one has too few that are far enough from the others."""
    cells, points = _grid(side)
    points = _warped(points)
    near, powers = _nearest(points, centres, weights, 4)
    owners = near[:, :1]
    apart = np.linalg.norm(centres[near[:, 1:]] - centres[owners], axis=2)
    to_borders = (powers[:, :1] - powers[:, 1:]) / np.maximum(apart, 1e-9) * side
    has_room = to_borders.min(axis=1, initial=np.inf) >= _STRAIT / 2
    to_shores = np.column_stack(
        [to_borders - seas[owners, near[:, 1:]] * side / 2, _inland(points) * side + _STRAIT / 2]
    )
    islands = []
    for topic, own in enumerate(members(owners[:, 0], len(sizes))):
        own = own[has_room[own]]
        if len(own) < sizes[topic]:
            return None
        softness = _CORNER * math.sqrt(sizes[topic] / math.pi)
        shallowness = np.logaddexp.reduce(-to_shores[own] / softness, axis=1)
        chosen = own[np.argsort(shallowness, kind="stable")[: sizes[topic]]]
        islands.append(Island(cells[chosen], points[chosen]))
    return islands


def raise_islands(likeness: Floats, sizes: Ints) -> list[Island]:
    """An island for each topic, from the cosines between the topics and their numbers of pages."""
    unlikeness = pair_ranks(-likeness)
    sea = _WIDEST_SEA * math.sqrt(sizes.sum()) / 2
    areas = (np.sqrt(sizes) + _STRAIT + sea) ** 2
    shares = areas / areas.sum()
    tried = place_topics(unlikeness, shares)[: _ARRANGEMENTS if len(sizes) <= _FEW_TOPICS else 1]
    surveys = [_survey(centres, shares) for centres in tried]
    centres, weights = max(surveys, key=lambda survey: faithfulness(survey[0], unlikeness))
    side = 0.95 * math.sqrt(areas.sum())
    while not (islands := _islands(side, centres, weights, sizes, _WIDEST_SEA * unlikeness)):
        side *= _GROWTH
        if side > 1.5 * math.sqrt(areas.sum()):  # a territory was squeezed out; without weights none can be
            weights = weights / 2
    return islands
