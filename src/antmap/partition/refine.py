"""Single-page moves on the sparse rows: Hartigan's rule for spherical k-means.

Lloyd's rule compares a page with a centre that contains it. Among thousands of terms a page's likeness to itself
then outweighs all else, and nothing moves. Hartigan's rule leaves the page out of its own centre.
"""

from collections.abc import Callable

import numpy as np

from antmap.common.arrays import Floats, Ints, Sparse
from antmap.common.kernel import kernel
from antmap.parallel import map_blocks
from antmap.vectors.products import csr_parts, sparse_times
from antmap.vectors.weights import row_squares

_NO_LENGTH = 1e-3  # the least squared length of a sum; below it there is only rounding noise


@kernel("void(i8[::1], i4[::1], f4[::1], i8[::1], f4[:, ::1])")
def _add_rows(starts: Ints, columns: Ints, values: Floats, labels: Ints, sums: Floats) -> None:
    for page, label in enumerate(labels):
        for entry in range(starts[page], starts[page + 1]):
            sums[columns[entry], label] += values[entry]


@kernel("i8(i8[::1], i4[::1], f4[::1], i8[::1], f4[:, ::1], f8[::1], i8[::1])")
def _sweep(
    starts: Ints, columns: Ints, values: Floats, labels: Ints, sums: Floats, squares: Floats, sizes: Ints
) -> int:
    """Move each page to where the lengths of the topics' sums add up to most; returns how many moved."""
    products = np.empty(sums.shape[1], np.float32)
    moved = 0
    for page, home in enumerate(labels):
        if sizes[home] == 1:
            continue
        for topic in range(len(products)):
            products[topic] = 0
        own = 0.0
        for entry in range(starts[page], starts[page + 1]):
            value = values[entry]
            column = columns[entry]
            own += value * value
            for topic in range(len(products)):
                products[topic] += value * sums[column, topic]
        without = max(squares[home] - 2 * products[home] + own, 0)
        best = home
        best_gain = np.sqrt(squares[home]) - np.sqrt(without) + 1e-6
        for topic in range(len(sizes)):
            gain = np.sqrt(max(squares[topic] + 2 * products[topic] + own, 0)) - np.sqrt(squares[topic])
            if gain > best_gain and topic != home:
                best = topic
                best_gain = gain
        if best != home:
            for entry in range(starts[page], starts[page + 1]):
                sums[columns[entry], home] -= values[entry]
                sums[columns[entry], best] += values[entry]
            squares[home] = without
            squares[best] = max(squares[best] + 2 * products[best] + own, 0)
            sizes[home] -= 1
            sizes[best] += 1
            labels[page] = best
            moved += 1
    return moved


def _topic_sums(rows: Sparse, labels: Ints) -> tuple[Floats, Floats]:
    """The sum of each topic's rows as a column, and its squared length."""
    # Whole vector registers are faster to add than a ragged end.
    sums = np.zeros((rows.shape[1], (int(labels.max()) // 8 + 1) * 8), np.float32)
    _add_rows(*csr_parts(rows), labels, sums)
    return sums, np.einsum("ij,ij->j", sums, sums).astype(np.float64)


def refine(rows: Sparse, labels: Ints, sweeps: int = 12) -> Ints:
    """Labels after pages have moved one at a time until next to none does. No topic is emptied."""
    return refine_with_cohesion(rows, labels, sweeps)[0]


def refine_with_cohesion(rows: Sparse, labels: Ints, sweeps: int = 12) -> tuple[Ints, float]:
    """Cohesion is what the moves raise: the sum of the lengths of the topics' sums."""
    refined = labels.astype(np.int64)
    sums, squares = _topic_sums(rows, refined)
    parts = csr_parts(rows)
    sizes = np.bincount(refined)
    for _ in range(sweeps):
        if _sweep(*parts, refined, sums, squares, sizes) <= len(labels) // 500:
            break
    return refined, float(np.sqrt(squares).sum())


def centre_cosines(products: Floats, squares: Floats, homes: Ints, own_squares: Floats) -> Floats:
    """(pages, groups): cosines to the groups' centres, from the products with their sums and their squared lengths.

    `homes` has the group whose sum holds each page, or -1. A page is left out of its own centre.
    """
    cosines: Floats = products / np.sqrt(np.maximum(squares, _NO_LENGTH))
    pages = np.flatnonzero(homes >= 0)
    at_home = products[pages, homes[pages]]
    others_square = squares[homes[pages]] - 2 * at_home + own_squares[pages]
    cosines[pages, homes[pages]] = (at_home - own_squares[pages]) / np.sqrt(np.maximum(others_square, _NO_LENGTH))
    return cosines


def lead_over_others(cosines: Floats, groups: Ints) -> tuple[Floats, Floats]:
    """Each page's cosine to its group, and how much less that to the next best is. The cosines are used up."""
    pages = np.arange(len(groups))
    fit = cosines[pages, groups]
    cosines[pages, groups] = 0
    return fit, fit - cosines.max(axis=1)


def _judge(rows: Sparse, labels: Ints, summarise: Callable[[Floats, Ints], Floats]) -> Floats:
    """`summarise` the cosines of pages to each topic's centre, with each page left out of its own, block by block."""
    topics = int(labels.max()) + 1
    (sums, squares) = _topic_sums(rows, labels)

    def block_summary(block: slice) -> Floats:
        some = rows[block]
        homes = labels[block]
        products = sparse_times(some, sums)[:, :topics]
        cosines = centre_cosines(products, squares[:topics], homes, row_squares(some))
        return summarise(cosines, homes)

    return np.concatenate(map_blocks(block_summary, len(labels), 8192))


def best_topics(rows: Sparse, labels: Ints) -> Ints:
    """For each page the topic with the nearest centre."""
    return _judge(rows, labels, lambda cosines, _: cosines.argmax(axis=1)).astype(np.int64)


def fit_and_margin(rows: Sparse, labels: Ints) -> tuple[Floats, Floats]:
    """Each page's cosine to its own topic, and how much less that to the next best is."""
    fit, margin = _judge(rows, labels, lambda cosines, homes: np.column_stack(lead_over_others(cosines, homes))).T
    return fit, margin


def nearest_topics(known_rows: Sparse, labels: Ints, rows: Sparse) -> tuple[Ints, Floats]:
    """For other rows, the topic of `known_rows` with the nearest centre, and the cosine to it."""
    sums, squares = _topic_sums(known_rows, labels)
    sums /= np.sqrt(np.maximum(squares, _NO_LENGTH)).astype(np.float32)

    def nearest(block: slice) -> tuple[Ints, Floats]:
        cosines = sparse_times(rows[block], sums)[:, : labels.max() + 1]
        return cosines.argmax(axis=1), cosines.max(axis=1)

    topics, fits = zip(*map_blocks(nearest, rows.shape[0], 8192), strict=True)
    return np.concatenate(topics), np.concatenate(fits)


def topic_products(rows: Sparse, labels: Ints) -> Floats:
    """For each two topics, the sum of the cosines between their pages."""
    sums = _topic_sums(rows, labels)[0][:, : labels.max() + 1]
    return sums.T @ sums
