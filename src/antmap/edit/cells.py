"""Cells for pages that join a map on which the other pages stay where they are."""

import math

import numpy as np

from antmap.ants.placing import put_down
from antmap.common.arrays import Bools, Ints, members, unit_rows
from antmap.model.fitting import leaves_of
from antmap.records.pages import Pages
from antmap.vectors.neighbours import nearest_among

_SHORE = 2  # free cells around a new region, which tell it from its neighbours


def with_cells(pages: Pages, vectors: Ints, has_cell: Bools) -> Pages:
    """Each page without a cell is put down on the free cell nearest to the most similar page of its subtopic.

    A topic or subtopic that is not on the map yet gets a region of its own.
    """
    cells = pages.cells
    is_placed = has_cell.copy()
    regions = [(group[has_cell[group]], group[~has_cell[group]]) for group in members(leaves_of(pages)[1])]
    guided = [(hosts, new) for hosts, new in regions if len(hosts) and len(new)]
    if guided:
        guides = [
            hosts[nearest_among(unit_rows(vectors[new]), unit_rows(vectors[hosts]), 1)[0][:, 0]]
            for hosts, new in guided
        ]
        moving = np.concatenate([new for _, new in guided])
        cells[moving] = put_down(cells[np.concatenate(guides)], cells[is_placed])
        is_placed[moving] = True
    for hosts, new in regions:
        if not len(hosts):
            goal = _open_ground(cells[is_placed], len(new))
            cells[new] = put_down(np.tile(goal, (len(new), 1)), cells[is_placed])
            is_placed[new] = True
    return pages.at_cells(cells)


def _open_ground(taken: Ints, pages: int) -> Ints:
    """The centre for a new region: the nearest place to the middle of the map that has room, or beyond its edge."""
    from scipy import ndimage

    radius = math.ceil(math.sqrt(pages / math.pi)) + _SHORE
    far_corner = taken.max(axis=0, initial=0)
    is_free = np.ones(far_corner + 2 * radius + 2, bool)
    is_free[taken[:, 0], taken[:, 1]] = False
    spots = np.argwhere(ndimage.distance_transform_edt(is_free) >= radius)
    spots = spots[(spots >= radius - _SHORE).all(axis=1)]
    centre: Ints = spots[((spots - far_corner / 2) ** 2).sum(axis=1).argmin()]
    return centre
