"""What a run finds: the records that are stored, and from which every report is drawn."""

import os
from dataclasses import dataclass, field, fields, replace
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from antmap.errors import UsageError
from antmap.page import Skip
from antmap.settings import Settings

if TYPE_CHECKING:
    from antmap.index import Index

ATLAS_FILE = "atlas.sqlite"
DRAWN_FILES = ("pages.csv", "topics.csv", "skipped.csv", "map.png", "map.html")


@dataclass(slots=True)
class PlacedPage:
    """A page with its topic and its cell on the map."""

    id: str
    url: str = ""
    title: str = ""
    topic: int = 0
    topic_name: str = ""
    subtopic: int | None = None
    subtopic_name: str = ""
    confidence: float = 0.0
    x: int = 0
    y: int = 0
    language: str = ""
    date: str = ""
    word_count: int = 0
    duplicate_of: str = ""
    flags: list[str] = field(default_factory=list)
    source: str = ""
    excerpt: str = ""
    words: list[str] = field(default_factory=list)  # those that most tie it to its topic
    similar: list[str] = field(default_factory=list)  # ids, the most similar first
    links_in: int = 0  # from other pages of the atlas
    links_out: int = 0
    fits_section: str = ""  # where the text of a misfiled page belongs
    file: str = ""  # its path within its source's folder
    kept: dict[str, str] = field(default_factory=dict)
    position: int = 0  # among all inputs, skipped ones too


_PAGE_VALUES = attrgetter(*(column.name for column in fields(PlacedPage)))


@dataclass(slots=True)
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

    @property
    def number(self) -> str:
        """As the user names it: "3", or "3.1" for a subtopic."""
        return str(self.topic) if self.subtopic is None else f"{self.topic}.{self.subtopic}"


def find_topic(topics: list[Topic], number: int | str) -> Topic:
    for topic in topics:
        if topic.number == str(number):
            return topic
    numbers = [topic.number for topic in topics if topic.subtopic is None]
    listed = ", ".join(numbers) if len(numbers) < 30 else f"{numbers[0]} to {numbers[-1]}"
    raise UsageError(f"there is no topic {number}; the topics are {listed}")


@dataclass(frozen=True, slots=True)
class LinkSuggestion:
    """Two very similar pages of one site, of which neither links to the other."""

    page: str
    other: str
    similarity: float


@dataclass(frozen=True, slots=True)
class SourceRecord:
    name: str
    key: str  # a hash of its path, or of its pages if it has none
    folder: str = ""  # where its pages lie as files, if they do; stored only as a path from the atlas

    def path_from(self, start: Path) -> str:
        """The way to `folder` from another; "" if that would spell out where it is on this machine."""
        here, there = start.resolve(), Path(self.folder)
        if not self.folder or here.parts[:2] != there.parts[:2]:
            return ""
        return Path(os.path.relpath(there, here)).as_posix()


@dataclass(frozen=True, kw_only=True)
class Growth:
    """What adding pages changed. The lists hold ids."""

    added: list[str]
    updated: list[str]
    removed: list[str]
    unchanged: int
    older: list[str]  # the atlas has a later capture of these, and keeps it
    off_topic: list[str]  # of the added and updated
    new_topics: list[Topic]
    skipped: list[Skip]
    notes: list[str]
    labels: list[int]  # a topic for each input, in order; -1 for one that was skipped


@dataclass(kw_only=True)
class Result:
    pages: list[PlacedPage]  # in an order that the input's does not affect; added pages come last
    topics: list[Topic]  # each topic is followed by its subtopics
    skipped: list[Skip]
    link_suggestions: list[LinkSuggestion]
    sources: list[SourceRecord]
    settings: Settings
    non_pages: dict[str, int]
    notes: list[str]  # what the user should know about this run, such as the columns that were used
    versions: dict[str, str]  # of all that decides how pages are read
    inputs: int  # pages and skips, and pages that were removed since
    changes: list[str] = field(default_factory=list)  # since the pages were clustered; a new run would undo them
    topics_ever: int = 0  # a topic's number is never given to another, until the topics are cut anew
    index: "Index | None" = None  # None only where it was not needed, and so not loaded

    @property
    def main_topics(self) -> list[Topic]:
        return [topic for topic in self.topics if topic.subtopic is None]

    def pages_as_given(self) -> list[PlacedPage]:
        return sorted(self.pages, key=attrgetter("position"))

    def copy(self) -> "Result":
        """One whose records can be changed, so that a change which fails half way leaves this one whole."""
        pages = [PlacedPage(*_PAGE_VALUES(page)) for page in self.pages]
        topics = [replace(topic) for topic in self.topics]
        return replace(self, pages=pages, topics=topics, sources=list(self.sources), index=replace(self.contents))

    @property
    def contents(self) -> "Index":
        assert self.index is not None
        return self.index
