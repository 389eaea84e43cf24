"""The pages of an atlas that new pages may match or copy.

A first small batch is looked up by one pass over the atlas, which is far quicker than to build tables for many.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

import numpy as np

from antmap.common import urls
from antmap.common.arrays import Ints, row_blocks, spans
from antmap.records.index import Index
from antmap.records.pages import Pages
from antmap.text.copies import CopyFinder

_FEW_KEYS = 20  # a pass for each takes about a fiftieth of the time that a table does
_FEW_SKETCHES = 200  # their bands fill a tenth of the sieve
_RUN = re.compile(r"[^\W_]+")


class HashLookup:
    def __init__(self, hashes: Ints) -> None:
        self._hashes = hashes

    @cached_property
    def _sorted(self) -> tuple[Ints, Ints]:
        order = np.argsort(self._hashes)
        return order, self._hashes[order]

    def find(self, new: Ints) -> Ints:
        """The pages that have one of these hashes."""
        if len(new) <= _FEW_KEYS:
            return np.flatnonzero(np.isin(self._hashes, new))
        order, hashes = self._sorted
        new = np.unique(new)
        starts = hashes.searchsorted(new)
        return order[spans(starts, hashes.searchsorted(new, "right") - starts)]


class UrlLookup:
    def __init__(self, pages: Pages) -> None:
        self._pages = pages
        self._is_first = True

    @cached_property
    def _of_all(self) -> dict[str, list[int]]:
        return self._table(np.flatnonzero(self._pages.url))

    def _table(self, rows: Ints) -> dict[str, list[int]]:
        table = defaultdict(list)
        for row, url in zip(rows.tolist(), self._pages.url[rows], strict=True):
            table[urls.loose(url)].append(row)
        return table

    def find(self, new_urls: Collection[str]) -> list[int]:
        """The pages that have one of these URLs, in any `loose` spelling."""
        wanted = set(map(urls.loose, new_urls)) - {""}
        if not wanted:
            return []
        is_first, self._is_first = self._is_first, False
        table = self._table(self._sifted(wanted)) if is_first and len(wanted) <= _FEW_KEYS else self._of_all
        return [row for url in wanted for row in table.get(url, ())]

    def _sifted(self, wanted: set[str]) -> Ints:
        """Every spelling of a URL has the words of its loose one after the host, unless it escapes some letter."""
        old_urls = self._pages.url.tolist()
        found = set()
        for url in wanted:
            rows = list(range(len(old_urls)))
            for word in reversed(_RUN.findall(url.partition("/")[2])):
                rows = [row for row in rows if word in old_urls[row] or "%" in old_urls[row]]
            found.update(rows)
        return np.array(sorted(found), np.int64)


class CopyLookup:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._is_first = True

    @cached_property
    def _of_all(self) -> CopyFinder:
        return CopyFinder(self._index.fingerprints, self._index.sketches)

    def find(self, new: Index, excluded: Ints) -> Ints:
        """As `CopyFinder.find`."""
        is_first, self._is_first = self._is_first, False
        if not is_first or len(excluded) > _FEW_SKETCHES:
            return self._of_all.find(new.fingerprints, new.sketches, excluded)
        rows = self._sharing_a_key(new)
        if not len(rows):
            return np.full(len(excluded), -1)
        finder = CopyFinder(self._index.fingerprints[rows], self._index.view("sketches")[rows])
        places = np.where(np.isin(excluded, rows), rows.searchsorted(excluded), -1)
        found = finder.find(new.fingerprints, new.sketches, places)
        return np.where(found < 0, -1, rows[found])

    def _sharing_a_key(self, new: Index) -> Ints:
        bands = np.setdiff1d(new.sketches.view(np.uint64), np.zeros(1, np.uint64))  # short pages have only zeros
        sieve = np.zeros(1 << 16, bool)
        sieve[bands.astype(np.uint16)] = True
        shares = np.isin(self._index.fingerprints, new.fingerprints)
        sketches = self._index.view("sketches")
        for some in row_blocks(len(shares)):
            old_bands = sketches[some].view(np.uint64)
            places = np.flatnonzero(sieve.take(old_bands.astype(np.uint16)))
            places = places[np.isin(old_bands.ravel()[places], bands)]
            shares[some.start + places // old_bands.shape[1]] = True
        return np.flatnonzero(shares)
