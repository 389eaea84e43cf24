"""The fitted vocabularies and weights that turn a page's counts into a sparse row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from antmap.common.arrays import Floats, Ints, Sparse
from antmap.text.stems import TermRules
from antmap.vectors.bags import Bag, url_words, word_parts
from antmap.vectors.selection import take_columns
from antmap.vectors.weights import (
    column_sums,
    document_frequencies,
    first_entries,
    idf,
    log_counts,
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

    def __reduce__(self) -> tuple[object, ...]:
        return Vocabulary, (self.names, self.weights)  # without the names of the last bag

    @classmethod
    def of(cls, names: Sequence[str], weights: Floats) -> "Vocabulary":
        """Names whose weight is 0 get no column."""
        used = np.flatnonzero(weights)
        vocabulary = cls([names[name] for name in used.tolist()], weights[used].astype(np.float32))
        columns = np.full(len(names), _UNSEEN, np.int32)
        columns[used] = np.arange(len(used))
        vocabulary._last_lookup[0] = names, columns
        return vocabulary

    @classmethod
    def fit(cls, bag: Bag) -> tuple["Vocabulary", Sparse]:
        """The vocabulary of some pages, and their unit rows."""
        vocabulary = cls.of(bag.names, subject_weights(bag.counts)[0])
        return vocabulary, vocabulary.unit_rows(bag)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names)}

    @cached_property
    def _last_lookup(self) -> list[tuple[Sequence[str], Ints]]:
        """The names of the last bag, and the columns found so far. An edit asks about the same names many times."""
        return [([], np.zeros(0, np.int32))]

    def columns_of(self, counts: Sparse, names: Sequence[str]) -> Ints:
        """For each name that the counts use, its column here or _UNSEEN."""
        last_names, known = self._last_lookup[0]
        if last_names is not names:
            known = np.full(len(names), _NOT_LOOKED_UP, np.int32)
            self._last_lookup[0] = names, known
        if known.min(initial=0) == _NOT_LOOKED_UP:
            is_used = np.zeros(len(names), bool)
            is_used[counts.indices] = True
            new = np.flatnonzero(is_used & (known == _NOT_LOOKED_UP)).tolist()
            known[new] = [self._columns.get(names[name], _UNSEEN) for name in new]
        return known

    def weigh(self, logs: Sparse, names: Sequence[str]) -> tuple[Sparse, Sparse]:
        """From `log_counts`: weighted rows of the known features, and the entries that are left."""
        return take_columns(logs, self.columns_of(logs, names), self.weights)

    def unit_rows(self, bag: Bag) -> Sparse:
        rows, _ = self.weigh(log_counts(bag.counts), bag.names)
        rows.sort_indices()  # so that sums run in one order, whatever the other pages are
        return unit_length(rows)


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
        vocabulary = Vocabulary.of(terms.names, weights)
        common = Vocabulary.of(terms.names, is_common * idf(terms.counts))
        rows, others = vocabulary.weigh(log_counts(terms.counts), terms.names)
        common_rows, unseen = common.weigh(others, terms.names)
        direction = column_sums(unit_length(common_rows.copy())) / pages
        unseen_weight = 0.0 if most else float(smooth_idf(pages, 1))
        familiarity = _familiarity(rows, common_rows, direction, unseen * unseen_weight)
        kinds = [(unit_length(rows), 1.0)]
        parts = None
        if with_parts:
            used = np.flatnonzero(document_frequencies(terms.counts) > (pages > _MANY_PAGES))
            parts, rows = Vocabulary.fit(word_parts(terms, used))
            kinds.append((rows, _WORD_PARTS))
        of_urls = None
        if any(page_urls):
            of_urls, rows = Vocabulary.fit(url_words(page_urls, rules, language))
            kinds.append((rows, _URL_WORDS))
        features = cls(vocabulary, common, direction, parts, of_urls, rules, language, unseen_weight, most)
        return features, WordRows(kinds, familiarity)

    def transform(self, terms: Bag, page_urls: Sequence[str]) -> WordRows:
        rows, others = self.terms.weigh(log_counts(terms.counts), terms.names)
        if self.most_terms:
            rows = first_entries(rows, self.most_terms)
        common_rows, unseen = self.common.weigh(others, terms.names)
        familiarity = _familiarity(rows, common_rows, self.common_direction, unseen * self.unseen_weight)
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

        `terms` are the pages from which the weights are taken; only terms among `wanted` are added.
        """
        weights = subject_weights(terms.counts, keep_common=True)[0]
        is_unseen = self.terms.columns_of(terms.counts, terms.names) == _UNSEEN
        is_unseen &= self.common.columns_of(terms.counts, terms.names) == _UNSEEN
        new = np.intersect1d(np.flatnonzero(is_unseen & (weights > 0)), wanted)
        vocabulary = Vocabulary(
            self.terms.names + [terms.names[term] for term in new.tolist()],
            np.append(self.terms.weights, weights[new].astype(np.float32)),
        )
        return replace(self, terms=vocabulary)


def _familiarity(rows: Sparse, common_rows: Sparse, direction: Floats, unseen: Sparse) -> Familiarity:
    known_squares = row_squares(rows)
    lengths = np.sqrt(np.maximum(known_squares + row_squares(common_rows) + row_squares(unseen), 1e-12))
    return Familiarity(np.sqrt(known_squares) / lengths, (common_rows @ direction) / lengths)
