"""Unit TF-IDF rows of all terms, weighed when they are asked for. Those of a huge pile would take gigabytes."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from antmap.common.arrays import Floats, Ints, Sparse, spread_sample
from antmap.vectors.weights import column_sums, idf, log_weighted, unit_length

_MOST_SAMPLED = 50_000  # pages; a term on one page in ten thousand is still known to be shared


class TermRows:
    """Rows are numbered as `pages` are."""

    def __init__(self, counts_of: Callable[[Ints], Sparse], pages: Ints) -> None:
        self._counts_of = counts_of
        self.pages = pages
        self.sample = pages[spread_sample(len(pages), _MOST_SAMPLED)]

    @cached_property
    def sampled_counts(self) -> Sparse:
        return self._counts_of(self.sample)

    @cached_property
    def _idf(self) -> Floats:
        return idf(self.sampled_counts).astype(np.float32)

    def __getitem__(self, rows: Ints) -> Sparse:
        return unit_length(log_weighted(self._counts_of(self.pages[rows]), self._idf))

    def mean(self) -> Floats:
        return column_sums(unit_length(log_weighted(self.sampled_counts, self._idf))) / len(self.sample)
