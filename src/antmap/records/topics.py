"""Topics and subtopics."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from antmap.common.errors import UsageError
from antmap.common.wording import first_few

NO_SUBTOPIC = -1
_MOST_LISTED = 30  # more numbers would not fit on a line
_LONGEST_NAME = 200  # ample for a heading; more is likely a text that was pasted by mistake

TopicKey: TypeAlias = tuple[int, int]
"""A topic's number, and a subtopic's or NO_SUBTOPIC. Sorted by these, each topic is followed by its subtopics."""

Topics: TypeAlias = int | str | Iterable[int | str] | None
"""One topic or several, as the user gives them."""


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
    is_category: bool = False  # it is one of the user's own, which `regroup` fills anew
    is_made_by_hand: bool = False  # it began with pages that the user moved there, and `regroup` keeps it whole

    @property
    def number(self) -> str:
        """As the user names it: "3", or "3.1" for a subtopic."""
        return str(self.topic) if self.subtopic is None else f"{self.topic}.{self.subtopic}"

    @property
    def key(self) -> TopicKey:
        return self.topic, NO_SUBTOPIC if self.subtopic is None else self.subtopic

    def as_gap(self) -> "Topic":
        """What is left of a category that has no page."""
        return Topic(self.topic, name=self.name, is_renamed=True, description=self.description, is_category=True)


def as_topics(given: Topics) -> list[int | str]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def name_key(name: str) -> str:
    """Names with the same key are the same to a user."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def checked_name(name: str) -> str:
    """A name as the user gave it, on one line."""
    name = " ".join(name.encode(errors="replace").decode().split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise UsageError(f"a name must have 1 to {_LONGEST_NAME} characters")
    return name


def topics_named(topics: Sequence[Topic], name: str) -> list[Topic]:
    """The topics that have this name, or else the subtopics."""
    named = [topic for topic in topics if name_key(topic.name) == name_key(name)]
    return [topic for topic in named if topic.subtopic is None] or named


def find_topic(topics: Sequence[Topic], number: int | str) -> Topic:
    """By its number, or else by its name."""
    for topic in topics:
        if topic.number == str(number):
            return topic
    named = topics_named(topics, number) if isinstance(number, str) else []
    if len(named) > 1:
        raise UsageError(f"the topics {first_few([topic.number for topic in named])} are all named {number!r}")
    if named:
        return named[0]
    numbers = [topic.number for topic in topics if topic.subtopic is None]
    listed = ", ".join(numbers) if len(numbers) < _MOST_LISTED else f"{numbers[0]} to {numbers[-1]}"
    shown = number if str(number).replace(".", "").isdecimal() else repr(number)
    raise UsageError(f"there is no topic {shown}; the topics are {listed}")


def gap_notes(gaps: Sequence[Topic]) -> list[str]:
    """One line, so that no gap is cut off among other notes; none if there is no gap."""
    names = ", ".join(f"{gap.topic} ({gap.name})" for gap in gaps)
    return [f"{'A gap' if len(gaps) == 1 else 'Gaps'} in your categories: no page fits {names}."] if gaps else []
