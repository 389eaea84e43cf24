"""What a run finds: the records that are stored, and from which every report is drawn."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from antmap.page import Skip
from antmap.settings import Settings

ATLAS_FILE = "atlas.sqlite"
DRAWN_FILES = ("pages.csv", "topics.csv", "skipped.csv", "map.png", "map.html")


@dataclass(slots=True, kw_only=True)
class PlacedPage:
    """A page with its topic and its cell on the map."""

    id: str
    url: str
    title: str
    topic: int
    topic_name: str
    subtopic: int | None = None
    subtopic_name: str = ""
    confidence: float
    x: int
    y: int
    language: str
    date: str
    word_count: int
    duplicate_of: str = ""
    flags: list[str] = field(default_factory=list)
    source: str
    excerpt: str
    kept: dict[str, str] = field(default_factory=dict)
    position: int  # among all inputs, skipped ones too


@dataclass(slots=True, kw_only=True)
class Topic:
    """A topic, or with a `subtopic` number a part of one."""

    topic: int
    subtopic: int | None = None
    name: str
    pages: int
    keywords: list[str]
    typical_pages: list[str]  # ids, the most typical first


@dataclass(frozen=True, slots=True)
class SourceRecord:
    name: str
    key: str  # a hash of its path, or of its pages if it has none


@dataclass(kw_only=True)
class Result:
    pages: list[PlacedPage]  # in the order of the input
    topics: list[Topic]
    skipped: list[Skip]
    non_pages: Mapping[str, int]
    sources: list[SourceRecord]
    settings: Settings
    notes: list[str]  # what the user should know about this run, such as the columns that were used
