"""The pages of an atlas: by column for antmap's own work, and by row for its users."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, Self

import numpy as np

from antmap.common.arrays import Bools, Floats, Ints, Objects, objects
from antmap.common.lazy import Lazy
from antmap.records.topics import NO_SUBTOPIC, Topic, TopicKey

# The columns of pages.csv, in order.
PAGE_COLUMNS = (
    *("id", "url", "title", "topic", "topic_name", "subtopic", "subtopic_name", "confidence", "x", "y"),
    *("language", "date", "word_count", "duplicate_of", "flags", "source"),
)
# These follow the kept ones, and give way to one of their name.
LATER_COLUMNS = ("site", "published", "kind", "translation_of")
CONTENT = "content"
LISTING = "listing"


@dataclass(frozen=True, slots=True)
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
    site: str = ""  # its URL's host, else its source's name
    published: str = ""  # the date that the page itself states; `date` is the time of capture
    kind: str = CONTENT  # or LISTING, for a tag, archive, index, contents or search page
    translation_of: str = ""
    why: str = ""  # the reasons for its flags
    flag_strength: float = 0.0  # from 0 to 1: how far past its limit its strongest flag is
    is_pinned: bool = False  # the user placed it, so it stays with its topic


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Pages(Lazy):
    """An array for each field of `PlacedPage` but the topics' names. No array is ever changed in place.

    The order is one that the input's order does not affect, and added pages come last.
    """

    key: Ints  # rising; names the page's rows in atlas.sqlite
    id: Objects
    url: Objects
    title: Objects
    topic: Ints
    subtopic: Ints  # NO_SUBTOPIC where it has none
    confidence: Floats
    x: Ints
    y: Ints
    language: Objects
    date: Objects
    word_count: Ints
    duplicate_of: Objects
    flags: Objects
    source: Objects
    excerpt: Objects
    words: Objects
    similar: Objects
    links_in: Ints
    links_out: Ints
    fits_section: Objects
    file: Objects
    kept: Objects
    position: Ints
    site: Objects
    published: Objects
    kind: Objects
    translation_of: Objects
    why: Objects
    flag_strength: Floats
    is_pinned: Bools
    has_text: Bools  # whether the atlas keeps its text

    def __len__(self) -> int:
        return len(self.key)

    @classmethod
    def start(cls, count: int, **known: Any) -> Self:
        """Pages with the `known` columns. The others are blank, for later steps to fill."""
        blank = PlacedPage("")
        columns = {"subtopic": np.full(count, NO_SUBTOPIC), **known}
        for name in cls.__dataclass_fields__.keys() - columns.keys():
            value = getattr(blank, name)
            one = np.array([value]) if isinstance(value, int | float) else objects([value])
            columns[name] = np.broadcast_to(one, count)  # takes no room
        return cls(**columns)

    @property
    def cells(self) -> Ints:
        """(pages, 2)"""
        return np.column_stack([self.x, self.y])

    @property
    def is_listing(self) -> Bools:
        is_listing: Bools = self.kind == LISTING
        return is_listing

    def rows_in(self, key: TopicKey) -> Ints:
        """The pages of a topic, or of a subtopic."""
        topic, subtopic = key
        is_in_topic = self.topic == topic
        return np.flatnonzero(is_in_topic if subtopic == NO_SUBTOPIC else is_in_topic & (self.subtopic == subtopic))

    def at_cells(self, cells: Ints) -> "Pages":
        return self.replace(x=cells[:, 0], y=cells[:, 1])

    def take(self, rows: Ints) -> "Pages":
        """These pages, in this order. Each column is cut when it is first used."""
        return Pages.deferred(lambda name: self.view(name)[rows]).replace(key=self.key[rows])

    def followed_by(self, others: "Pages") -> "Pages":
        names = self.__dataclass_fields__
        return Pages(**{name: np.concatenate([getattr(self, name), getattr(others, name)]) for name in names})

    def with_values(self, rows: Ints, **values: Any) -> "Pages":
        """The same pages, with new values in some rows of some columns."""
        columns = {name: getattr(self, name).copy() for name in values}
        for name, column in columns.items():
            column[rows] = values[name]
        return self.replace(**columns)

    def as_given(self) -> "Pages":
        """In the order of the input."""
        return self.take(np.argsort(self.position))

    def values(self, name: str, topics: Sequence[Topic]) -> list[Any]:
        """One field of `PlacedPage` for every page, as plain Python values."""
        if name == "subtopic":
            return [None if number == NO_SUBTOPIC else number for number in self.subtopic.tolist()]
        if name == "topic_name":
            names = {topic.topic: topic.name for topic in topics if topic.subtopic is None}
            return [names[number] for number in self.topic.tolist()]
        if name == "subtopic_name":
            part_names = {topic.key: topic.name for topic in topics if topic.subtopic is not None}
            return [part_names.get(key, "") for key in zip(self.topic.tolist(), self.subtopic.tolist(), strict=True)]
        values: list[Any] = getattr(self, name).tolist()
        return values

    def records(self, topics: Sequence[Topic]) -> list[PlacedPage]:
        """A record for each page, which shares no list or dict with the atlas."""
        columns: list[Iterable[Any]] = []
        for column in fields(PlacedPage):
            values = self.values(column.name, topics)
            columns.append(map(copy, values) if column.default is MISSING else values)
        return list(map(PlacedPage, *columns))
