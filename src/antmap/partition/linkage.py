"""Groups by average link, for piles in which one subject may have half of the pages and most have two."""

import numpy as np

from antmap.common.arrays import Floats, Ints

_SIZE_POWER = 0.9  # 1 is plain average link; less lets a large group take in its outskirts
_LEAST_LIKENESS = 2.0  # times the mean between all pages


def merge_groups(sums: Floats, sizes: Floats, least: float, power: float = 1.0) -> Ints:
    """Join the two most similar groups while their likeness is `least` or more. Returns a label for each group.

    `sums` holds, for each two groups, the sum of the similarities between their pages.
    """
    sums = sums.astype(np.float64)
    sizes = sizes.astype(np.float64)
    labels = np.arange(len(sums))
    np.fill_diagonal(sums, -np.inf)
    likeness = sums / np.outer(sizes, sizes) ** power
    while True:
        kept, gone = divmod(int(likeness.argmax()), len(sums))
        if not likeness[kept, gone] >= least:
            return np.unique(labels, return_inverse=True)[1]
        sums[kept] = sums[:, kept] = sums[kept] + sums[gone]
        sums[gone] = sums[:, gone] = likeness[gone] = likeness[:, gone] = -np.inf
        sizes[kept] += sizes[gone]
        likeness[kept] = likeness[:, kept] = sums[kept] / (sizes[kept] * sizes) ** power
        labels[labels == gone] = kept


def link_results(similarities: Floats) -> tuple[Ints, int | None]:
    """A group for each search result, and which group, if any, gathers those that are like no other.

    `similarities` is in units of the mean similarity.
    """
    labels = merge_groups(similarities, np.ones(len(similarities)), _LEAST_LIKENESS, _SIZE_POWER)
    others = similarities - np.diag(np.diag(similarities))
    sizes = np.bincount(labels)
    for page in [*range(len(labels))] * 2:  # early joins were made before the groups were known
        if sizes[labels[page]] > 1:
            sizes[labels[page]] -= 1
            pulls = np.bincount(labels, others[page]) / np.maximum(sizes, 1) ** 0.7
            labels[page] = pulls.argmax() if pulls.max() > 0 else labels[page]
            sizes[labels[page]] += 1
    is_alone = sizes[labels] == 1
    return np.unique(np.where(is_alone, -1, labels), return_inverse=True)[1], 0 if is_alone.any() else None
