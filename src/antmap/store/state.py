"""All that an atlas is, at one moment."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from antmap.common.arrays import Objects, objects
from antmap.common.errors import UsageError
from antmap.common.lazy import Lazy
from antmap.common.page import Skip
from antmap.common.settings import Settings
from antmap.model.model import Model
from antmap.reading.rules import ReadingRules
from antmap.records.dead_links import DeadLinks
from antmap.records.history import Change
from antmap.records.index import Index
from antmap.records.outcomes import LinkSuggestion
from antmap.records.own_titles import own_titles
from antmap.records.pages import Pages
from antmap.records.removals import Removals
from antmap.records.revisions import PageRow, Step, step_between
from antmap.records.sources import SourceRecord
from antmap.records.texts import Spool, Texts, compress
from antmap.records.topics import Topic, gap_notes
from antmap.store.queries import find_key, read_own_titles
from antmap.store.snapshot import Snapshot

_NO_STRUCTURE = "These pages show no topic structure: they share words no more than by chance."
_IDS_FROM_THE_FILE = 100  # who asks for more is likely to ask for all


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class State(Lazy):
    """Never changed: each step returns a new one, so a step that fails leaves the atlas as it was."""

    pages: Pages
    topics: list[Topic]  # each topic is followed by its subtopics
    gaps: list[Topic]  # the user's categories that have no page
    removals: Removals
    skipped: list[Skip]
    link_suggestions: list[LinkSuggestion]
    dead_links: DeadLinks
    sources: list[SourceRecord]
    history: list[Change]  # since the pages were clustered; a new run would undo it
    steps: list[Step]  # lead back through every revision, also those that were undone
    texts: Texts
    index: Index
    rules: ReadingRules
    model: Model | None  # None until it is fitted, which an atlas of format 1 is when it first needs one
    settings: Settings
    non_pages: dict[str, int]
    notes: list[str]  # what the user should know about the reading, such as the columns that were used
    has_structure: bool
    leftovers: int | None  # the topic that only gathers search results which are like no other
    listings: int | None  # the topic of the listings that list no one topic
    inputs: int  # pages and skips, and pages that were removed since
    topics_ever: int  # a topic's number is never given to another, until the topics are cut anew
    origin: Snapshot | None  # the file that it was loaded from

    @property
    def main_topics(self) -> list[Topic]:
        return [topic for topic in self.topics if topic.subtopic is None]

    @property
    def all_notes(self) -> list[str]:
        return [*self.notes, *([] if self.has_structure else [_NO_STRUCTURE]), *gap_notes(self.gaps)]

    @property
    def revision(self) -> int:
        """The number of the last change; 0 if there is none."""
        return self.history[-1].revision if self.history else 0

    def following(self, old: "State") -> "State":
        """This state as the one after `old`, whose rows it remembers."""
        return self.replace(
            steps=[*old.steps, step_between(old.revision, old.pages, old.topics, self.pages, self.topics)]
        )

    def with_rows_loaded(self) -> "State":
        """With all that `following` needs of an old state in memory, so that its file may change."""
        pages = self.pages.replace(**{name: getattr(self.pages, name) for name in ("key", "id", *PageRow._fields)})
        return self.replace(pages=pages, topics=self.topics, history=self.history, steps=self.steps)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {}

    def row_of(self, id: str) -> int:
        """The first few ids are looked up in the file, where that has these pages' ids."""
        if id not in self._rows and len(self._rows) < len(self.pages):
            self._rows.update(self._find(id))
        if id not in self._rows:
            raise UsageError(f"no page has the id {id!r}")
        return self._rows[id]

    def pages_with(self, ids: Iterable[str]) -> Pages:
        return self.pages.take(np.fromiter(map(self.row_of, ids), np.int64))

    def _find(self, id: str) -> dict[str, int]:
        if (file := self._file_with("id")) and len(self._rows) < _IDS_FROM_THE_FILE and isinstance(id, str):
            key = find_key(file, id)
            return {} if key is None else {id: int(self.pages.key.searchsorted(key))}
        return {id: row for row, id in enumerate(self.pages.id)}

    def own_titles(self) -> Objects:
        stored = read_own_titles(file) if (file := self._file_with("title")) else None
        return objects(own_titles(self.pages.title.tolist())) if stored is None else stored

    def _file_with(self, column: str) -> Snapshot | None:
        """The file, if it has this column of the pages as it is here."""
        return self.origin if self.pages.assigned().keys().isdisjoint({"key", column}) else None

    def __getstate__(self) -> dict[str, Any]:
        """A copy for another process cannot share the open file."""
        keys = self.pages.key[self.pages.has_text].tolist()
        spool = Spool()
        numbers = spool.extend(compress(map(self.texts.read, keys)))
        return super().__getstate__() | {"origin": None, "texts": Texts().with_spooled(spool, keys, numbers)}
