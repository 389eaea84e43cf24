"""How well each page matches each word of a query, by Okapi BM25."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from antmap.common.arrays import Bools, Floats, factorise
from antmap.common.folding import fold
from antmap.search.postings import Postings
from antmap.search.query import is_unspaced
from antmap.store.state import State
from antmap.text.stems import term_rules

if TYPE_CHECKING:
    from antmap.search.unindexed import UnindexedWords

# The usual values: how slowly repeats of a word stop counting, and how much a page's length counts against it.
_K1 = 1.2
_B = 0.75
_MOST_WORDS_TO_READ = 20_000_000  # a few seconds, once. Past it, only a query that has no term is worth the wait.


@dataclass(frozen=True)
class WordMatches:
    scores: Floats  # for each page
    idf: dict[str, float]  # of each word
    may_have_phrases: Bools  # for each page: whether it has the quoted words, in any order
    has_terms: bool  # false for a query of nothing but numbers and stop words


class Bm25:
    def __init__(self, state: State) -> None:
        self._state = state
        self._postings = Postings(state.index)
        self.rules = term_rules(state.settings, state.rules.stop_words)
        lengths = state.pages.word_count.astype(np.float32)
        self._half_saturation = _K1 * (1 - _B + _B * lengths / max(float(lengths.mean()), 1))
        languages, numbers = factorise(state.pages.language.tolist())
        self._pages_in = {language: np.flatnonzero(numbers == n) for n, language in enumerate(languages)}
        self._is_quick_to_read = lengths.sum() <= _MOST_WORDS_TO_READ
        self._unindexed: dict[str, UnindexedWords] = {}
        self._lock = threading.Lock()

    def match(self, words: Sequence[str], quoted: Sequence[str]) -> WordMatches:
        """A word stands for its stem in each of the atlas's languages."""
        page_count = len(self._half_saturation)
        words = list(dict.fromkeys([*words, *quoted]))
        terms = {language: self.rules.terms(words, language) for language in self._pages_in}
        scores = np.zeros(page_count, np.float32)
        quoted_found = np.zeros(page_count, np.int32)
        idf = {}
        word_terms = [self._with_longer_terms(set(stems) - {""}) for stems in zip(*terms.values(), strict=True)]
        postings = self._postings.of(set().union(*word_terms))
        for place, word in enumerate(words):
            counts = np.zeros(page_count, np.float32)
            for term in word_terms[place] & postings.keys():
                pages, own_counts = postings[term]
                counts[pages] += own_counts
            is_unknown = np.zeros(page_count, bool)
            for language, found in terms.items():
                if found[place]:
                    continue
                if not any(found) or (self._is_quick_to_read and fold(word) not in self.rules.stop_words(language)):
                    pages, own_counts = self._unindexed_words(language).postings(word)
                    counts[pages] = own_counts
                else:
                    is_unknown[self._pages_in[language]] = True
            # Pages for which it is a stop word count as having it. Else "the" would be rare, as a term of German pages.
            may_have = is_unknown | (counts > 0)
            frequency = np.count_nonzero(may_have)
            idf[word] = math.log(1 + (page_count - frequency + 0.5) / (frequency + 0.5))
            scores += idf[word] * counts / (counts + self._half_saturation)
            if word in quoted:
                quoted_found += may_have
        # A script without spaces may be cut into other words in the page than in the query, so half of them will do.
        needed = len(set(quoted)) / (2 if any(map(is_unspaced, quoted)) else 1)
        main_language = max(self._pages_in, key=lambda language: len(self._pages_in[language]))
        return WordMatches(scores, idf, quoted_found >= needed, any(terms[main_language]))

    def _with_longer_terms(self, terms: set[str]) -> set[str]:
        """In Chinese or Japanese, a term also counts as part of a longer one."""
        return terms | {other for term in terms if is_unspaced(term) for other in self._unspaced_terms if term in other}

    @cached_property
    def _unspaced_terms(self) -> list[str]:
        return list(filter(is_unspaced, self._state.index.vocabulary))

    def _unindexed_words(self, language: str) -> "UnindexedWords":
        from antmap.search.unindexed import UnindexedWords  # it loads the kernels, which most searches do not need

        with self._lock:
            if language not in self._unindexed:
                self._unindexed[language] = UnindexedWords(self._state, self._pages_in[language], self.rules, language)
            return self._unindexed[language]
