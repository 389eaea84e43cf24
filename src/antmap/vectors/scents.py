"""What the ants smell: each page's vector, smoothed over its neighbours."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from antmap.arrays import Floats, Ints, Sparse, unit_rows
from antmap.vectors.lsi import lsi, principal_components
from antmap.vectors.neighbours import averaging_graph, nearest, row_shares
from antmap.vectors.products import sparse_times
from antmap.vectors.weights import blend

# Among many pages the leading dimensions are less noisy, and fewer do as well.
_LSI_DIMENSIONS, _MANY_PAGES, _LSI_DIMENSIONS_IF_MANY = 200, 10_000, 118
_SCENT_DIMENSIONS = 63
_ENCODED_DIMENSIONS = 64
_COMMON_PART = 0.4
_LINK_WEIGHT = 0.7


@dataclass(frozen=True)
class Space:
    """The same pages, seen in the ways that later stages need."""

    rows: Sparse  # (pages, features), unit length
    vectors: Floats  # (pages, a few hundred), unit length
    neighbours: Ints  # (pages, a few), the nearest first
    graph: Sparse  # (pages, pages); its rows sum to 1
    scents: Floats  # (pages, at most 63), unit length

    def take(self, pages: Ints) -> "Space":
        """Some pages, with the scents that they got among all, and neighbours among themselves."""
        if len(pages) == len(self.scents):
            return self
        neighbours, _ = nearest(self.vectors[pages], neighbour_count(len(pages)))
        return Space(self.rows[pages], self.vectors[pages], neighbours, averaging_graph(neighbours), self.scents[pages])


@dataclass(frozen=True)
class Meaning:
    """Vectors from elsewhere, and their share beside the words'."""

    vectors: Floats
    share: float

    def reduced(self) -> Floats:
        return unit_rows(principal_components(unit_rows(self.vectors), _ENCODED_DIMENSIONS))

    def joined_to(self, rows: Sparse) -> Sparse:
        # Centred vectors make any few topics look well apart. A part in common, as rows of words have, undoes that.
        dense = np.pad(self.reduced() * np.sqrt(1 - _COMMON_PART), ((0, 0), (0, 1)), constant_values=_COMMON_PART**0.5)
        # Dense vectors have far higher cosines than rows of words, so a smaller share gives them the same say.
        share = self.share**2 / 1.5
        return blend([(rows, 1 - share), (sparse.csr_array(dense, dtype=np.float32), share)])


def neighbour_count(pages: int) -> int:
    """More neighbours than a subject has pages would smear the subjects of a tiny pile together."""
    return min(15, max(5, pages // 50), pages // 5)


def word_vectors(rows: Sparse) -> Floats:
    coordinates = lsi(
        rows,
        min(_LSI_DIMENSIONS if rows.shape[0] <= _MANY_PAGES else _LSI_DIMENSIONS_IF_MANY, max(rows.shape[0] // 3, 4)),
    )
    coordinates -= coordinates.mean(axis=0)
    return unit_rows(coordinates)


def build_space(rows: Sparse, meaning: Meaning | None = None, links: tuple[Ints, Ints] | None = None) -> Space:
    vectors = word_vectors(rows)
    if meaning:
        parts = vectors * np.sqrt(1 - meaning.share), meaning.reduced() * np.sqrt(meaning.share)
        rows, vectors = meaning.joined_to(rows), unit_rows(np.hstack(parts))
    return space_around(rows, vectors, links)


def space_around(rows: Sparse, vectors: Floats, links: tuple[Ints, Ints] | None = None) -> Space:
    neighbours, cosines = nearest(vectors, neighbour_count(len(vectors)))
    graph = averaging_graph(neighbours)
    if links and len(links[0]):
        graph = _with_links(graph, vectors, cosines[:, -1], *links)
    # Averaging once is enough to find the components, on which the second time costs far less.
    scents = sparse_times(graph, principal_components(sparse_times(graph, vectors), _SCENT_DIMENSIONS))
    scents -= scents.mean(axis=0)
    return Space(rows, vectors, neighbours, graph, unit_rows(scents))


def _with_links(graph: Sparse, vectors: Floats, near: Floats, origins: Ints, targets: Ints) -> Sparse:
    """Links as more edges. One counts as far as the texts agree, and little if its pages have many, as menus do."""
    linked = sparse.csr_array((np.ones(len(origins)), (origins, targets)), graph.shape)
    one, other = (linked + linked.T).nonzero()
    degrees = np.maximum(np.bincount(one, minlength=len(vectors)), 5)
    ends = range(1 << 14, len(one), 1 << 14)
    pairs = zip(np.split(one, ends), np.split(other, ends), strict=True)
    cosines = np.concatenate([np.einsum("ij,ij->i", vectors[a], vectors[b]) for a, b in pairs])
    agreement = np.clip(cosines / np.maximum(near[one], 0.05), 0, 1) ** 2
    weights = _LINK_WEIGHT * agreement / np.sqrt(degrees[one] * degrees[other])
    return row_shares(graph + sparse.csr_array((weights, (one, other)), graph.shape))
