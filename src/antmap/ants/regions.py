"""The map: an island for each topic, a region of it for each subtopic, and a colony that orders the pages there."""

import math

import numpy as np

from antmap.ants.colony import Schedule, run_colony
from antmap.ants.geography import divide
from antmap.ants.islands import Island, raise_islands
from antmap.ants.tidy import tidy
from antmap.common.arrays import Floats, Ints, members
from antmap.vectors.lsi import principal_components

_MOST_PAGES_SETTLED = 50_000  # the field of more would take gigabytes, to order cells too small to see
_TIDYING_VISITS = 1_000_000  # to pages in all; bounds the time, so large piles get fewer rounds
_EPOCHS = 24


def _plan(scents: Floats, pulls: Floats) -> Floats:
    """(rows, 2): their two principal components, turned so that each lies towards where it is pulled."""
    plan = np.zeros((len(scents), 2))
    components = principal_components(scents, 2)
    plan[:, : components.shape[1]] = components
    left, _, right = np.linalg.svd(plan.T @ pulls)
    turned: Floats = plan @ left @ right
    return turned


def _in_columns(points: Floats | Ints) -> Ints:
    """An order that runs down each of some columns of equal size. Two sets in this order pair off place by place."""
    columns = np.argsort(np.argsort(points[:, 0], kind="stable")) // math.isqrt(len(points))
    return np.lexsort((points[:, 1], columns))


def _land_pages(island: Island, scents: Floats, pulls: Floats, subtopics: Ints) -> Ints:
    """A cell for each page of one topic."""
    parts = members(np.unique(subtopics, return_inverse=True)[1])
    means = [np.array([values[pages].mean(axis=0) for pages in parts]) for values in (scents, pulls)]
    owners = divide(island.places, _plan(*means), np.array(list(map(len, parts))))
    cells = np.empty_like(island.cells)
    for pages, region in zip(parts, members(owners), strict=True):
        own = island.cells[region]
        cells[pages[_in_columns(_plan(scents[pages], pulls[pages]))]] = own[_in_columns(own)]
    return cells


def lay_out_regions(
    scents: Floats,
    guides: Ints,
    neighbours: Ints,
    topics: Ints,
    subtopics: Ints,
    likeness: Floats,
    random: np.random.Generator,
) -> Ints:
    """The (x, y) of each page. `guides` has its row of the scents, and `likeness` the cosines between topics."""
    groups = members(topics)
    islands = raise_islands(likeness, np.bincount(topics))
    # A page is pulled towards the islands that it smells of.
    centres = np.array([island.cells.mean(axis=0) for island in islands])
    compass = np.array([scents[guides[pages]].mean(axis=0) for pages in groups]).T @ (centres - centres.mean(axis=0))
    cells: Ints = np.empty((len(topics), 2), np.int64)
    for island, pages in zip(islands, groups, strict=True):
        own = scents[guides[pages]]
        cells[pages] = _land_pages(island, own, own @ compass, subtopics[pages])
    cells -= cells.min(axis=0)
    if len(cells) > _MOST_PAGES_SETTLED:
        return cells
    _, regions = np.unique(topics * (subtopics.max() + 2) + subtopics + 1, return_inverse=True)
    sight = math.sqrt(np.bincount(regions).max()) / 4 / (cells.max() + 1)
    schedule = Schedule(epochs=_EPOCHS, first_sight=sight, first_alpha=0.6, last_alpha=0.3)
    cells = run_colony(scents[guides], neighbours.astype(np.int32), random, schedule, cells, regions)
    return tidy(cells, neighbours, regions, random, _TIDYING_VISITS)


def share_out(cells: Ints, levels: list[Ints]) -> Ints:
    """The same cells, dealt out anew so that each label's pages are one region, near where most of them lay.

    The labels of each level divide the regions of the level before.
    """
    if not levels:
        return cells
    groups = members(np.unique(levels[0], return_inverse=True)[1])
    centres = np.array([cells[pages].mean(axis=0) for pages in groups])
    owners = divide(cells.astype(float), centres, np.array(list(map(len, groups))))
    dealt = np.empty_like(cells)
    for pages, region in zip(groups, members(owners), strict=True):
        own = cells[region]
        dealt[pages[_in_columns(cells[pages])]] = own[_in_columns(own)]
        dealt[pages] = share_out(dealt[pages], [labels[pages] for labels in levels[1:]])
    return dealt
