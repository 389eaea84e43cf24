"""Topics and subtopics."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from antmap.common.errors import UsageError

NO_SUBTOPIC = -1
_MOST_LISTED = 30  # more numbers would not fit on a line

TopicKey: TypeAlias = tuple[int, int]
"""A topic's number, and a subtopic's or NO_SUBTOPIC. Sorted by these, each topic is followed by its subtopics."""


@dataclass(frozen=True, slots=True)
class Topic:
    """A topic, or with a `subtopic` number a part of one."""

    topic: int
    subtopic: int | None = None
    name: str = ""
    pages: int = 0
    keywords: list[str] = field(default_factory=list)
    typical_pages: list[str] = field(default_factory=list)  # ids, the most typical first
    is_renamed: bool = False
    links_inside: int = 0  # from its pages to others of its pages
    links_outside: int = 0  # from its pages to other pages of the atlas
    orphans: int = 0  # its pages to which no page links
    colour: str = ""  # on the maps, as "#4477aa"; a subtopic has none, and is drawn in a shade of its topic's
    description: str = ""  # one line, from a categories file or a language model
    is_category: bool = False  # it is one of the user's own, which `regroup` keeps

    @property
    def number(self) -> str:
        """As the user names it: "3", or "3.1" for a subtopic."""
        return str(self.topic) if self.subtopic is None else f"{self.topic}.{self.subtopic}"

    @property
    def key(self) -> TopicKey:
        return self.topic, NO_SUBTOPIC if self.subtopic is None else self.subtopic


def find_topic(topics: Sequence[Topic], number: int | str) -> Topic:
    for topic in topics:
        if topic.number == str(number):
            return topic
    numbers = [topic.number for topic in topics if topic.subtopic is None]
    listed = ", ".join(numbers) if len(numbers) < _MOST_LISTED else f"{numbers[0]} to {numbers[-1]}"
    raise UsageError(f"there is no topic {number}; the topics are {listed}")
