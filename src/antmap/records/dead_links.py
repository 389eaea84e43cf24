"""The links that led to no page when they were read. Other links are kept only as hashes, without their exact URL."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from antmap.common.arrays import Bools, Ints, factorise


class DeadLink(NamedTuple):
    key: int  # of the page that has it
    target: str  # a URL, or the path of a missing file within the page's source
    anchor: str
    in_menu: bool


@dataclass(frozen=True)
class DeadLinks:
    """By column, with each text once, since a link in a footer is on every page."""

    keys: Ints
    targets: Ints  # into `texts`, as the anchors are
    anchors: Ints
    in_menu: Bools
    texts: list[str]

    @classmethod
    def of(cls, links: Iterable[DeadLink]) -> Self:
        rows = sorted(links)
        texts, numbers = factorise(text for link in rows for text in (link.target, link.anchor))
        return cls(
            keys=np.array([link.key for link in rows], np.int64),
            targets=numbers[::2].astype(np.int32),
            anchors=numbers[1::2].astype(np.int32),
            in_menu=np.array([link.in_menu for link in rows], bool),
            texts=texts,
        )

    def __iter__(self) -> Iterator[DeadLink]:
        targets = map(self.texts.__getitem__, self.targets.tolist())
        anchors = map(self.texts.__getitem__, self.anchors.tolist())
        return map(DeadLink, self.keys.tolist(), targets, anchors, self.in_menu.tolist())

    def without(self, keys: Ints) -> Self:
        """Without the links of these pages, and without any text that only those had."""
        is_dropped = np.isin(self.keys, keys)
        return self.of(compress(self, ~is_dropped)) if is_dropped.any() else self

    def updated(self, read: "DeadLinks", keys: dict[int, int]) -> Self:
        """With the links of pages that were read anew. `keys` lead from theirs in `read` to theirs here."""
        fresh = (link._replace(key=keys[link.key]) for link in read if link.key in keys)
        return self.of([*self.without(np.fromiter(keys.values(), np.int64)), *fresh])
