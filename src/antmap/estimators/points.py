"""The colony on vectors that are not pages."""

import numpy as np
from scipy import sparse

from antmap.ants.colony import Schedule, run_colony
from antmap.ants.regions import lay_out_regions
from antmap.ants.tidy import tidy
from antmap.common.arrays import Floats, Ints, Sparse, largest_first, members, spread_sample, unit_rows
from antmap.common.progress import silent
from antmap.partition.kmeans import kmeans
from antmap.pipeline.subjects import count_topics, find_topics
from antmap.vectors.lsi import lsi, principal_components
from antmap.vectors.neighbours import averaging_graph, nearest, nearest_among, nearest_others, row_shares
from antmap.vectors.products import sparse_times
from antmap.vectors.scents import SCENT_DIMENSIONS, Space, build_space, neighbour_count

_MOST_DIMENSIONS = 200  # as for pages
_MOST_DENSE_DIMENSIONS = 1100  # so that the usual encoders, which have up to 1,024, are not reduced
_FLATNESS = 2.0  # the sphere's radius, in radii of the data; on a smaller one far points would bend together
_NEIGHBOURS = 15  # UMAP's default
_DIFFUSION_STEPS = 16  # enough for a mark to travel along a long, thin cluster
_DIFFUSION_DIMENSIONS = 127  # twice as many marks as a scent has dimensions
# Several steps over few neighbours mix fewer groups than two steps over ten, as pages take.
_SMOOTHING_NEIGHBOURS = 5
_SMOOTHING_STEPS = 3  # after the one before the principal components
_MOST_PRODUCTS = 2e11  # in comparing all pairs: about five seconds of a core
_SORTED_AT_ONCE = 100_000  # the field of more would take gigabytes
_TIDYING_VISITS = 300_000  # to rows in all; bounds the time


class Projection:
    """Rows to unit vectors, whose cosines are in the order of the chosen metric. Each row is mapped by itself."""

    def __init__(self, rows: Floats | Sparse, metric: str) -> None:
        self._is_cosine = metric == "cosine" or (metric == "auto" and sparse.issparse(rows))
        self._scale = float(abs(rows).max()) or 1.0
        self._basis: Floats | None = None
        if rows.shape[1] > (_MOST_DIMENSIONS if sparse.issparse(rows) else _MOST_DENSE_DIMENSIONS):
            sample = sparse.csr_array(rows[spread_sample(rows.shape[0], 30_000)] / self._scale, dtype=np.float32)
            self._basis = unit_rows((sample.T @ lsi(sample, _MOST_DIMENSIONS).coordinates).T).T
        reduced = self._reduce(rows)
        self._centre = reduced.mean(axis=0)
        self._radius = float(np.sqrt(((reduced - self._centre) ** 2).sum(axis=1).mean())) or 1.0

    def _reduce(self, rows: Floats | Sparse) -> Floats:
        rows = rows / self._scale
        reduced = (
            rows @ self._basis
            if self._basis is not None
            else sparse.csr_array(rows).toarray()
            if sparse.issparse(rows)
            else rows
        )
        return unit_rows(reduced) if self._is_cosine else np.asarray(reduced)

    def __call__(self, rows: Floats | Sparse) -> Floats:
        centred = (self._reduce(rows) - self._centre) / self._radius
        # On a cap of a large sphere, angles follow Euclidean distances.
        return unit_rows(np.column_stack([centred, np.full(len(centred), _FLATNESS)]))


def nearest_row(vectors: Floats, fitted: Floats) -> Ints:
    """Single precision cannot tell very near rows apart, so the best few are compared again by their differences."""
    candidates, _ = nearest_among(vectors, fitted, 4)
    distances = np.column_stack([((vectors - fitted[column]) ** 2).sum(axis=1) for column in candidates.T])
    return np.take_along_axis(candidates, np.lexsort((candidates, distances))[:, :1], axis=1)[:, 0]


def _diffused(vectors: Floats) -> Space:
    """Scents from the neighbour graph alone: random marks spread along it, through clusters of any shape."""
    neighbours, _ = nearest(vectors, min(_NEIGHBOURS, len(vectors) // 5))
    (rows, count) = neighbours.shape
    ranks = np.arange(1, neighbours.shape[1] + 1)
    edges = sparse.csr_array(
        (np.tile(1 / ranks, rows), neighbours.ravel(), np.arange(rows + 1) * count), (rows, rows), copy=True
    )
    graph = row_shares(edges + edges.T + sparse.eye_array(rows))
    marks: Floats = np.random.default_rng(0).standard_normal((rows, _DIFFUSION_DIMENSIONS), np.float32)
    for _ in range(_DIFFUSION_STEPS):
        marks = sparse_times(graph, marks)
    scents = unit_rows(principal_components(marks, SCENT_DIMENSIONS))
    return Space(sparse.csr_array(scents), vectors, neighbours, graph, scents)


def cluster_points(vectors: Floats, clusters: int | None, seed: int) -> Ints:
    distinct, copy_of = np.unique(vectors, axis=0, return_inverse=True)
    if clusters and clusters >= len(distinct):
        return largest_first(copy_of)
    order = np.random.default_rng(0).permutation(len(distinct))  # samples take evenly spread rows
    space = _diffused(distinct[order])
    labels = find_topics(space, clusters or count_topics(space, silent), seed, silent)
    return largest_first(labels[np.argsort(order)][copy_of])


def _neighbours(vectors: Floats) -> Ints:
    """The true ones where time allows, since the map's purity is lower by 0.013 with approximate ones."""
    (rows, dimensions) = vectors.shape
    count = max(neighbour_count(rows), 1)
    if rows > 1 and rows * rows * dimensions <= _MOST_PRODUCTS:
        return nearest_others(vectors, np.arange(rows), count)
    return nearest(vectors, count)[0]


def _sort_points(vectors: Floats, random: np.random.Generator) -> Ints:
    neighbours = _neighbours(vectors)
    closest = neighbours[:, :_SMOOTHING_NEIGHBOURS].copy()
    graph = averaging_graph(closest)
    scents = principal_components(sparse_times(graph, vectors), SCENT_DIMENSIONS)
    for _ in range(_SMOOTHING_STEPS):
        scents = sparse_times(graph, scents)
    # Choosy ants order a large input better, and would break up the groups of a small one.
    schedule = Schedule(epochs=54, first_sight=1 / 4, first_alpha=0.7, last_alpha=0.1 if len(vectors) > 5000 else 0.2)
    cells = run_colony(unit_rows(scents - scents.mean(axis=0)), closest, random, schedule)
    return tidy(cells, neighbours, np.zeros(len(cells), np.int64), random, _TIDYING_VISITS)


def lay_out_points(vectors: Floats, seed: int) -> Ints:
    random = np.random.default_rng(seed)
    if len(vectors) <= _SORTED_AT_ONCE:
        return _sort_points(vectors, random)
    space = build_space(None, vectors)
    # Many small groups stand in for topics, so that the ants need only order the points within each.
    groups = largest_first(kmeans(space.scents, 200, random, steps=5))
    centres = unit_rows(np.array([space.scents[rows].mean(axis=0) for rows in members(groups)]))
    rows = np.arange(len(groups))
    return lay_out_regions(space.scents, rows, space.neighbours, groups, groups, centres @ centres.T, random)
