"""Each page's nearest pages, and the graph that they make."""

import math

import numpy as np
from scipy import sparse

from antmap.common.arrays import Floats, Ints, Sparse, members, spread_sample, unit_rows
from antmap.common.kernel import kernel
from antmap.parallel import map_blocks, map_threads

_TILE = 2048  # a block of cosines then takes 4 MB, and stays in the cache
_MOST_EXACT = 8000  # vectors; comparing all pairs of more would be the slowest stage
_LISTS_SEARCHED = 6  # each adds as much time as the first, and less recall


@kernel("void(f4[:, ::1], i8[::1], i8[::1], i4[:, ::1], f4[:, ::1])")
def _keep_best(cosines: Floats, rows: Ints, columns: Ints, best: Ints, best_cosines: Floats) -> None:
    last = best.shape[1] - 1
    for i, row in enumerate(rows):
        worst = best_cosines[row, last]
        for j in range(len(columns)):
            cosine = cosines[i, j]
            if cosine > worst and columns[j] != row:
                place = last
                while place and best_cosines[row, place - 1] < cosine:
                    best[row, place] = best[row, place - 1]
                    best_cosines[row, place] = best_cosines[row, place - 1]
                    place -= 1
                best[row, place] = columns[j]
                best_cosines[row, place] = cosine
                worst = best_cosines[row, last]


class _Best:
    """The best matches so far of each of some vectors among others."""

    def __init__(self, vectors: Floats, others: Floats, count: int) -> None:
        self._vectors = vectors
        self._others = others
        self.rows = np.zeros((len(vectors), count), np.int32)
        self.cosines = np.full(self.rows.shape, -2, np.float32)

    def compare(self, rows: Ints, columns: Ints) -> None:
        # Rows of another matrix get numbers that no row here has, so that none is taken for the row itself.
        shift = 0 if self._others is self._vectors else len(self._vectors)
        for start in range(0, len(columns), _TILE):
            tile = columns[start : start + _TILE]
            others = self._others[tile].T
            for first in range(0, len(rows), _TILE // 4):
                some = rows[first : first + _TILE // 4]
                _keep_best(self._vectors[some] @ others, some, tile + shift, self.rows, self.cosines)

    def compare_all(self) -> "_Best":
        columns = np.arange(len(self._others))
        map_blocks(lambda block: self.compare(np.arange(block.start, block.stop), columns), len(self._vectors), 512)
        return self


def nearest_among(vectors: Floats, others: Floats, count: int) -> tuple[Ints, Floats]:
    """For each vector, the rows of the `count` others with the greatest products, and those; the greatest first."""
    best = _Best(vectors, others.view(), min(count, len(others))).compare_all()
    return best.rows - len(vectors), best.cosines


def nearest_others(vectors: Floats, rows: Ints, count: int) -> Ints:
    """For some rows of unit vectors, the `count` nearest other rows, nearest first."""
    found, _ = nearest_among(vectors[rows], vectors, count + 1)
    others_first = np.argsort(found == rows[:, None], axis=1, kind="stable")
    return np.take_along_axis(found, others_first, axis=1)[:, :count]


def nearest(vectors: Floats, count: int) -> tuple[Ints, Floats]:
    """For each unit vector, the rows of the `count` nearest others and their cosines, nearest first.

    A lone vector is its own neighbour. Among many, each is compared only with those in the lists nearest to it.
    """
    best = _Best(vectors, vectors, max(1, min(count, len(vectors) - 1)))
    if len(vectors) <= _MOST_EXACT:
        best.compare_all()
        return best.rows, best.cosines
    centres = _list_centres(vectors)
    choices, _ = nearest_among(vectors, centres, _LISTS_SEARCHED)
    # A list of vectors that are all alike could be most of the pile.
    lists = [rows[: 2 * _TILE] for rows in members(choices[:, 0], len(centres))]
    for choice in choices.T:  # in one round no two lists write to the same row
        map_threads(lambda pair: best.compare(*pair), zip(members(choice, len(centres)), lists, strict=True))
    return best.rows, best.cosines


def _list_centres(vectors: Floats) -> Floats:
    count = math.isqrt(len(vectors))
    sample = vectors[spread_sample(len(vectors), 40 * count)]
    centres = sample[spread_sample(len(sample), count)]
    for _ in range(3):
        groups = members(nearest_among(sample, centres, 1)[0][:, 0], count)
        centres = unit_rows(np.array([sample[rows].sum(axis=0) for rows in groups]))
    return centres


def averaging_graph(neighbours: Ints) -> Sparse:
    """The matrix that averages over each page, its neighbours, and the pages whose neighbour it is."""
    pages, count = neighbours.shape
    edges = np.ones(neighbours.size, np.float32), neighbours.ravel(), np.arange(pages + 1, dtype=np.int32) * count
    directed = sparse.csr_array(edges, shape=(pages, pages), copy=True)
    graph = (directed + directed.T + sparse.eye_array(pages, dtype=np.float32)).tocsr()
    degrees = np.diff(graph.indptr)
    graph.data = np.repeat(1 / degrees, degrees).astype(np.float32)
    return graph


def row_shares(weights: Sparse) -> Sparse:
    """A graph whose rows sum to 1, so that multiplying by it averages."""
    return (sparse.diags_array(1 / weights.sum(axis=1)) @ weights).astype(np.float32).tocsr()
