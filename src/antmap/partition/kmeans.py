"""Lloyd's k-means with k-means++ starts, for cells, scents and votes alike."""

import numpy as np

from antmap.common.arrays import Floats, Ints
from antmap.common.kernel import kernel


@kernel("f8(f4[:, ::1], f4[::1], f4[::1], f4[::1])")
def _bring_nearer(axes: Floats, centre: Floats, squares: Floats, out: Floats) -> float:
    """Each point's squared distance to its nearest centre, once `centre` is one too; returns their sum."""
    for point in range(len(out)):
        out[point] = 0
    for axis in range(len(axes)):
        for point in range(len(out)):
            gap = axes[axis, point] - centre[axis]
            out[point] += gap * gap
    total = 0.0
    for point in range(len(out)):
        out[point] = min(out[point], squares[point])
        total += out[point]
    return total


@kernel("i8(f4[:, ::1], f4[::1], i8[::1], f4[::1])")
def _assign(products: Floats, half_squares: Floats, labels: Ints, costs: Floats) -> int:
    """Give each point its nearest centre, from (centres, points) dot products; returns how many moved."""
    nearest = np.zeros(len(labels), np.int32)
    for point in range(len(labels)):
        costs[point] = np.inf
    for centre in range(len(products)):
        for point in range(len(labels)):
            cost = half_squares[centre] - products[centre, point]
            nearest[point] = centre if cost < costs[point] else nearest[point]
            costs[point] = min(cost, costs[point])
    moved = 0
    for point in range(len(labels)):
        moved += labels[point] != nearest[point]
        labels[point] = nearest[point]
    return moved


@kernel("void(f4[:, ::1], i8[::1], f4[:, ::1])")
def _add_to_groups(points: Floats, labels: Ints, sums: Floats) -> None:
    for point, label in enumerate(labels):
        for axis in range(points.shape[1]):
            sums[label, axis] += points[point, axis]


def group_sums(points: Floats, labels: Ints, groups: int) -> Floats:
    sums = np.zeros((groups, points.shape[1]), np.float32)
    _add_to_groups(points, labels, sums)
    return sums


def _means(points: Floats, labels: Ints, groups: int) -> Floats:
    sizes = np.maximum(np.bincount(labels, minlength=groups), 1).astype(np.float32)
    return group_sums(points, labels, groups) / sizes[:, None]


def _spread_centres(points: Floats, groups: int, random: np.random.Generator) -> Floats:
    """Greedy k-means++: each centre is the best of a few points, drawn by their distance from the others."""
    axes = np.ascontiguousarray(points.T)
    squares = np.full(len(points), np.inf, np.float32)
    trials = np.empty((2 + int(np.log(groups)), len(points)), np.float32)
    chosen = [random.integers(len(points))]
    _bring_nearer(axes, points[chosen[0]], squares.copy(), squares)
    for draws in random.random((groups - 1, len(trials))):
        odds = squares.cumsum(dtype=np.float64)
        candidates = odds.searchsorted(draws * odds[-1])
        totals = [_bring_nearer(axes, points[c], squares, out) for c, out in zip(candidates, trials, strict=True)]
        best = totals.index(min(totals))
        chosen.append(candidates[best])
        squares[:] = trials[best]
    return points[chosen]


def _lloyd(points: Floats, centres: Floats, steps: int) -> tuple[Ints, float]:
    labels = np.full(len(points), -1, np.int64)
    costs = np.empty(len(points), np.float32)
    for _ in range(steps):
        moved = _assign(centres @ points.T, np.einsum("ij,ij->i", centres, centres) / 2, labels, costs)
        _fill_empty(points, labels, costs, len(centres))
        if not moved:
            break
        centres = _means(points, labels, len(centres))
    return labels, float(costs.sum(dtype=np.float64))


def _fill_empty(points: Floats, labels: Ints, costs: Floats, groups: int) -> None:
    """Start each empty group from the point that lies farthest from its centre and is not alone there."""
    sizes = np.bincount(labels, minlength=groups)
    if sizes.all():
        return
    farthest = iter(np.argsort(-2 * costs - np.einsum("ij,ij->i", points, points), kind="stable"))
    for empty in np.flatnonzero(sizes == 0):
        point = next(point for point in farthest if sizes[labels[point]] > 1)
        sizes[labels[point]] -= 1
        labels[point] = empty


def kmeans(points: Floats | Ints, groups: int, random: np.random.Generator, starts: int = 1, steps: int = 30) -> Ints:
    """A label for each point, from the best of several starts. Every label below `groups` is used."""
    # Centring keeps the dot products small, where single precision is exact enough.
    centred = np.ascontiguousarray(points - points.mean(axis=0), np.float32)
    runs = (_lloyd(centred, _spread_centres(centred, groups, random), steps) for _ in range(starts))
    return min(runs, key=lambda run: run[1])[0]


def continue_kmeans(points: Floats, labels: Ints, steps: int) -> Ints:
    """Lloyd's steps from groups that were found elsewhere."""
    return _lloyd(points, _means(points, labels, int(labels.max()) + 1), steps)[0]
