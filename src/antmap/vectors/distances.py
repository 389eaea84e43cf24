"""The paper's two distances, between every pair of pages."""

import numpy as np

from antmap.common.arrays import Floats


def distance_matrix(products: Floats, distance: str) -> Floats:
    """Euclidean distance or 1 - cosine, from the matrix of inner products. An empty page has cosine 0 to others."""
    squares = np.diag(products)
    if distance == "euclidean":
        distances = np.sqrt(np.maximum(squares[:, None] + squares - 2 * products, 0))
    else:
        lengths = np.sqrt(np.where(squares > 1e-20 * squares.max(), squares, np.inf))
        distances = np.clip(1 - products / lengths[:, None] / lengths, 0, 2)
    np.fill_diagonal(distances, 0)
    matrix: Floats = distances.astype(np.float32)
    return matrix
