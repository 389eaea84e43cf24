"""Each page's nearest pages, and the graph that they make."""

import numpy as np
from scipy import sparse

from antmap.arrays import Floats, Ints, Sparse
from antmap.kernel import kernel
from antmap.parallel import map_blocks

_TILE = 2048


@kernel("void(f4[:, ::1], i8, i8, i4[:, ::1], f4[:, ::1])")
def _keep_best(cosines: Floats, first_row: int, first_column: int, best: Ints, best_cosines: Floats) -> None:
    last = best.shape[1] - 1
    for row in range(len(cosines)):
        worst = best_cosines[row, last]
        for column in range(cosines.shape[1]):
            cosine = cosines[row, column]
            if cosine > worst and first_column + column != first_row + row:
                place = last
                while place and best_cosines[row, place - 1] < cosine:
                    best[row, place] = best[row, place - 1]
                    best_cosines[row, place] = best_cosines[row, place - 1]
                    place -= 1
                best[row, place] = first_column + column
                best_cosines[row, place] = cosine
                worst = best_cosines[row, last]


def nearest(vectors: Floats, count: int) -> tuple[Ints, Floats]:
    """For each unit vector, the rows of the `count` nearest others and their cosines, nearest first.

    A lone vector is its own neighbour.
    """
    shape = (len(vectors), max(1, min(count, len(vectors) - 1)))
    best = np.zeros(shape, np.int32)
    cosines = np.full(shape, -2, np.float32)

    def search(block: slice) -> None:
        for start in range(0, len(vectors), _TILE):
            _keep_best(
                vectors[block] @ vectors[start : start + _TILE].T, block.start, start, best[block], cosines[block]
            )

    map_blocks(search, len(vectors), 512)
    return best, cosines


def averaging_graph(neighbours: Ints) -> Sparse:
    """The matrix that averages over each page, its neighbours, and the pages whose neighbour it is."""
    pages, count = neighbours.shape
    edges = np.ones(neighbours.size, np.float32), neighbours.ravel(), np.arange(pages + 1) * count
    directed = sparse.csr_array(edges, shape=(pages, pages), copy=True)
    graph = (directed + directed.T + sparse.eye_array(pages, dtype=np.float32)).tocsr()
    degrees = np.diff(graph.indptr)
    graph.data = np.repeat(1 / degrees, degrees).astype(np.float32)
    return graph
