"""Sets of pages that belong side by side, such as a page and its translations."""

import math

import numpy as np

from antmap.common.arrays import Ints


def bring_together(cells: Ints, sets: Ints) -> Ints:
    """The same cells, dealt anew along one winding path over them, so that each set gets a stretch of it."""
    _, numbers, sizes = np.unique(sets, return_inverse=True, return_counts=True)
    bands = cells[:, 1] // max(math.isqrt(int(sizes.mean())), 2)  # as high as a set would be if it were square
    path = np.lexsort((cells[:, 1], np.where(bands % 2, -cells[:, 0], cells[:, 0]), bands))
    usual_places = np.bincount(numbers, np.argsort(path)) / sizes
    dealt = np.empty_like(cells)
    dealt[np.lexsort((numbers, usual_places[numbers]))] = cells[path]
    return dealt
