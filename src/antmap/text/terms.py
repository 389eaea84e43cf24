"""The vocabulary of a pile, and each page's counts of its terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from antmap.common.arrays import (
    Bools,
    Floats,
    Ints,
    Sparse,
    factorise,
    offsets,
    quick_hashes,
    row_blocks,
    spread_sample,
)
from antmap.common.kernel import kernel
from antmap.common.slabs import Slabs
from antmap.parallel import map_blocks, map_threads
from antmap.text.stems import TermRules
from antmap.text.words import Words

NO_TERM = -1
_TITLE_COUNT = 3  # a title says what a page is about, and must not drown in a long body
_OPENING_WORDS = 50  # these say what a page is, and count once more
_MOST_TOKENS_KEPT = 40_000_000  # 200 MB
_PAGES_A_TASK = 4096  # many, since each task needs a table as long as the vocabulary
_TASKS_AT_ONCE = 8  # bounds the memory of their results


@dataclass(frozen=True)
class Terms:
    """Which term each word of some pages is."""

    words: Words
    vocabulary: list[str]
    table: Ints  # (languages, spellings): an index into the vocabulary, or NO_TERM
    page_languages: Ints  # each page's row of the table

    def openings(self, pages: Ints, most: int) -> tuple[Ints, Ints, Ints]:
        """The places of the first words of these pages, their terms, and how many each page has."""
        places, lengths = self.words.openings(pages, most)
        languages = np.repeat(self.page_languages[pages], lengths) if len(self.table) > 1 else 0
        return places, self.table[languages, self.words.tokens[places]], lengths

    def take(self, pages: Ints) -> "Terms":
        return replace(self, words=self.words.take(pages), page_languages=self.page_languages[pages])

    def shortened(self) -> "Terms":
        """In a huge pile, only the opening of each page, as one block: enough for names, in far less memory."""
        pages = len(self.page_languages)
        words = self.words
        if len(words.tokens) <= _MOST_TOKENS_KEPT:
            return self

        def opening(block: slice) -> tuple[Ints, Ints, Ints]:
            places, lengths = words.openings(np.arange(block.start, block.stop), max(_MOST_TOKENS_KEPT // pages, 30))
            return words.tokens[places], words.gaps[places], lengths

        tokens, gaps, lengths = map(np.concatenate, zip(*map_blocks(opening, pages, _PAGES_A_TASK), strict=True))
        blocks = offsets(lengths)[:-1], lengths, np.zeros(pages, bool), np.ones(pages, np.int64)
        return replace(self, words=Words(words.spellings, tokens, gaps, *blocks))

    def usual_spellings(self) -> list[str]:
        """For each term, the commonest of its words."""
        words = self.words
        places, _ = words.openings(spread_sample(len(words.page_lengths), 5000), 300)
        uses = np.bincount(words.tokens[places], minlength=len(words.spellings))
        _, spellings = np.nonzero(self.table != NO_TERM)
        terms = self.table[self.table != NO_TERM]
        # Ties go by the words themselves, since their numbers depend on the order of the input.
        merit = uses[spellings] << 32 | (quick_hashes(words.spellings)[spellings] >> np.uint64(32)).astype(np.int64)
        best = np.full(len(self.vocabulary), -1)
        np.maximum.at(best, terms, merit)
        chosen = np.full(len(self.vocabulary), -1)
        chosen[terms[merit == best[terms]]] = spellings[merit == best[terms]]
        return [
            words.spellings[i] if i >= 0 else term for i, term in zip(chosen.tolist(), self.vocabulary, strict=True)
        ]


@kernel("void(i4[::1], i8[::1], i4[::1], i8[::1], i8[::1], b1[:, ::1])")
def _mark_used(tokens: Ints, starts: Ints, lengths: Ints, first_blocks: Ints, languages: Ints, is_used: Bools) -> None:
    for page, language in enumerate(languages):
        for block in range(first_blocks[page], first_blocks[page + 1]):
            for place in range(starts[block], starts[block] + lengths[block]):
                is_used[language, tokens[place]] = True


def find_terms(words: Words, languages: Sequence[str], rules: TermRules) -> Terms:
    """The vocabulary is sorted, so that nothing depends on the order of the input."""
    names, page_languages = factorise(languages)
    is_used = np.zeros((len(names), len(words.spellings)), bool)
    _mark_used(*words.kernel_parts(), page_languages, is_used)
    found = [
        rules.terms([words.spellings[spelling] for spelling in np.flatnonzero(used).tolist()], language)
        for used, language in zip(is_used, names, strict=True)
    ]
    vocabulary = sorted(set().union(*found) - {""})
    numbers = dict(zip(vocabulary, range(len(vocabulary)), strict=True)) | {"": NO_TERM}
    table = np.full(is_used.shape, NO_TERM, np.int32)
    table[is_used] = [numbers[term] for terms in found for term in terms]
    return Terms(words, vocabulary, table, page_languages)


@kernel(
    "i8(i4[::1], i8[::1], i4[::1], i8[::1], b1[::1], i8[::1], i4[:, ::1], i8, i8, i4[::1], i4[::1], i4[::1], f4[::1])"
)
def _count(
    tokens: Ints,
    starts: Ints,
    lengths: Ints,
    first_blocks: Ints,
    in_title: Bools,
    languages: Ints,
    table: Ints,
    title_count: int,
    opening: int,
    entry_of: Ints,
    row_starts: Ints,
    columns: Ints,
    counts: Floats,
) -> int:
    entries = 0
    for page, language in enumerate(languages):
        seen = 0
        for block in range(first_blocks[page], first_blocks[page + 1]):
            for place in range(starts[block], starts[block] + lengths[block]):
                term = table[language, tokens[place]]
                seen += 1
                if term != NO_TERM:
                    if entry_of[term] < row_starts[page]:
                        entry_of[term] = entries
                        columns[entries] = term
                        counts[entries] = 0
                        entries += 1
                    counts[entry_of[term]] += (title_count if in_title[block] else 1) + (seen <= opening)
        row_starts[page + 1] = entries
    return entries


def count_terms(terms: Terms, *, is_plain: bool) -> Sparse:
    """(pages, terms). Plain counts give every word 1."""
    emphasis = (1, 0) if is_plain else (_TITLE_COUNT, _OPENING_WORDS)

    def count(block: slice) -> tuple[Ints, Ints, Ints]:
        words = terms.words.take(np.arange(block.start, block.stop))
        room = words.block_lengths.sum()
        size = len(terms.vocabulary)
        starts = np.zeros(len(words.page_lengths) + 1, np.int32)
        columns = np.empty(room, np.int32)
        counts = np.empty(room, np.float32)
        given = *words.kernel_parts(), words.in_title, terms.page_languages[block], terms.table, *emphasis
        entries = _count(*given, np.full(size, -1, np.int32), starts, columns, counts)
        small = np.minimum(counts[:entries], np.iinfo(np.uint16).max).astype(np.uint16)
        return small, columns[:entries], np.diff(starts)

    pages = len(terms.page_languages)
    values = Slabs(np.uint16)
    columns = Slabs(np.int32)
    lengths = Slabs(np.int32)
    blocks = row_blocks(pages, _PAGES_A_TASK)
    for first in range(0, len(blocks), _TASKS_AT_ONCE):
        for counted in map_threads(count, blocks[first : first + _TASKS_AT_ONCE]):
            for slabs, part in zip((values, columns, lengths), counted, strict=True):
                slabs.append(part)
    starts = offsets(lengths.drain())
    parts = values.drain(), columns.drain(), starts.astype(np.int32) if starts[-1] < 2**31 else starts
    return sparse.csr_array(parts, (pages, len(terms.vocabulary)))
