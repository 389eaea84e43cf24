"""The answers of an audit, for the workbook and for Python alike."""

from functools import cached_property

from antmap.audit.broken_links import find_broken_links
from antmap.audit.changes import find_changes
from antmap.audit.competing import find_competing
from antmap.audit.review import suggest_actions
from antmap.records.findings import BrokenLink, CompetingPair, PageChange, Suggestion
from antmap.store.state import State


class Findings:
    """Each is worked out when it is first asked for, so that clustering and edits do not pay for it."""

    def __init__(self, state: State) -> None:
        self._state = state

    @cached_property
    def competing_pages(self) -> list[CompetingPair]:
        return find_competing(self._state)

    @cached_property
    def broken_links(self) -> list[BrokenLink]:
        return find_broken_links(self._state)

    @cached_property
    def changes(self) -> list[PageChange]:
        return find_changes(self._state)

    @cached_property
    def to_review(self) -> list[Suggestion]:
        return suggest_actions(self._state, self.competing_pages)
