"""The fitted vocabularies and weights that turn a page's counts into a sparse row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from antmap.common.arrays import Bools, Floats, Ints, Sparse
from antmap.text.stems import TermRules
from antmap.vectors.bags import Bag, url_words, word_parts
from antmap.vectors.weights import (
    column_sums,
    document_frequencies,
    first_entries,
    idf,
    log_weighted,
    row_squares,
    smooth_idf,
    subject_weights,
    unit_length,
)

# Each kind's share of a row's squared length, where the terms have 1. docs/quality.md says what each adds.
_WORD_PARTS = 0.5
_URL_WORDS = 0.05
_MANY_PAGES = 50_000  # among more, the parts of words that only one page has are not worth their time

_UNSEEN = -1
_NOT_LOOKED_UP = -2


@dataclass(frozen=True)
class Vocabulary:
    """The features of one kind, a column each."""

    names: list[str]
    weights: Floats

    @classmethod
    def fit(cls, bag: Bag) -> tuple["Vocabulary", Sparse]:
        """The vocabulary of some pages, and their weighted rows."""
        return cls.with_weights(bag, subject_weights(bag.counts)[0])

    @classmethod
    def with_weights(cls, bag: Bag, weights: Floats) -> tuple["Vocabulary", Sparse]:
        """As `fit`, with a weight for each name of the bag. Those of 0 get no column."""
        used = np.flatnonzero(weights)
        vocabulary = cls([bag.names[name] for name in used.tolist()], weights[used].astype(np.float32))
        return vocabulary, log_weighted(bag.counts[:, used], vocabulary.weights)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names)}

    @cached_property
    def _last_lookup(self) -> list[tuple[Sequence[str], Ints]]:
        """The names of the last bag, and the columns found so far. An edit asks about the same names many times."""
        return [([], np.zeros(0, np.int32))]

    def columns_of(self, bag: Bag) -> Ints:
        """For each name that a bag uses its column here, or _UNSEEN."""
        names, known = self._last_lookup[0]
        if names is not bag.names:
            known = np.full(len(bag.names), _NOT_LOOKED_UP, np.int32)
            self._last_lookup[0] = bag.names, known
        is_used = np.zeros(len(bag.names), bool)
        is_used[bag.counts.indices] = True
        new = np.flatnonzero(is_used & (known == _NOT_LOOKED_UP)).tolist()
        known[new] = [self._columns.get(bag.names[name], _UNSEEN) for name in new]
        return np.where(is_used, known, np.int32(_UNSEEN))

    def weigh(self, counts: Sparse, columns: Ints, most: int | None = None) -> Sparse:
        """Weighted rows of the known features, or of each page's first `most`. `columns` are from `columns_of`."""
        entry_columns = columns[counts.indices]
        known = np.flatnonzero(entry_columns >= 0)
        parts = counts.data[known], entry_columns[known], known.searchsorted(counts.indptr).astype(np.int32)
        rows = sparse.csr_array(parts, (counts.shape[0], len(self.names)))
        if most:
            rows = first_entries(rows, most)
        rows.sort_indices()  # so that sums run in one order, whatever the other pages are
        return log_weighted(rows, self.weights)

    def unit_rows(self, bag: Bag) -> Sparse:
        return unit_length(self.weigh(bag.counts, self.columns_of(bag)))


@dataclass(frozen=True)
class Familiarity:
    """What the rows leave out, and tells a stranger: words that the pile lacks, and the lack of its usual words."""

    known_length: Floats  # of each page's weighted terms, where those, its common and its unseen terms have 1
    common_fit: Floats  # the product of its common terms, on that scale, with their usual direction

    def fit_of_all_words(self, fit: Floats) -> Floats:
        """From each page's cosine to its nearest topic."""
        return fit * self.known_length + self.common_fit


@dataclass(frozen=True)
class WordRows:
    """Unit rows of each kind of feature, with that kind's share. The terms come first."""

    kinds: list[tuple[Sparse, float]]
    familiarity: Familiarity


