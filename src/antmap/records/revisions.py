"""What the rows of pages.csv and topics.csv said at earlier revisions, which tells an edited row from an old one.

Of a topic's words only checksums are kept, as they may come from pages that were removed since.
"""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from antmap.common import urls
from antmap.common.arrays import Ints
from antmap.common.respelling import blurs_of, damage_in, tidied
from antmap.records.pages import Pages
from antmap.records.texts import compress, decompress
from antmap.records.topics import Topic, TopicKey, name_key


def checksum(cell: str) -> int:
    return zlib.crc32(tidied(cell).encode(errors="replace"))


class PageRow(NamedTuple):
    topic: int
    subtopic: int
    x: int
    y: int

    @property
    def key(self) -> TopicKey:
        return self.topic, self.subtopic


class TopicRow(NamedTuple):
    """All but `pages` are checksums."""

    name: int
    folded_name: int
    blurred_names: list[int]
    pages: int
    keywords: int
    typical_pages: int

    @classmethod
    def of(cls, topic: Topic) -> Self:
        blurs = [checksum(blur) for blur in blurs_of(tidied(topic.name))]
        lists = checksum("; ".join(topic.keywords)), checksum("; ".join(topic.typical_pages))
        return cls(checksum(topic.name), checksum(name_key(topic.name)), blurs, topic.pages, *lists)

    def is_named(self, cell: str, *, in_any_case: bool = True) -> bool:
        """Whether a cell has this name, or what a spreadsheet makes of it."""
        if checksum(name_key(cell)) == self.folded_name:
            return in_any_case or checksum(cell) == self.name or cell in ("TRUE", "FALSE")
        damage = damage_in(cell)
        return damage is not None and checksum(damage) in self.blurred_names


@dataclass(frozen=True, slots=True)
class Step:
    """The rows that changed when the atlas left a revision, by an edit or by undo, as they were until then."""

    revision: int
    zstd: bytes

    def rows(self) -> tuple[dict[str, PageRow], dict[TopicKey, TopicRow | None]]:
        """None for a topic that was not there yet."""
        stored = json.loads(decompress([self.zstd])[0])
        ids, *columns = stored["pages"]
        topics = {tuple(key): row and TopicRow(*row) for key, row in stored["topics"]}
        return dict(zip(ids, map(PageRow, *columns), strict=True)), topics


def _changed_rows(old: Pages, new: Pages) -> Ints:
    if new is old:
        return np.zeros(0, np.int64)
    rows = np.minimum(np.searchsorted(new.key, old.key), len(new) - 1)
    differs = new.key[rows] != old.key
    for name in PageRow._fields:
        differs |= getattr(new, name)[rows] != getattr(old, name)
    return np.flatnonzero(differs)


def step_between(revision: int, old: Pages, old_topics: Sequence[Topic], new: Pages, topics: Sequence[Topic]) -> Step:
    changed_pages = old.take(_changed_rows(old, new))
    ids = list(map(urls.public, changed_pages.id))  # format 1 kept tokens in ids
    pages = [ids, *(getattr(changed_pages, name).tolist() for name in PageRow._fields)]

    before = {topic.key: topic for topic in old_topics}
    after = {topic.key: topic for topic in topics}
    changed = [key for key in sorted(before | after) if before.get(key) != after.get(key)]
    topic_rows = [(key, TopicRow.of(before[key]) if key in before else None) for key in changed]
    stored = json.dumps({"pages": pages, "topics": topic_rows}, separators=(",", ":"), default=int)
    return Step(revision, compress([stored])[0])
