"""The links of pages, and those of them that lead to other pages."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from antmap.common.arrays import Bools, Ints, offsets, spans

NO_ADDRESS = 0


class Addresses:
    """What the hashes by which links may know some pages say about those pages."""

    def __init__(self, table: Ints) -> None:
        """A row a page: its path as a file, its URL, the URL that it claims, that of a mirror's folder, and its id."""
        self._paths, self._sure_urls, self._claimed_urls, _, self._ids = table.T

    @property
    def has_sure_url(self) -> Bools:
        is_sure: Bools = self._sure_urls != NO_ADDRESS
        return is_sure

    @property
    def urls(self) -> Ints:
        hashes: Ints = np.where(self.has_sure_url, self._sure_urls, self._claimed_urls)
        return hashes

    @property
    def is_file(self) -> Bools:
        has_path: Bools = self._paths != NO_ADDRESS
        return has_path

    @property
    def is_capture(self) -> Bools:
        is_neither_file_nor_row: Bools = (self._paths == NO_ADDRESS) & (self._ids == NO_ADDRESS)
        return is_neither_file_nor_row

    @property
    def own_ids(self) -> Ints:
        """For each row of a table whose id is not its URL, the hash of that id; else NO_ADDRESS."""
        return np.where(self._ids == self.urls, NO_ADDRESS, self._ids)


@dataclass(frozen=True)
class Links:
    """The links of many pages, end to end. A target is the hash of an address, in the pile or not."""

    counts: Ints  # for each page
    targets: Ints
    anchors: Ints  # each is an index into anchor_texts
    anchor_texts: list[str]

    def take(self, pages: Ints) -> "Links":
        chosen = spans(self._starts[pages], self.counts[pages])
        return Links(self.counts[pages], self.targets[chosen], self.anchors[chosen], self.anchor_texts)

    def without_unused_texts(self) -> "Links":
        # The first text is the empty one, which links to unknown pages have.
        used, numbers = np.unique(np.append(0, self.anchors), return_inverse=True)
        texts = [self.anchor_texts[anchor] for anchor in used.tolist()] if self.anchor_texts else [""]
        return Links(self.counts, self.targets, numbers[1:].astype(np.int32), texts)

    @property
    def origins(self) -> Ints:
        """For each link, the page that has it."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    def of(self, page: int) -> Ints:
        return self.targets[self._starts[page] : self._starts[page + 1]]

    @cached_property
    def _starts(self) -> Ints:
        return offsets(self.counts)

    def find(self, addresses: Ints) -> Ints:
        """For each link, the page that has its target among its `addresses` (pages, the surest first), or -1."""
        if not len(self.targets):
            return np.zeros(0, np.int64)
        found = _look_up(self.targets, addresses)
        missed = found < 0
        found[missed] = _look_up(in_any_spelling(self.targets[missed]), in_any_spelling(addresses))
        return found


def in_any_spelling(hashes: Ints) -> Ints:
    """Without the last two bits, which tell the hashes of "a/default.html" and "a.html" from that of "a/"."""
    return hashes >> 2


def _look_up(targets: Ints, addresses: Ints) -> Ints:
    known, first = np.unique(addresses.T, return_index=True)
    places = np.minimum(known.searchsorted(targets), len(known) - 1)
    return np.where(known[places] == targets, first[places] % len(addresses), -1)


def join_links(parts: list[Links]) -> Links:
    starts = offsets(np.array([len(part.anchor_texts) for part in parts]))
    return Links(
        np.concatenate([part.counts for part in parts]),
        np.concatenate([part.targets for part in parts]),
        np.concatenate([part.anchors + start for part, start in zip(parts, starts.tolist(), strict=False)]),
        [text for part in parts for text in part.anchor_texts],
    )


@dataclass(frozen=True)
class Edges:
    """The links between pages of the pile, each pair once."""

    origins: Ints
    targets: Ints
    anchors: Ints
