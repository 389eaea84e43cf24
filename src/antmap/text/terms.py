"""The vocabulary of a pile, and each page's counts of its terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from antmap.common.arrays import (
    Bools,
    Ints,
    Objects,
    Sparse,
    factorise,
    factorise_distinct,
    objects,
    offsets,
    quick_hashes,
    row_blocks,
    spread_sample,
)
from antmap.common.kernel import kernel
from antmap.text.stems import TermRules
from antmap.text.words import Words

NO_TERM = -1
_TITLE_COUNT = 3  # a title says what a page is about, and must not drown in a long body
_OPENING_WORDS = 50  # these say what a page is, and count once more
_MOST_COUNT = np.iinfo(np.uint16).max
_WORDS_AT_ONCE = 20_000  # bounds the copies that stemming makes


@dataclass(frozen=True)
class Terms:
    """Which term each word of some pages is."""

    words: Words
    vocabulary: list[str]
    table: Ints  # (languages, spellings): an index into the vocabulary, or NO_TERM
    page_languages: Ints  # each page's row of the table

    def openings(self, pages: Ints, most: int) -> tuple[Ints, Ints, Ints, Ints]:
        """The first words of these pages as tokens, gaps and terms, and how many each page has."""
        places, lengths = self.words.openings(pages, most)
        tokens = self.words.tokens[places]
        languages = np.repeat(self.page_languages[pages], lengths) if len(self.table) > 1 else 0
        return tokens, self.words.gaps[places], self.table[languages, tokens], lengths

    def take(self, pages: Ints) -> "Terms":
        return replace(self, words=self.words.take(pages), page_languages=self.page_languages[pages])

    def usual_spellings(self) -> list[str]:
        """For each term, the commonest of its words."""
        words = self.words
        places, _ = words.openings(spread_sample(len(words.page_lengths), 5000), 300)
        uses = np.bincount(words.tokens[places], minlength=len(words.spellings))
        _, spellings = np.nonzero(self.table != NO_TERM)
        terms = self.table[self.table != NO_TERM]
        most = np.zeros(len(self.vocabulary), np.int64)
        np.maximum.at(most, terms, uses[spellings])
        is_commonest = uses[spellings] == most[terms]
        terms = terms[is_commonest]
        commonest = objects(words.spellings)[spellings[is_commonest]]
        usual = objects(self.vocabulary)
        usual[terms] = commonest
        # Ties go by the words themselves, since their numbers depend on the order of the input.
        tied = np.flatnonzero(np.bincount(terms)[terms] > 1)
        tied = tied[np.lexsort((~quick_hashes(commonest[tied]), terms[tied]))]
        winners = tied[np.diff(terms[tied], prepend=-1) > 0]
        usual[terms[winners]] = commonest[winners]
        listed: list[str] = usual.tolist()
        return listed


@kernel("void(i4[::1], i8[::1], i4[::1], i8[::1], i8[::1], i8[::1], b1[:, ::1])")
def _mark_used(
    tokens: Ints, starts: Ints, lengths: Ints, first_blocks: Ints, pages: Ints, languages: Ints, is_used: Bools
) -> None:
    for page in pages:
        in_language = is_used[languages[page]]
        for block in range(first_blocks[page], first_blocks[page + 1]):
            for token in tokens[starts[block] : starts[block] + lengths[block]]:
                if not in_language[token]:  # a write would make the other cores fetch it again
                    in_language[token] = True


def _terms_of(words: Objects, language: str, rules: TermRules) -> Objects:
    """A word that is its own term is kept only once."""
    terms = words.copy()
    for some in row_blocks(len(words), _WORDS_AT_ONCE):
        found = objects(rules.terms(words[some].tolist(), language))
        np.copyto(terms[some], found, where=found != words[some])
    return terms


def find_terms(words: Words, languages: Sequence[str], rules: TermRules) -> Terms:
    """The vocabulary is sorted, so that nothing depends on the order of the input."""
    names, page_languages = factorise(languages)
    is_used = np.zeros((len(names), len(words.spellings)), bool)
    words.for_all_pages(_mark_used, page_languages, is_used)
    spellings = objects(words.spellings)
    found = [_terms_of(spellings[used], language, rules) for used, language in zip(is_used, names, strict=True)]
    # The empty term, which comes first, becomes NO_TERM.
    vocabulary, numbers = factorise_distinct(np.concatenate([objects([""]), *found]))
    table = np.full(is_used.shape, NO_TERM, np.int32)
    table[is_used] = numbers[1:] - 1
    return Terms(words, vocabulary[1:], table, page_languages)


@kernel("void(i4[::1], i8[::1], i4[::1], i8[::1], i8[::1], i8[::1], i4[:, ::1], i8, i8[::1])")
def _count_distinct(
    tokens: Ints,
    starts: Ints,
    lengths: Ints,
    first_blocks: Ints,
    pages: Ints,
    languages: Ints,
    table: Ints,
    terms: int,
    sizes: Ints,
) -> None:
    last_pages = np.empty(terms + 1, np.int32)  # NO_TERM has the first
    last_pages[:] = -1
    for page in pages:
        term_of = table[languages[page]]
        last_pages[0] = page
        size = 0
        for block in range(first_blocks[page], first_blocks[page + 1]):
            for token in tokens[starts[block] : starts[block] + lengths[block]]:
                size += last_pages[term_of[token] + 1] != page
                last_pages[term_of[token] + 1] = page
        sizes[page] = size


@kernel(
    "void(i4[::1], i8[::1], i4[::1], i8[::1], i8[::1], i8[::1], i4[:, ::1], i8, "
    "b1[::1], i8, i8, i8[::1], i4[::1], u2[::1])"
)
def _count(
    tokens: Ints,
    starts: Ints,
    lengths: Ints,
    first_blocks: Ints,
    pages: Ints,
    languages: Ints,
    table: Ints,
    terms: int,
    in_title: Bools,
    title_count: int,
    opening: int,
    row_starts: Ints,
    columns: Ints,
    counts: Ints,
) -> None:
    """A page's terms are in the order in which it first uses them."""
    totals = np.zeros(terms + 1, np.int32)  # NO_TERM has the first
    for page in pages:
        term_of = table[languages[page]]
        row = columns[row_starts[page] : row_starts[page + 1]]
        totals[0] = 1
        size = 0
        seen = 0
        for block in range(first_blocks[page], first_blocks[page + 1]):
            weight = title_count if in_title[block] else 1
            for token in tokens[starts[block] : starts[block] + lengths[block]]:
                term = term_of[token]
                if size < len(row):  # written before it is known to be new, which saves a mispredicted branch
                    row[size] = term
                size += totals[term + 1] == 0
                totals[term + 1] += weight + (seen < opening)
                seen += 1
        for place, term in enumerate(row):
            counts[row_starts[page] + place] = min(totals[term + 1], _MOST_COUNT)
            totals[term + 1] = 0


def count_terms(terms: Terms, *, is_plain: bool) -> Sparse:
    """(pages, terms). Plain counts give every word 1. Rows are measured first, so that none need be moved."""
    words = terms.words
    shape = len(terms.page_languages), len(terms.vocabulary)
    lookup = terms.page_languages, terms.table, len(terms.vocabulary)
    sizes = np.empty(shape[0], np.int64)
    words.for_all_pages(_count_distinct, *lookup, sizes)
    starts = offsets(sizes)
    columns = np.empty(starts[-1], np.int32)
    counts = np.empty(starts[-1], np.uint16)
    emphasis = (1, 0) if is_plain else (_TITLE_COUNT, _OPENING_WORDS)
    words.for_all_pages(_count, *lookup, words.in_title, *emphasis, starts, columns, counts)
    return sparse.csr_array((counts, columns, starts.astype(np.int32) if starts[-1] < 2**31 else starts), shape)
