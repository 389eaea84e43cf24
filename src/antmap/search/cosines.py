"""The likeness of all pages to one direction, in blocks that are read from the file as they are needed."""

from typing import Any

import numpy as np

from antmap.common.arrays import SHORTEST_ROW, Floats, row_blocks


def cosines(vectors: Any, direction: Floats) -> Floats:
    """Of each row of an array, or of its `view`, to a vector; times the length of that."""
    found = np.empty(vectors.shape[0], np.float32)
    for rows in row_blocks(len(found)):
        block = vectors[rows].astype(np.float32)
        found[rows] = block @ direction / np.maximum(np.sqrt(np.einsum("ij,ij->i", block, block)), SHORTEST_ROW)
    return found
