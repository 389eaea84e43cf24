"""Running text for names, from what an atlas keeps of its pages."""

from itertools import repeat

import numpy as np

from antmap.common.arrays import Ints
from antmap.store.state import State
from antmap.text.content import to_body
from antmap.text.splitting import split_words
from antmap.text.stems import term_rules
from antmap.text.terms import NO_TERM, Terms, find_terms

_OPENING_CHARACTERS = 4000  # hold the 600 words in which phrases are looked for


class StoredText:
    """Gives some pages' titles and openings as terms of the atlas. Where a page has no text, its excerpt must do."""

    def __init__(self, state: State) -> None:
        self._state = state

    def _opening(self, page: int) -> list[str]:
        pages = self._state.pages
        if not pages.has_text[page]:
            return [pages.excerpt[page].removesuffix("…")]
        return to_body(self._state.texts.read(int(pages.key[page]))[:_OPENING_CHARACTERS]).blocks

    def __call__(self, pages: Ints) -> Terms:
        state = self._state
        words = split_words([([state.pages.title[page]], self._opening(page)) for page in pages.tolist()])
        rules = term_rules(state.settings, state.rules.stop_words)
        terms = find_terms(words, state.pages.language[pages].tolist(), rules)
        # NO_TERM, which is -1, picks the last entry.
        known = state.index.term_numbers
        numbers = np.array([*map(known.get, terms.vocabulary, repeat(NO_TERM)), NO_TERM], np.int32)
        return Terms(words, state.index.vocabulary, numbers[terms.table], terms.page_languages)