@dataclass(frozen=True)
class Features:
    terms: Vocabulary
    common: Vocabulary  # the terms on most pages, which tell no topics apart
    common_direction: Floats  # the mean of their unit rows
    parts: Vocabulary | None  # only for piles of short pages
    url_words: Vocabulary | None
    url_rules: TermRules
    url_language: str
    unseen_weight: float  # of a term that no two pages shared; 0 where pages are cut, as such terms then go unseen
    most_terms: int | None  # in a huge pile, each page is cut to so many

    @classmethod
    def fit(
        cls,
        terms: Bag,
        page_urls: Sequence[str],
        rules: TermRules,
        language: str,
        *,
        with_parts: bool,
        most: int | None,
    ) -> tuple["Features", WordRows]:
        """The features of some pages, and their rows. Without `page_urls`, the words of URLs are left out."""
        pages = terms.counts.shape[0]
        weights, is_common = subject_weights(terms.counts)
        vocabulary, rows = Vocabulary.with_weights(terms, weights)
        common, common_rows = Vocabulary.with_weights(terms, is_common * idf(terms.counts))
        direction = column_sums(unit_length(common_rows.copy())) / pages
        unseen_weight = 0.0 if most else float(smooth_idf(pages, 1))
        unseen_squares = _unseen_squares(terms.counts, (weights == 0) & ~is_common, unseen_weight)
        familiarity = _familiarity(rows, common_rows, direction, unseen_squares)
        kinds = [(unit_length(rows), 1.0)]
        parts = None
        if with_parts:
            used = np.flatnonzero(document_frequencies(terms.counts) > (pages > _MANY_PAGES))
            parts, rows = Vocabulary.fit(word_parts(terms, used))
            kinds.append((unit_length(rows), _WORD_PARTS))
        of_urls = None
        if any(page_urls):
            of_urls, rows = Vocabulary.fit(url_words(page_urls, rules, language))
            kinds.append((unit_length(rows), _URL_WORDS))
        features = cls(vocabulary, common, direction, parts, of_urls, rules, language, unseen_weight, most)
        return features, WordRows(kinds, familiarity)

    def transform(self, terms: Bag, page_urls: Sequence[str]) -> WordRows:
        columns = self.terms.columns_of(terms)
        common_columns = self.common.columns_of(terms)
        rows = self.terms.weigh(terms.counts, columns, self.most_terms)
        is_unseen = (columns == _UNSEEN) & (common_columns == _UNSEEN)
        unseen_squares = _unseen_squares(terms.counts, is_unseen, self.unseen_weight)
        common_rows = self.common.weigh(terms.counts, common_columns)
        familiarity = _familiarity(rows, common_rows, self.common_direction, unseen_squares)
        kinds = [(unit_length(rows), 1.0)]
        if self.parts:
            used = np.flatnonzero(document_frequencies(terms.counts))
            kinds.append((self.parts.unit_rows(word_parts(terms, used)), _WORD_PARTS))
        if self.url_words:
            words = url_words(page_urls, self.url_rules, self.url_language)
            kinds.append((self.url_words.unit_rows(words), _URL_WORDS))
        return WordRows(kinds, familiarity)

    def with_terms_of(self, terms: Bag, wanted: Ints) -> "Features":
        """With columns for the unseen terms that some pages share, after the known terms. No known weight changes.

        `terms` are all pages, from which the weights are taken; only terms among `wanted` are added.
        """
        weights = subject_weights(terms.counts, keep_common=True)[0]
        is_unseen = (self.terms.columns_of(terms) == _UNSEEN) & (self.common.columns_of(terms) == _UNSEEN)
        new = np.intersect1d(np.flatnonzero(is_unseen & (weights > 0)), wanted)
        vocabulary = Vocabulary(
            self.terms.names + [terms.names[term] for term in new.tolist()],
            np.append(self.terms.weights, weights[new].astype(np.float32)),
        )
        return replace(self, terms=vocabulary)


def _unseen_squares(counts: Sparse, is_unseen: Bools, weight: float) -> Floats:
    """For each page, the squared length of its weighted unseen terms."""
    entries = np.flatnonzero(is_unseen[counts.indices])
    squares = (weight * (1 + np.log(counts.data[entries], dtype=np.float32))) ** 2
    return np.bincount(counts.indptr.searchsorted(entries, "right") - 1, squares, counts.shape[0]).astype(np.float64)


def _familiarity(rows: Sparse, common_rows: Sparse, direction: Floats, unseen_squares: Floats) -> Familiarity:
    known_squares = row_squares(rows)
    lengths = np.sqrt(np.maximum(known_squares + row_squares(common_rows) + unseen_squares, 1e-12))
    return Familiarity(np.sqrt(known_squares) / lengths, (common_rows @ direction) / lengths)
