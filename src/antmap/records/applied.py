"""What `apply` tells the user. Topics are given by number: "3", or "3.1" for a subtopic."""

from dataclasses import dataclass

from antmap.records.topics import Topic


@dataclass(frozen=True, slots=True)
class PageMove:
    id: str
    old_topic: str
    topic: str


@dataclass(frozen=True, slots=True)
class Renaming:
    topic: str
    old_name: str
    name: str


@dataclass(frozen=True, slots=True)
class Applied:
    """What an edited file changed."""

    moved: list[PageMove]
    renamed: list[Renaming]
    new_topics: list[Topic]
