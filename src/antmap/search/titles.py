"""Which pages have a query as their title, or in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from antmap.common.arrays import Floats, offsets
from antmap.search.query import BETWEEN_TEXTS, Query, fold, phrase_pattern, without_punctuation

_SEPARATOR = re.compile(r"\s+(?:[-–—·•»]|::)\s+|\s*\|\s*")
_SECTION_NUMBER = re.compile(r"^(?:(?:chapter|appendix|part)\s+)?(?:\d+|[a-z])(?:\.\d+)*\.\s+")
_LEAST_PAGES_OF_A_SITE = 5  # fewer titles may start or end alike because they have one subject


class Titles:
    def __init__(self, titles: Sequence[str]) -> None:
        whole = [fold(title) for title in titles]
        self.own = _without_site_names(whole)
        self._joined = BETWEEN_TEXTS.join(self.own)
        self._lengths = np.array([len(title) for title in self.own], np.int64)
        self._starts = offsets(self._lengths + len(BETWEEN_TEXTS))
        self._pages: dict[str, list[int]] = defaultdict(list)
        for page, (title, own) in enumerate(zip(whole, self.own, strict=True)):
            for form in {title, own, _SECTION_NUMBER.sub("", own)} - {""}:
                self._pages[without_punctuation(form)].append(page)

    def equal_to(self, query: Query) -> list[int]:
        """The pages whose title is the query, with or without their site's name and their section's number."""
        return self._pages.get(without_punctuation(fold(query.text)), [])

    def coverage(self, query: Query) -> Floats:
        """For each page, the share of its title that is the query's words in a row."""
        found = [match.span() for match in phrase_pattern(query.words).finditer(self._joined)]
        starts, ends = np.array(found, np.int64).reshape(-1, 2).T
        pages = np.searchsorted(self._starts, starts, side="right") - 1
        shares = np.zeros(len(self.own), np.float32)
        shares[pages] = (ends - starts) / self._lengths[pages]
        return shares


def _without_site_names(titles: Sequence[str]) -> list[str]:
    """A site's name is a last or first part that many titles share, as in "Prices | Goat Farm"."""
    split = [_SEPARATOR.split(title) for title in titles]
    for end in -1, 0:
        uses = Counter(parts[end] for parts in split if len(parts) > 1)
        for parts in split:
            if len(parts) > 1 and uses[parts[end]] >= _LEAST_PAGES_OF_A_SITE:
                del parts[end]
    return [" - ".join(parts) for parts in split]
