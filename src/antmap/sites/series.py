"""Series: pages of one form, such as release notes or source listings, which a reader takes as one topic."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from antmap.common.arrays import Bools, Ints
from antmap.partition.number import has_sharp_parts
from antmap.vectors.scents import Space

_VERSION_OR_DATE = re.compile(r"\d+(?:[./-]\d+)+")
_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"[^\W\d_]+")
_LEAST_PAGES = 8
_LEAST_SHARE = 0.02  # of the pile; a smaller series takes no topic's room
_MOST_SHARE = 0.9  # a pile that is all series is to be sorted like any other
_OWN_NEIGHBOURS = 0.6  # the share of its pages' nearest pages that are in it; "Lesson 12" may be on any subject
_NEAREST = 3


def _by_title(titles: Sequence[str], least: float) -> list[list[int]]:
    """The pages whose titles differ only in their numbers, the largest set first."""
    patterns: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for page, title in enumerate(titles):
        if _NUMBER.search(title) and (words := tuple(_WORD.findall(title.lower()))):
            patterns[words].append(page)
    found = [pages for pages in patterns.values() if len({titles[page] for page in pages}) >= least]
    return sorted(found, key=len, reverse=True)


def _is_dated(titles: Sequence[str], pages: Iterable[int]) -> bool:
    """Whether these titles differ in a version or a date, and not only in a number that counts them."""
    versions = [tuple(_VERSION_OR_DATE.findall(titles[page])) for page in pages]
    return 2 * len(set(versions)) > len(versions)


def has_series_title(titles: Sequence[str]) -> Bools:
    is_in_series = np.zeros(len(titles), bool)
    for pages in _by_title(titles, _LEAST_PAGES):
        is_in_series[pages] = _is_dated(titles, pages)
    return is_in_series


def numbered_sets(titles: Sequence[str]) -> Ints:
    """For each page, which long set of titles that differ only in their numbers it is in; else -1."""
    sets = np.full(len(titles), -1)
    for number, pages in enumerate(_by_title(titles, _LEAST_PAGES)):
        sets[pages] = number
    return sets


def find_series(titles: Sequence[str], is_code: Bools, space: Space) -> list[Ints]:
    """The rows of each series. No row is in two."""
    least = max(_LEAST_PAGES, _LEAST_SHARE * len(titles))
    series: list[Ints] = [np.flatnonzero(is_code)] if is_code.sum() >= least else []
    for listed in _by_title(titles, least):
        pages = np.setdiff1d(listed, series[0]) if series else np.array(listed)
        if len(pages) < least or np.isin(space.neighbours[pages, :_NEAREST], pages).mean() < _OWN_NEIGHBOURS:
            continue
        if _is_dated(titles, pages.tolist()) or not has_sharp_parts(space.take(pages)):
            series.append(pages)
    return series if sum(map(len, series)) <= _MOST_SHARE * len(titles) else []
