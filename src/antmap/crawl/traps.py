"""Endless families of pages, such as a calendar's months."""

import re
from collections import Counter, defaultdict

BARREN_PAGES = 100  # eight years of a calendar's empty months
_NUMBER_OR_VALUE = re.compile(r"\d+|(?<==)[^&]*")
_LOOPING_PATH = re.compile(r"((?:/[^/]+){1,3})\1{3}")


def shape(url: str) -> str:
    """What the URLs of one family share."""
    root, _, rest = url.partition("//")[2].partition("/")
    return f"{root}/{_NUMBER_OR_VALUE.sub('*', rest)}"


class Traps:
    """A page is barren if its family has shown all of its words before. A trap is many that lead to each other."""

    def __init__(self) -> None:
        self._words: dict[str, set[int]] = defaultdict(set)
        self._followed: Counter[str] = Counter()
        self.stopped: set[str] = set()

    def is_barren(self, url: str, words: set[str]) -> bool:
        family = shape(url)
        if "*" not in family:
            return False
        known = self._words[family]
        hashes = set(map(hash, words))
        is_barren = hashes <= known
        known |= hashes
        return is_barren

    def allows(self, url: str, from_barren: bool) -> bool:
        """Whether to follow a link that has not been seen before."""
        family = shape(url)
        if "*" in family:
            self._followed[family] += from_barren
        if _LOOPING_PATH.search(url.partition("?")[0]) or (from_barren and self._followed[family] > BARREN_PAGES):
            self.stopped.add(family)
            return False
        return True
