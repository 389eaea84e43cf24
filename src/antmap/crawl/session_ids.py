"""URLs that are one page under many session ids."""

import re
from collections import defaultdict
from collections.abc import Iterator

from antmap.common.tokens import Stripped, strip_tokens

# A value with its field's name, or a part of the path with the one before it.
_ID = re.compile(r"(?<=[/?&;])(?=([\w.:-]*[=/])((?=[a-z-]*\d)[a-z0-9-]{8,})(?:[/?&;]|$))", re.IGNORECASE)
_KNOWN = "token"  # the place of any value that `strip_tokens` is unsure of
_PAGES_OF_PROOF = 3  # two may be the print view and the edit form of documents that the id does choose


def identity(url: str) -> Stripped:
    """The same for URLs that differ only in fields which never choose a page, such as `jsessionid`."""
    return strip_tokens(url)


def _ids(url: str) -> Iterator[tuple[str, str]]:
    """For each value that may be a session id, its place and the URL without it."""
    plain, unsure = strip_tokens(url)
    if unsure:
        yield _KNOWN, plain
    for found in _ID.finditer(plain):
        yield found[1], plain[: found.start(2)] + plain[found.end(2) :]


class SessionIds:
    """Learns where a site has its session id: several pages each stay the same when the value there changes."""

    def __init__(self) -> None:
        self._first: dict[tuple[str, str], int] = {}
        self._same: dict[str, set[str]] = defaultdict(set)
        self._different: dict[str, set[str]] = defaultdict(set)

    def visit(self, url: str, wording: int) -> None:
        for place, rest in _ids(url):
            if (place, rest) not in self._first:
                self._first[place, rest] = wording
            elif self._first[place, rest] != wording:
                self._different[place].add(rest)
                self._same[place].discard(rest)
            elif rest not in self._different[place]:
                self._same[place].add(rest)

    def is_repeat(self, url: str) -> bool:
        """Whether the page was fetched under another id."""
        return any(self._is_session(place) and self._was_fetched(place, rest) for place, rest in _ids(url))

    def _is_session(self, place: str) -> bool:
        # A few pages, such as "who is online", change by themselves.
        return len(self._same[place]) >= _PAGES_OF_PROOF + 2 * len(self._different[place])

    def _was_fetched(self, place: str, rest: str) -> bool:
        if place == _KNOWN:
            return (place, rest) in self._first and rest not in self._different[place]
        return rest in self._same[place]  # any other value may be a page's own id, so each page needs its own proof
