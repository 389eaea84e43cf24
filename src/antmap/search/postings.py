"""The pages that have a term, and how often."""

from collections.abc import Collection
from contextlib import suppress
from functools import cached_property

import numpy as np

from antmap.common.arrays import Ints, Sparse, row_blocks, rows_of_entries
from antmap.records.index import Index

_FEW_TERMS = 24  # each costs a comparison with every count; for more, turning the counts round is as quick


class Postings:
    """The first query is answered by one pass over the counts, which is ten times as quick as to sort them by term."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._is_first = True

    @cached_property
    def _by_term(self) -> Sparse:
        return self._index.counts.tocsc()

    def of(self, terms: Collection[str]) -> dict[str, tuple[Ints, Ints]]:
        """For those of the terms that the atlas has."""
        is_first, self._is_first = self._is_first, False
        if is_first and len(terms) <= _FEW_TERMS:
            return self._scan(terms)
        numbers = self._index.term_numbers
        by_term = self._by_term
        entries = {term: slice(*by_term.indptr[numbers[term] :][:2]) for term in terms if term in numbers}
        return {term: (by_term.indices[some], by_term.data[some]) for term, some in entries.items()}

    def _scan(self, terms: Collection[str]) -> dict[str, tuple[Ints, Ints]]:
        vocabulary = self._index.view("vocabulary")
        numbers = {}
        for term in terms:
            with suppress(ValueError):
                numbers[term] = vocabulary.index(term)
        counts = self._index.view("counts")
        pages: dict[str, list[Ints]] = {term: [] for term in numbers}
        values: dict[str, list[Ints]] = {term: [] for term in numbers}
        for rows in row_blocks(counts.shape[0]) if numbers else ():
            block = counts[rows]
            for term, number in numbers.items():
                entries = np.flatnonzero(block.indices == number)
                pages[term].append(rows.start + rows_of_entries(block, entries))
                values[term].append(block.data[entries])
        return {term: (np.concatenate(pages[term]), np.concatenate(values[term])) for term in numbers}
