"""Heaps: the groups of pages that touch each other on the grid."""

import numpy as np
from scipy import ndimage

from antmap.common.arrays import Ints


def count_heaps(cells: Ints, least_pages: int) -> int:
    """How many heaps have `least_pages` or more, and at least 1. Pages touch at corners too."""
    is_taken = np.zeros(cells.max(axis=0) + 1, bool)
    is_taken[cells[:, 0], cells[:, 1]] = True
    heaps, _ = ndimage.label(is_taken, np.ones((3, 3)))
    return max(int((np.bincount(heaps[is_taken]) >= least_pages).sum()), 1)
