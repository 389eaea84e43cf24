"""Endless families of pages, such as a calendar's months."""

import calendar
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from antmap.common import urls
from antmap.crawl.pages import Outline

BARREN_PAGES = 100  # eight years of a calendar's empty months
_MOST_COPIES = 2  # /docs and /docs/ may be one page, whose relative links work only from the second
_ANCESTORS = 8  # so a loop of up to four pages shows
_MOST_VARIABLES = 6  # enough to tell the year, month and day of a date apart
_MONTHS = frozenset(name.lower() for name in (*calendar.month_name[1:], *calendar.month_abbr[1:]))
_DIGIT = re.compile(r"\d")
_ESCAPE = re.compile(r"%[0-9a-f]{2}")


class Family(NamedTuple):
    """What URLs share that differ only in numbers, dates and query values, or in the order of their parts."""

    host: str
    names: frozenset[str]
    variables: int


def family_of(url: str) -> Family:
    path, _, query = urls.public(url).lower().partition("?")
    parts = [*path.split("/")[3:], *(field.partition("=")[0] + "=" for field in query.split("&") if field)]
    names = [part for part in parts if part not in _MONTHS and not _DIGIT.search(_ESCAPE.sub("", part))]
    return Family(urls.host(url), frozenset(names), min(len(parts) - len(names), _MOST_VARIABLES))


@dataclass(frozen=True)
class Trail:
    """The pages by which a URL was found."""

    barren: frozenset[Family] = frozenset()  # the families of those since the last that was not barren
    fingerprints: tuple[int, ...] = ()  # of the last few

    @property
    def is_loop(self) -> bool:
        """A server that gives one page for any path makes new URLs of its relative links for ever."""
        return bool(self.fingerprints) and self.fingerprints.count(self.fingerprints[-1]) > _MOST_COPIES


class Traps:
    """A page is barren if its family has shown all of its wording before.

    A trap is a long run of barren pages that only barren pages link to, and that lead to nothing else.
    """

    def __init__(self) -> None:
        self._wording: dict[Family, set[int]] = defaultdict(set)
        self._figures: dict[Family, set[int]] = defaultdict(set)
        self._runs: Counter[Family] = Counter()

    def visit(self, url: str, trail: Trail, page: Outline, *, leads_on: bool) -> Trail:
        """Take note of a page, and return the trail of its links. `leads_on` says that some of them are new."""
        family = family_of(url)
        is_barren = family in self._wording and page.wording <= self._wording[family]
        # A table of results differs from the next only in its figures. So may a month, but that leads on to another.
        is_data = not leads_on and not page.figures <= self._figures[family]
        self._wording[family] |= page.wording
        self._figures[family] |= page.figures
        fingerprints = (*trail.fingerprints, hash((page.wording, page.references)))[-_ANCESTORS:]
        if not is_barren:
            for fruitful in (family, *trail.barren):
                self._runs.pop(fruitful, None)
            return Trail(frozenset(), fingerprints)
        if trail.barren and not is_data:
            self._runs[family] += 1
        return Trail(trail.barren | {family}, fingerprints)

    def holds(self, url: str, trail: Trail) -> bool:
        """Whether a URL seems to be in a trap. A later page may show that it is not."""
        return trail.is_loop or (bool(trail.barren) and self._runs[family_of(url)] >= BARREN_PAGES)
