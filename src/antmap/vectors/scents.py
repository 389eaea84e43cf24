"""What the ants smell: each page's vector, smoothed over its neighbours."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from antmap.common.arrays import Floats, Ints, Sparse, unit_rows
from antmap.vectors.lsi import principal_components
from antmap.vectors.neighbours import averaging_graph, nearest, row_shares
from antmap.vectors.products import sparse_times
from antmap.vectors.weights import without_empty_columns

SCENT_DIMENSIONS = 63  # with the field's count of pages, 64 fill whole vector registers
_LINK_WEIGHT = 0.7  # of all of a page's links together, where its neighbours have 1
_LINKS_AT_ONCE = 1 << 14  # bounds the copies of their vectors


@dataclass(frozen=True)
class Space:
    """The same pages, seen in the ways that later stages need."""

    rows: Sparse  # (pages, features), unit length
    vectors: Floats  # (pages, a few hundred), unit length
    neighbours: Ints  # (pages, a few), the nearest first
    graph: Sparse  # (pages, pages); its rows sum to 1
    scents: Floats  # (pages, at most 63), unit length

    def take(self, pages: Ints) -> "Space":
        """Some pages, with the scents that they got among all, and neighbours and columns of their own."""
        if len(pages) == len(self.scents):
            return self
        neighbours, _ = nearest(self.vectors[pages], neighbour_count(len(pages)))
        rows = without_empty_columns(self.rows[pages])
        return Space(rows, self.vectors[pages], neighbours, averaging_graph(neighbours), self.scents[pages])


def neighbour_count(pages: int) -> int:
    """More neighbours than a subject has pages would smear the subjects of a tiny pile together."""
    return min(10, max(5, pages // 50), pages // 5)


def build_space(rows: Sparse, vectors: Floats, links: tuple[Ints, Ints] | None = None) -> Space:
    neighbours, cosines = nearest(vectors, neighbour_count(len(vectors)))
    graph = averaging_graph(neighbours)
    if links and len(links[0]):
        graph = _with_links(graph, vectors, cosines[:, -1], *links)
    # Averaging once is enough to find the components, on which the second time costs far less.
    scents = sparse_times(graph, principal_components(sparse_times(graph, vectors), SCENT_DIMENSIONS))
    scents -= scents.mean(axis=0)
    return Space(rows, vectors, neighbours, graph, unit_rows(scents))


def _with_links(graph: Sparse, vectors: Floats, near: Floats, origins: Ints, targets: Ints) -> Sparse:
    """Links as more edges. One counts as far as the texts agree, and little if its pages have many, as menus do."""
    linked = sparse.csr_array((np.ones(len(origins)), (origins, targets)), graph.shape)
    one, other = (linked + linked.T).nonzero()
    degrees = np.maximum(np.bincount(one, minlength=len(vectors)), 5)
    ends = range(_LINKS_AT_ONCE, len(one), _LINKS_AT_ONCE)
    pairs = zip(np.split(one, ends), np.split(other, ends), strict=True)
    cosines = np.concatenate([np.einsum("ij,ij->i", vectors[a], vectors[b]) for a, b in pairs])
    agreement = np.clip(cosines / np.maximum(near[one], 0.05), 0, 1) ** 2
    weights = _LINK_WEIGHT * agreement / np.sqrt(degrees[one] * degrees[other])
    return row_shares(graph + sparse.csr_array((weights, (one, other)), graph.shape))
