"""How an atlas knows the pages that the user removed. It keeps only hashes of them."""

from dataclasses import dataclass

import numpy as np

from antmap.common import urls
from antmap.common.arrays import Bools, Ints, mix, unique_hashes
from antmap.records.index import NO_IDENTITY, Index
from antmap.records.links import Addresses
from antmap.records.pages import Pages

_NO_MARK = 0


def _marks(pages: Pages, index: Index, rows: Ints, by_date: Bools) -> Ints:
    """(pages, 2): a hash of each page's id within its source, or without an id of its text; and one of its URL.

    As when pages replace each other, a URL tells nothing if it is only claimed, or if the page has an id of its own.
    """
    addresses = Addresses(index.addresses[rows])
    of_text = mix(index.fingerprints[rows].view(np.uint64) + mix(index.sources[rows])).view(np.int64)
    identities = index.identities[rows].view(np.int64)
    of_source = np.where((identities == NO_IDENTITY) | by_date, of_text, identities)
    has_url = addresses.has_sure_url & (addresses.own_ids == 0) & ~by_date
    return np.column_stack([of_source, np.where(has_url, unique_hashes(map(urls.loose, pages.url[rows])), _NO_MARK)])


def _is_one_of_captures(index: Index, rows: Ints, sources_with_all_captures: list[int]) -> Bools:
    return Addresses(index.addresses[rows]).is_capture & np.isin(index.sources[rows], sources_with_all_captures)


@dataclass(frozen=True)
class Removals:
    marks: Ints  # in order

    @classmethod
    def none(cls) -> "Removals":
        return cls(np.zeros(0, np.int64))

    def with_pages(self, pages: Pages, index: Index, rows: Ints, all_captures: list[int]) -> "Removals":
        """`all_captures` are the sources in which each capture of a URL is a page of its own."""
        marks = _marks(pages, index, rows, _is_one_of_captures(index, rows, all_captures))
        return Removals(np.union1d(self.marks, marks[marks != _NO_MARK]))

    def has(self, pages: Pages, index: Index, rows: Ints, all_captures: list[int]) -> Bools:
        marks = _marks(pages, index, rows, _is_one_of_captures(index, rows, all_captures))
        return np.isin(marks[:, 0], self.marks) | np.isin(marks[:, 1], self.marks)
