"""Which pages have a query as their title, or in it."""

import re
from collections.abc import Iterable

import numpy as np

from antmap.common.arrays import Floats, Ints, Objects, offsets
from antmap.common.folding import fold
from antmap.search.query import BETWEEN_TEXTS, Query, ending_pattern, phrase_pattern, without_punctuation

_SECTION_NUMBER = re.compile(r"^(?:(?:chapter|appendix|part)\s+)?(?:\d+|[a-z])(?:\.\d+)*\.\s+")


class _Joined:
    """Texts of some pages, in which a pattern is looked for all at once."""

    def __init__(self, pages: Ints, texts: Iterable[str]) -> None:
        listed = list(texts)
        self._pages = pages
        self._joined = BETWEEN_TEXTS.join(listed)
        self._lengths = np.fromiter(map(len, listed), np.int64, len(listed))
        self._starts = offsets(self._lengths + len(BETWEEN_TEXTS))

    def find(self, pattern: re.Pattern[str]) -> tuple[Ints, Floats]:
        """For each match its page, and its share of that page's text."""
        starts, ends = np.array([match.span() for match in pattern.finditer(self._joined)], np.int64).reshape(-1, 2).T
        places = np.searchsorted(self._starts, starts, side="right") - 1
        return self._pages[places], (ends - starts) / self._lengths[places]


class Titles:
    def __init__(self, whole: Objects, own: Objects) -> None:
        """`own` are the `own_titles` of the `whole` ones."""
        self._whole = whole
        self.own = own
        titled = np.flatnonzero(whole)
        self._joined_whole = _Joined(titled, map(fold, whole[titled]))
        self._joined_own = _Joined(titled, own[titled])

    def equal_to(self, query: Query) -> list[int]:
        """The pages whose title is the query, with or without their site's name and their section's number."""
        bare = without_punctuation(fold(query.text))
        if not bare:
            return []
        pattern = ending_pattern(bare)
        candidates = np.union1d(self._joined_whole.find(pattern)[0], self._joined_own.find(pattern)[0])
        return [page for page in candidates.tolist() if bare in map(without_punctuation, self._forms(page))]

    def _forms(self, page: int) -> set[str]:
        return {fold(self._whole[page]), self.own[page], _SECTION_NUMBER.sub("", self.own[page])}

    def coverage(self, query: Query) -> Floats:
        """For each page, the share of its title that is the query's words in a row."""
        pages, found = self._joined_own.find(phrase_pattern(query.words))
        shares = np.zeros(len(self.own), np.float32)
        shares[pages] = found
        return shares
