"""Latent semantic indexing: pages in the space of the leading singular vectors."""

from dataclasses import dataclass

import numpy as np

from antmap.arrays import Floats, Sparse, spread_sample
from antmap.parallel import map_blocks
from antmap.vectors.products import dense_times, inner_products, sparse_times

_SPARE_DIMENSIONS = 10
_POWER_STEPS = 3
_MOST_ROWS = 30_000  # more would change the leading directions little


def leading_eigenvectors(symmetric: Floats, count: int, tolerance: float = 1e-6) -> tuple[Floats, Floats]:
    """The largest eigenvalues and their vectors as columns, without those that are only rounding noise."""
    values, vectors = np.linalg.eigh(symmetric)
    kept = np.flatnonzero(values > tolerance * max(values[-1], 0))[::-1][:count]
    return values[kept], vectors[:, kept]


def _orthonormal(tall: Floats) -> Floats:
    values, vectors = leading_eigenvectors(inner_products(tall, tall), tall.shape[1], 1e-7)
    return dense_times(tall, vectors / np.sqrt(values))


def lsi(rows: Sparse, dimensions: int) -> Floats:
    """Each row's coordinates on the leading singular vectors, by randomised subspace iteration.

    Returns (rows, dimensions), or fewer columns where the rank is lower. The start is fixed, so that a
    run's seed moves only the ants.
    """
    if not rows.nnz:
        return np.zeros((rows.shape[0], 1), np.float32)
    sample = rows[spread_sample(rows.shape[0], _MOST_ROWS)] if rows.shape[0] > _MOST_ROWS else rows
    used = np.flatnonzero(np.bincount(sample.indices))
    sample = sample[:, used] if sample is not rows else sample
    columns = sample.T.tocsr()
    width = min(dimensions + _SPARE_DIMENSIONS, *sample.shape)
    image: Floats = np.random.default_rng(0).standard_normal((sample.shape[0], width), np.float32)
    image = sparse_times(sample, sparse_times(columns, image))
    for _ in range(_POWER_STEPS):
        basis = _orthonormal(image)
        term_image = sparse_times(columns, basis)
        image = sparse_times(sample, term_image)
    squares, rotation = leading_eigenvectors(inner_products(basis, image), dimensions)
    if sample is rows:
        return dense_times(image, rotation / np.sqrt(squares))
    term_vectors = dense_times(term_image, rotation / np.sqrt(squares))
    return np.vstack(map_blocks(lambda block: sparse_times(rows[block][:, used], term_vectors), rows.shape[0], 1 << 14))


@dataclass(frozen=True)
class Factors:
    """The exact singular value decomposition A = U Sigma V^T of the term-by-page matrix (equation 4), without U."""

    singular_values: Floats  # (rank,), largest first
    page_vectors: Floats  # V: (pages, rank)

    def fold(self, dimensions: int, sigma_power: int) -> Floats:
        """d^T U_k Sigma_k^power for every page d; equations 5 and 6 have a power of 1.

        For the pages that were factored, d^T U_k is a row of V_k Sigma_k, so U is never needed.
        """
        return self.page_vectors[:, :dimensions] * self.singular_values[:dimensions] ** (1 + sigma_power)


def factor(rows: Sparse) -> Factors:
    """From the eigenvectors of A^T A, which has only a row and a column for each page."""
    squares, vectors = leading_eigenvectors((rows @ rows.T).toarray(), rows.shape[0], 1e-12)
    return Factors(np.sqrt(squares), vectors)


def principal_components(vectors: Floats, count: int) -> Floats:
    """Centred rows on their `count` directions of most variance. Rows that are all alike give one column of 0."""
    sample = vectors[spread_sample(len(vectors), _MOST_ROWS)]
    mean = sample.mean(axis=0)
    centred = sample - mean
    _, directions = leading_eigenvectors(inner_products(centred, centred), count)
    if not directions.size:
        return np.zeros((len(vectors), 1), np.float32)
    components = dense_times(vectors, directions)
    components -= (mean @ directions).astype(np.float32)
    return components
