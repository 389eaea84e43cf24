"""Latent semantic indexing: pages in the space of the leading singular vectors."""

from dataclasses import dataclass

import numpy as np

from antmap.common.arrays import Floats, Sparse, spread_sample, unit_rows
from antmap.vectors.products import dense_times, inner_products, sparse_times

_SPARE_DIMENSIONS = 10  # the oversampling that Halko, Martinsson and Tropp (2011) advise
_POWER_STEPS = 3  # the singular values of text fall slowly, so one step leaves the later dimensions mixed
# Among many pages the leading dimensions are less noisy, and fewer do as well. With the spare ones, 118 make 128.
_DIMENSIONS = 200
_MANY_PAGES = 10_000
_DIMENSIONS_IF_MANY = 118
_PAGES_A_DIMENSION = 3  # with as many dimensions as pages, LSI would smooth nothing
_MOST_ROWS = 30_000  # more would change the leading directions little
_LEAST_ENTRIES = 3_000_000  # short rows say less each, so their sample is larger


def leading_eigenvectors(symmetric: Floats, count: int, tolerance: float = 1e-6) -> tuple[Floats, Floats]:
    """The largest eigenvalues and their vectors as columns, without those that are only rounding noise."""
    values, vectors = np.linalg.eigh(symmetric)
    kept = np.flatnonzero(values > tolerance * max(values[-1], 0))[::-1][:count]
    return values[kept], vectors[:, kept]


def _orthonormal(tall: Floats) -> Floats:
    values, vectors = leading_eigenvectors(inner_products(tall, tall), tall.shape[1], 1e-7)
    return dense_times(tall, vectors / np.sqrt(values))


@dataclass(frozen=True)
class Lsi:
    coordinates: Floats  # (rows, dimensions), or fewer columns where the rank is lower
    basis: Floats  # (features, dimensions): a row times this gives its coordinates


def lsi(rows: Sparse, dimensions: int) -> Lsi:
    """Truncated SVD by randomised subspace iteration. The start is fixed, so that a run's seed moves only the ants."""
    if not rows.nnz:
        return Lsi(np.zeros((rows.shape[0], 1), np.float32), np.zeros((rows.shape[1], 1), np.float32))
    most = max(_MOST_ROWS, _LEAST_ENTRIES * rows.shape[0] // rows.nnz)
    sample = rows[spread_sample(rows.shape[0], most)] if rows.shape[0] > most else rows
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
    rotation /= np.sqrt(squares)
    if sample is rows:
        return Lsi(dense_times(image, rotation), dense_times(term_image, rotation))
    term_vectors = np.zeros((rows.shape[1], len(squares)), np.float32)
    term_vectors[used] = dense_times(term_image, rotation)
    return Lsi(sparse_times(rows, term_vectors), term_vectors)


def word_vectors(rows: Sparse) -> tuple[Floats, Floats, Floats]:
    """A unit vector for each row, from its centred LSI coordinates; the basis; and the centre."""
    most = _DIMENSIONS if rows.shape[0] <= _MANY_PAGES else _DIMENSIONS_IF_MANY
    found = lsi(rows, min(most, max(rows.shape[0] // _PAGES_A_DIMENSION, 4)))
    mean = found.coordinates.mean(axis=0)
    np.subtract(found.coordinates, mean, out=found.coordinates)
    return unit_rows(found.coordinates), found.basis, mean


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


def principal_axes(vectors: Floats, count: int) -> tuple[Floats, Floats]:
    """The mean of the rows, and as columns their `count` directions of most variance; one of 0 if all are alike."""
    sample = vectors[spread_sample(len(vectors), _MOST_ROWS)]
    mean = sample.mean(axis=0)
    centred = sample - mean
    _, directions = leading_eigenvectors(inner_products(centred, centred), count)
    return mean, directions if directions.size else np.zeros((len(mean), 1))


def principal_components(vectors: Floats, count: int) -> Floats:
    """Centred rows on their `principal_axes`."""
    mean, directions = principal_axes(vectors, count)
    components = dense_times(vectors, directions)
    components -= (mean @ directions).astype(np.float32)
    return components
