"""All that an atlas is, at one moment."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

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
from antmap.records.pages import Pages
from antmap.records.removals import Removals
from antmap.records.revisions import Step, step_between
from antmap.records.sources import SourceRecord
from antmap.records.texts import Spool, Texts, compress
from antmap.records.topics import Topic, gap_notes
from antmap.store.snapshot import Snapshot

_NO_STRUCTURE = "These pages show no topic structure: they share words no more than by chance."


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

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {id: row for row, id in enumerate(self.pages.id)}

    def row_of(self, id: str) -> int:
        if id not in self._rows:
            raise UsageError(f"no page has the id {id!r}")
        return self._rows[id]

    def __getstate__(self) -> dict[str, Any]:
        """A copy for another process cannot share the open file."""
        keys = self.pages.key[self.pages.has_text].tolist()
        spool = Spool()
        numbers = spool.extend(compress(map(self.texts.read, keys)))
        return super().__getstate__() | {"origin": None, "texts": Texts().with_spooled(spool, keys, numbers)}
