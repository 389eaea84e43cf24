"""An index, made from the pages' texts, of the words that are no terms: numbers, single letters and stop words."""

import numpy as np
from scipy import sparse

from antmap.common.arrays import Ints
from antmap.common.folding import fold
from antmap.search.page_text import kept_text
from antmap.store.state import State
from antmap.text.pieces import WORD_END, WORD_START
from antmap.text.splitting import split_words
from antmap.text.stems import TermRules

_PAGES_AT_ONCE = 5000  # so that a large atlas's texts are never all in memory


class UnindexedWords:
    def __init__(self, state: State, pages: Ints, rules: TermRules, language: str) -> None:
        """Reads the text of these pages, which are all in this language."""
        self._pages = pages
        self._columns: dict[str, int] = {}
        parts = [
            self._count(state, pages[start : start + _PAGES_AT_ONCE], rules, language)
            for start in range(0, len(pages), _PAGES_AT_ONCE)
        ]
        for part in parts:
            part.resize(part.shape[0], len(self._columns) + 1)
        self._counts = sparse.vstack(parts, "csr").tocsc()

    def _count(self, state: State, pages: Ints, rules: TermRules, language: str) -> sparse.csr_array:
        """(pages, words known so far + 1). Column 0 stays empty, and stands for every other word."""
        blocks = [([_block(state.pages.title[page])], [_block(kept_text(state, page))]) for page in pages.tolist()]
        words = split_words(blocks)
        column_of = np.zeros(len(words.spellings), np.int32)
        for number, term in enumerate(rules.terms(words.spellings, language)):
            if not term:
                column_of[number] = self._columns.setdefault(fold(words.spellings[number]), len(self._columns) + 1)
        columns = column_of[words.tokens.view()]
        rows = np.repeat(words.block_pages, words.block_lengths)
        kept = np.flatnonzero(columns)
        entries = np.ones(len(kept), np.float32), (rows[kept], columns[kept])
        return sparse.csr_array(entries, (len(pages), len(self._columns) + 1))

    def postings(self, word: str) -> tuple[Ints, Ints]:
        """The pages that have the word, and how often."""
        column = self._columns.get(fold(word), 0)
        entries = slice(*self._counts.indptr[column : column + 2])
        return self._pages[self._counts.indices[entries]], self._counts.data[entries]


def _block(text: str) -> str:
    """Without the characters that `split_words` takes as marks of its own."""
    return text.replace("\n", " ").replace(WORD_START, " ").replace(WORD_END, " ")
