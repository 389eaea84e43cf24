"""The terms that tell each group of pages from the others."""

import numpy as np
from scipy import sparse

from antmap.arrays import Floats, Ints, Sparse


def group_matrix(labels: Ints) -> Sparse:
    """(groups, pages), with a 1 where the page is in the group."""
    return sparse.csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))


def ranked_terms(rows: Sparse, labels: Ints, count: int) -> list[tuple[Ints, Floats]]:
    """For each group, the columns of its best terms and their scores, best first.

    A good term weighs much in the group's pages, is on many of them, and is on few others.
    """
    groups = group_matrix(labels)
    holds = rows.copy()
    holds.data[:] = 1
    sizes, everywhere = np.bincount(labels), holds.sum(axis=0)
    # One product gives both sums: the weights in the real part and the pages in the imaginary one.
    sums = (groups @ (rows + 1j * holds)).tocsr()
    ranked = []
    for group, size in enumerate(sizes.tolist()):
        entries = slice(sums.indptr[group], sums.indptr[group + 1])
        terms, weight, holders = sums.indices[entries], sums.data[entries].real, sums.data[entries].imag
        inside = holders / size
        outside = (everywhere[terms] - holders) / max(len(labels) - size, 1)
        scores = weight / size * inside**0.25 * np.maximum(1 - outside / inside, 0.01) ** 3
        best = np.lexsort((terms, -scores))[:count]
        ranked.append((terms[best], scores[best]))
    return ranked
