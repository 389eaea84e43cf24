"""What the ants smell: each page's vector, smoothed over its neighbours."""

from dataclasses import dataclass

from antmap.arrays import Floats, Ints, Sparse, unit_rows
from antmap.vectors.lsi import lsi, principal_components
from antmap.vectors.neighbours import averaging_graph, nearest
from antmap.vectors.products import sparse_times

_LSI_DIMENSIONS = 200
_SCENT_DIMENSIONS = 48


@dataclass(frozen=True)
class Space:
    """The same pages, seen in the ways that later stages need."""

    rows: Sparse  # (pages, terms), unit length
    neighbours: Ints  # (pages, a few)
    scents: Floats  # (pages, at most 48), unit length


def build_space(rows: Sparse) -> Space:
    pages = rows.shape[0]
    coordinates = lsi(rows, min(_LSI_DIMENSIONS, max(pages // 3, 4)))
    vectors = unit_rows(coordinates - coordinates.mean(axis=0))
    # More neighbours than a subject has pages would smear the subjects of a tiny pile together.
    neighbours, _ = nearest(vectors, min(15, max(5, pages // 50), pages // 5))
    graph = averaging_graph(neighbours)
    smoothed = sparse_times(graph, sparse_times(graph, vectors))
    return Space(rows, neighbours, unit_rows(principal_components(smoothed, _SCENT_DIMENSIONS)))
